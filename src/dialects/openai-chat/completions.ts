// `/v1/completions`: raw text in, raw text out, in the envelope of chat completions.
import type { StreamEvent } from '../../core/events.ts';
import type { JsonObject } from '../../core/json.ts';
import { type ChatRequest, type TextPart, textOf } from '../../core/request.ts';
import { encoderIn } from '../client.ts';
import { promptAndSuffix } from '../content.ts';
import type { ClientDialect, Reply, StreamEncoder, UpstreamDialect } from '../dialect.ts';
import { defined, known, unknownFields } from '../extras.ts';
import { bodyObject, invalid, optional } from '../fields.ts';
import { dataFrame, frameTemplate, KEEP_ALIVE_COMMENT, serverSentEvents } from '../framing.ts';
import { encodeOpenaiError } from '../openai-error.ts';
import { upstreamDialect } from '../upstream.ts';
import { answerReader } from './decode-answer.ts';
import { decodeSampling } from './decode-request.ts';
import { choiceExtra, closingFrames, completionOf, envelopeOf, errorFrame } from './encode-answer.ts';
import { withSampling } from './encode-request.ts';
import { encodeReason } from './usage.ts';

const OBJECT = 'text_completion';
const REQUEST = known('model prompt suffix max_tokens max_completion_tokens temperature top_p stop seed n stream');

function decodeRequest(input: unknown): ChatRequest {
  const body = bodyObject(input);
  const sampling = decodeSampling(body);
  const prompt: unknown = Array.isArray(body.prompt) && body.prompt.length === 1 ? body.prompt[0] : body.prompt;
  // The guards could not read a prompt given as tokens.
  if (typeof prompt !== 'string') throw invalid('prompt', 'expected one string; send each prompt as a call of its own');
  const suffix = optional(body, 'suffix', 'string');
  const parts = (suffix === undefined ? [prompt] : [prompt, suffix]).map((text): TextPart => ({ type: 'text', text }));
  return defined({
    dialect: 'openai-chat',
    ...sampling,
    system: [],
    messages: [{ role: 'user', parts }],
    tools: [],
    extra: unknownFields(body, REQUEST),
  });
}

function streamEncoder(reply: Reply): StreamEncoder {
  let envelope: JsonObject = {};
  let index = 0;
  let delta: ((text: string) => string) | undefined;
  const chunk = (text: string, ending?: JsonObject): string =>
    dataFrame({ ...envelope, choices: [{ index, text, logprobs: null, finish_reason: null, ...ending }] });

  function encode(event: StreamEvent): string {
    if (event.type === 'delta') return delta?.(event.text) ?? '';
    if (event.type === 'start') envelope = envelopeOf(OBJECT, event, reply);
    if (event.type === 'open') delta = event.part.type === 'text' ? frameTemplate(chunk) : undefined;
    if (event.type !== 'choice' && event.type !== 'finish') return '';
    const extra = event.type === 'finish' ? choiceExtra(event, index) : undefined;
    const ending = chunk('', { ...extra, finish_reason: encodeReason(event.reason) });
    index++;
    return event.type === 'finish' ? ending + closingFrames(envelope, event, reply) : ending;
  }

  return encoderIn('openai-chat', encode, errorFrame);
}

export const openaiCompletions: ClientDialect & UpstreamDialect = {
  ...upstreamDialect({
    name: 'openai-chat',
    path: '/completions',
    framing: serverSentEvents,
    severalChoices: true,
    parameters: (request) => withSampling(request, { ...promptAndSuffix(request), max_tokens: request.maxTokens }),
    reader: answerReader,
  }),
  keepAlive: KEEP_ALIVE_COMMENT,
  decodeRequest,
  encodeAnswer: (answer, reply) => completionOf(OBJECT, answer, reply, (parts) => ({ text: textOf(parts, '') })),
  streamEncoder,
  encodeError: encodeOpenaiError,
};
