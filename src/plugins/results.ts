/** What a hook returns is checked, so that a mistake names its plugin rather than failing deep in a dialect. */
import * as z from 'zod';
import { fieldPath } from '../core/errors.ts';

const text = z.looseObject({ type: z.literal('text'), text: z.string() });
const reasoning = z.looseObject({ type: z.literal('reasoning'), text: z.string() });
const toolCall = z.looseObject({
  type: z.literal('tool_call'),
  id: z.string(),
  name: z.string(),
  arguments: z.string(),
});
const native = z.looseObject({ type: z.literal('native'), block: z.looseObject({}) });
const media = z.looseObject({
  type: z.enum(['image', 'file', 'audio']),
  source: z.discriminatedUnion('type', [
    z.object({ type: z.literal('base64'), mediaType: z.string(), data: z.string() }),
    z.object({ type: z.literal('url'), url: z.string() }),
  ]),
});
const toolResult = z.looseObject({
  type: z.literal('tool_result'),
  callId: z.string(),
  content: z.array(z.discriminatedUnion('type', [text, media, native])),
});

const messages = z.array(
  z.looseObject({
    role: z.enum(['system', 'user', 'assistant']),
    parts: z.array(z.discriminatedUnion('type', [text, reasoning, toolCall, native, media, toolResult])),
  }),
);

// Strict, since a field that the guards do not know would reach the audit unscanned.
const known = [
  'dialect',
  'toolChoice',
  'parallelToolCalls',
  'format',
  'reasoning',
  'maxTokens',
  'temperature',
  'topP',
  'stop',
  'seed',
  'choices',
  'stream',
  'betas',
  'extra',
];

export const requestResult = z.strictObject({
  ...Object.fromEntries(known.map((field) => [field, z.unknown().optional()])),
  model: z.string(),
  system: messages,
  messages,
  tools: z.array(z.looseObject({ name: z.string(), parameters: z.looseObject({}) })),
});

export const preResult = z.strictObject({
  request: z.unknown().optional(),
  refuse: z.string().optional(),
  answer: z.string().optional(),
});

export const postResult = z.strictObject({
  text: z.string().optional(),
  parts: z.array(z.discriminatedUnion('type', [text, reasoning, toolCall, native])).optional(),
});

export function checked<Schema extends z.ZodObject>(schema: Schema, returned: unknown): z.output<Schema> {
  const result = schema.safeParse(returned ?? {});
  if (result.success) return result.data;
  const forms = Object.keys(schema.shape).map((field) => `{ ${field} }`);
  const { path = [], message } = result.error.issues[0] ?? {};
  throw new Error(path.length ? `${fieldPath(path)}: ${message}` : `It must return nothing, ${forms.join(' or ')}.`);
}
