import type { ClientDialect, UpstreamDialect } from '../dialect.ts';
import { KEEP_ALIVE_COMMENT, serverSentEvents } from '../framing.ts';
import { encodeOpenaiError } from '../openai-error.ts';
import { upstreamDialect } from '../upstream.ts';
import { answerReader } from './decode-answer.ts';
import { decodeRequest } from './decode-request.ts';
import { encodeAnswer, streamEncoder } from './encode-answer.ts';
import { conversation, parameters } from './encode-request.ts';

export const openaiChat: ClientDialect & UpstreamDialect = {
  ...upstreamDialect({
    name: 'openai-chat',
    path: '/chat/completions',
    framing: serverSentEvents,
    severalChoices: true,
    refusesStop: ({ length }) => length > 4,
    conversation,
    parameters,
    reader: answerReader,
  }),
  keepAlive: KEEP_ALIVE_COMMENT,
  decodeRequest,
  encodeAnswer,
  streamEncoder,
  encodeError: encodeOpenaiError,
};
