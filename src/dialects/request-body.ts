import type { JsonObject } from '../core/json.ts';
import { digestOf } from '../core/memo.ts';
import type { ChatRequest, Message } from '../core/request.ts';
import type { ConversationCodec, Destination } from './codec.ts';
import { withOwnReasoning } from './reasoning-memory.ts';

interface Encoded {
  /** What the bytes depend on beside the value itself. */
  readonly variant: string;
  /** Array items, each after a comma. */
  readonly bytes: Buffer;
  readonly dropped: readonly string[];
}

/** A conversation mostly stays with one model, so only the latest encoding of a message or tool list is kept. */
const encodings = new WeakMap<object, Encoded>();

const END_OF_LIST = Buffer.from(']');
const END_OF_BODY = Buffer.from('}');

/** Half of a surrogate pair, left where a client cut a text, makes vendors refuse the whole body. */
export function wellFormedJson(value: unknown): string {
  const json = JSON.stringify(value);
  if (!json.includes('\\ud')) return json;
  return json.replace(/\\\\|\\ud[89a-f][\da-f]{2}/g, (match) => (match.length === 2 ? match : '\ufffd'));
}

function encodeOnce<Value extends object>(
  value: Value,
  variant: string,
  to: Destination,
  encode: (value: Value, to: Destination) => readonly JsonObject[],
): Buffer {
  let encoded = encodings.get(value);
  if (encoded?.variant !== variant) {
    const dropped = new Set<string>();
    const items = encode(value, { ...to, dropped }).map((item) => `,${wellFormedJson(item)}`);
    encoded = { variant, bytes: Buffer.from(items.join('')), dropped: [...dropped] };
    encodings.set(value, encoded);
  }
  for (const name of encoded.dropped) to.dropped.add(name);
  return encoded.bytes;
}

function listField(name: string, pieces: readonly Buffer[]): Buffer[] {
  const items = pieces.filter(({ length }) => length);
  if (items[0]) items[0] = items[0].subarray(1);
  return [Buffer.from(`,"${name}":[`), ...items, END_OF_LIST];
}

/** The history comes last, so that each turn's body begins with the one before, and is made of remembered bytes. */
export function conversationBody(
  codec: ConversationCodec,
  parameters: JsonObject,
  request: ChatRequest,
  to: Destination,
  scope: string,
): Buffer[] {
  const variant = `${scope}\n${to.from}\n${digestOf(to.quirks)}`;
  const encodeMessage = (message: Message, to: Destination): readonly JsonObject[] =>
    codec.message(
      message.role === 'assistant' ? withOwnReasoning(message, scope, (part) => codec.accepts(part, to)) : message,
      to,
    );
  const tools = request.tools.length ? encodeOnce(request.tools, variant, to, codec.tools) : undefined;
  const history = codec.history(request, to).map((message) => encodeOnce(message, variant, to, encodeMessage));
  return [
    Buffer.from(wellFormedJson(parameters).slice(0, -1)),
    ...(tools?.length ? listField('tools', [tools]) : []),
    ...listField(codec.field, history),
    END_OF_BODY,
  ];
}
