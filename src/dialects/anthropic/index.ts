import type { UpstreamCodec } from '../codec.ts';
import type { ClientDialect, UpstreamDialect } from '../dialect.ts';
import { namedFrame, serverSentEvents } from '../framing.ts';
import { upstreamDialect } from '../upstream.ts';
import { answerReader } from './decode-answer.ts';
import { decodeRequest } from './decode-request.ts';
import { encodeAnswer, encodeError, streamEncoder } from './encode-answer.ts';
import { conversation, headers, parameters } from './encode-request.ts';

export const anthropicCodec: UpstreamCodec = {
  name: 'anthropic',
  path: '/v1/messages',
  framing: serverSentEvents,
  refusesStop: (sequences) => sequences.some((stop) => !stop.trim()),
  conversation,
  parameters,
  headers,
  reader: answerReader,
};

export const anthropic: ClientDialect & UpstreamDialect = {
  ...upstreamDialect(anthropicCodec),
  keepAlive: namedFrame({ type: 'ping' }),
  decodeRequest,
  encodeAnswer,
  streamEncoder,
  encodeError,
};
