import type { UpstreamCodec } from '../codec.ts';
import type { ClientDialect, UpstreamDialect } from '../dialect.ts';
import { KEEP_ALIVE_COMMENT, serverSentEvents } from '../framing.ts';
import { encodeOpenaiError } from '../openai-error.ts';
import { upstreamDialect } from '../upstream.ts';
import { answerReader } from './decode-answer.ts';
import { decodeRequest } from './decode-request.ts';
import { encodeAnswer, streamEncoder } from './encode-answer.ts';
import { conversation, parameters } from './encode-request.ts';

const responsesCodec: UpstreamCodec = {
  name: 'openai-responses',
  path: '/responses',
  framing: serverSentEvents,
  refusesStop: () => true,
  conversation,
  parameters,
  reader: answerReader,
};

export const openaiResponses: ClientDialect & UpstreamDialect = {
  ...upstreamDialect(responsesCodec),
  keepAlive: KEEP_ALIVE_COMMENT,
  decodeRequest: (body) => decodeRequest(body),
  encodeAnswer,
  streamEncoder,
  encodeError: encodeOpenaiError,
};
