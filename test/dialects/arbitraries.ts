/** Valid requests and answers in each dialect's usual spelling, with unknown fields at every level. */

import fc from 'fast-check';
import { overWire } from '../support/fuzz.ts';
import type { Turn } from '../support/wires.ts';

const AWKWARD = ['a', ' ', 'é', '日', '🙂', '"', '\\', '\n', '\r', '\u2028', '\0', 'data: ', '[DONE]', '\0slot', '$&'];
const text = fc.array(fc.constantFrom(...AWKWARD), { maxLength: 6 }).map((pieces) => `w${pieces.join('')}`);
const name = fc.stringMatching(/^[a-z]{3,8}$/);
const input = fc.dictionary(name, text, { maxKeys: 2, noNullPrototype: true });
const maybe = <T>(value: fc.Arbitrary<T>) => fc.option(value, { nil: undefined, freq: 2 });
const some = <T>(item: fc.Arbitrary<T>, minLength = 1) => fc.array(item, { minLength, maxLength: 3 });
const novel = maybe(fc.oneof(text, fc.nat(), input, fc.constant(null)));

/** An object whose fields are arbitraries or constants. */
function exactly(fields: Record<string, unknown>): fc.Arbitrary<any> {
  const entries = Object.entries(fields).map(([key, value]) => [
    key,
    value instanceof fc.Arbitrary ? value : fc.constant(value),
  ]);
  return fc.record(Object.fromEntries(entries));
}
const object = (fields: Record<string, unknown>) => exactly({ ...fields, novel });
const named = <T>(item: fc.Arbitrary<T>, selector: (item: any) => string) =>
  fc.uniqueArray(item, { minLength: 1, maxLength: 3, selector });

export const turns: fc.Arbitrary<Turn> = exactly({
  reasoning: maybe(text),
  text: some(text, 0),
  toolCalls: maybe(some(exactly({ name, input }))),
  cutOff: fc.boolean(),
  usage: exactly({ input: fc.nat(9999), output: fc.nat(999) }),
}).map((turn) => ({
  ...turn,
  toolCalls: turn.toolCalls?.map((call: object, at: number) => ({ ...call, id: `call_${at}` })),
}));

const schema = exactly({ type: 'object', properties: input });
const json = input.map((value) => JSON.stringify(value, null, 1));
const image = 'data:image/png;base64,iVBORw0K';
const pdf = 'data:application/pdf;base64,JVBERi0x';
const common = { model: 'large', temperature: maybe(fc.constantFrom(0, 0.5)), top_p: maybe(fc.constant(0.9)) };

/** Rounds of a question, a call and its result. */
function history(round: (id: string) => fc.Arbitrary<unknown>[]) {
  return fc
    .integer({ min: 1, max: 3 })
    .chain((count) =>
      fc.tuple(...Array.from({ length: count }, (_, at) => round(`call_${at}`)).flat()).map((items) => items.flat()),
    );
}

const chatBlock = fc.oneof(
  exactly({ type: 'text', text, cache_control: { type: 'ephemeral' } }),
  object({ type: 'image_url', image_url: object({ url: image }) }),
  object({ type: 'file', file: object({ file_data: pdf, filename: name }) }),
  object({ type: 'input_audio', input_audio: object({ data: 'AAAA', format: 'wav' }) }),
  object({ type: 'hologram' }),
);

const chat = object({
  ...common,
  messages: history((id) => [
    object({ role: fc.constantFrom('system', 'developer', 'user'), content: text, name: maybe(name) }),
    object({ role: 'user', content: some(chatBlock) }),
    object({
      role: 'assistant',
      content: fc.option(text),
      reasoning_content: maybe(text),
      tool_calls: fc.tuple(
        fc.oneof(
          object({ id, type: 'function', function: object({ name, arguments: json }) }),
          object({ id, type: 'custom', custom: object({ name, input: text }) }),
        ),
      ),
    }),
    object({ role: 'tool', tool_call_id: id, content: text }),
  ]),
  tools: some(
    fc.oneof(
      object({
        type: 'function',
        function: object({ name, description: maybe(text), parameters: schema, strict: maybe(fc.boolean()) }),
      }),
      object({ type: 'custom', custom: object({ name, format: { type: 'text' } }) }),
    ),
  ),
  tool_choice: fc.constantFrom(
    undefined,
    'required',
    { type: 'function', function: { name: 'a' } },
    { type: 'allowed_tools' },
  ),
  response_format: maybe(object({ type: 'json_schema', json_schema: object({ name, schema }) })),
  max_completion_tokens: maybe(fc.constant(99)),
  stop: maybe(some(text)),
  seed: maybe(fc.integer()),
  n: maybe(fc.constant(2)),
  reasoning_effort: maybe(fc.constantFrom('none', 'xhigh')),
});

const anthropicContent = fc.oneof(
  exactly({ type: 'text', text, novel: text }),
  object({ type: 'image', source: { type: 'url', url: 'https://example.com/a.png' } }),
  object({
    type: 'document',
    source: { type: 'base64', media_type: 'application/pdf', data: 'JVBERi0x' },
    title: maybe(name),
  }),
  object({ type: 'search_result', title: text }),
);
const anthropicSaid = fc.oneof(
  exactly({ type: 'text', text, citations: some(input) }),
  object({ type: 'thinking', thinking: text, signature: name }),
  object({ type: 'redacted_thinking', data: name }),
  object({ type: 'server_tool_use', id: name, input }),
);
const followedBy = (list: fc.Arbitrary<unknown[]>, last: fc.Arbitrary<unknown>) =>
  fc.tuple(list, last).map((both) => both.flat());

const anthropic = object({
  ...common,
  max_tokens: 4096,
  system: maybe(
    fc.oneof(text, fc.tuple(object({ type: 'text', text, cache_control: { type: 'ephemeral', ttl: '1h' } }))),
  ),
  messages: history((id) => [
    object({ role: 'user', content: fc.oneof(text, some(anthropicContent)) }),
    object({
      role: 'assistant',
      content: followedBy(some(anthropicSaid, 0), object({ type: 'tool_use', id, name, input })),
    }),
    object({
      role: 'user',
      content: fc.tuple(
        object({
          type: 'tool_result',
          tool_use_id: id,
          content: some(anthropicContent),
          is_error: maybe(fc.boolean()),
        }),
      ),
    }),
  ]),
  tools: some(
    fc.oneof(
      object({ name, description: maybe(text), input_schema: schema }),
      object({ type: 'web_search_20250305', name }),
    ),
  ),
  tool_choice: maybe(object({ type: fc.constantFrom('auto', 'any'), disable_parallel_tool_use: maybe(fc.boolean()) })),
  thinking: maybe(
    fc.oneof(
      object({ type: 'adaptive' }),
      object({ type: 'disabled' }),
      object({ type: 'enabled', budget_tokens: 2000 }),
    ),
  ),
  output_config: maybe(object({ effort: 'high', format: maybe(object({ type: 'json_schema', schema })) })),
  stop_sequences: maybe(some(text)),
});

const responsesBlock = fc.oneof(
  exactly({ type: 'input_text', text, novel: text }),
  object({ type: 'input_image', image_url: image, detail: 'low' }),
  object({ type: 'input_file', file_data: pdf, filename: name }),
  object({ type: 'input_file', file_id: name }),
);
const responsesTool = fc.oneof(
  object({ type: 'function', name, parameters: schema, strict: maybe(fc.boolean()) }),
  object({
    type: 'custom',
    name,
    description: maybe(text),
    format: { type: 'grammar', syntax: 'regex', definition: 'a+' },
  }),
);
const namespace = object({
  type: 'namespace',
  name,
  description: text,
  tools: named(responsesTool, (tool) => tool.name),
});
const responsesSaid = fc.oneof(
  object({ type: 'output_text', text, annotations: some(input, 0) }),
  object({ type: 'refusal', refusal: text }),
);
const status = 'completed';
const responsesOutput = (most: number) =>
  fc.oneof(
    object({
      type: 'message',
      id: name,
      status,
      role: 'assistant',
      content: some(responsesSaid).map((all) => all.slice(0, most)),
    }),
    object({
      type: 'reasoning',
      id: name,
      summary: some(exactly({ type: 'summary_text', text }), 0),
      encrypted_content: name,
    }),
    object({ type: 'reasoning', id: name, summary: [], content: some(exactly({ type: 'reasoning_text', text })) }),
    object({ type: 'web_search_call', id: name, action: input }),
  );
const functionCall = (call_id: string) =>
  object({ type: 'function_call', id: name, status, call_id, name, namespace: maybe(name), arguments: json });
const customCall = (call_id: string) =>
  object({ type: 'custom_tool_call', id: name, status, call_id, name, input: text });

const responses = object({
  ...common,
  instructions: maybe(text),
  input: history((call_id) => {
    const result = (type: string) => object({ type, call_id, output: fc.oneof(text, some(responsesBlock)) });
    return [
      some(exactly({ type: 'additional_tools', role: 'developer', tools: [{ type: 'custom', name: 'x' }] }), 0),
      object({ type: 'message', role: fc.constantFrom('system', 'developer', 'user'), content: some(responsesBlock) }),
      some(responsesOutput(3), 0),
      fc.oneof(
        fc.tuple(functionCall(call_id), result('function_call_output')),
        fc.tuple(customCall(call_id), result('custom_tool_call_output')),
      ),
    ];
  }),
  tools: named(fc.oneof(responsesTool, namespace, object({ type: 'web_search' })), (tool) => tool.name ?? tool.type),
  tool_choice: fc.constantFrom(undefined, 'none', { type: 'function', name: 'a' }, { type: 'web_search' }),
  text: maybe(object({ verbosity: 'low', format: maybe(object({ type: 'json_schema', name, schema })) })),
  reasoning: maybe(object({ effort: 'low', summary: maybe(fc.constant('auto')) })),
  max_output_tokens: maybe(fc.constant(99)),
  store: maybe(fc.boolean()),
});

/** With the tool that a `tool_choice` may name. */
const declaring = (tool: object) => (body: any) => overWire({ ...body, tools: [...body.tools, tool] });
const chosen = { name: 'a', parameters: { type: 'object' } };

export const requests = {
  chat: chat.map(declaring({ type: 'function', function: chosen })),
  responses: responses.map(declaring({ type: 'function', ...chosen })),
  anthropic: anthropic.map(overWire),
};

export const answers = {
  chat: object({
    id: name,
    choices: fc.tuple(
      object({
        index: 0,
        message: object({
          role: 'assistant',
          content: text,
          refusal: null,
          reasoning: maybe(text),
          tool_calls: fc.tuple(object({ id: name, type: 'function', function: exactly({ name, arguments: json }) })),
        }),
        logprobs: fc.option(exactly({ content: some(input) })),
        finish_reason: fc.constantFrom('tool_calls', 'length', 'content_filter'),
      }),
    ),
    usage: object({
      prompt_tokens: 9,
      completion_tokens: 2,
      total_tokens: 11,
      prompt_tokens_details: object({ cached_tokens: 4 }),
    }),
  }).map(overWire),
  responses: object({
    status,
    output: followedBy(some(responsesOutput(1), 0), fc.oneof(functionCall('a'), customCall('a'))),
    usage: object({
      input_tokens: 9,
      output_tokens: 2,
      total_tokens: 11,
      input_tokens_details: object({ cached_tokens: 4, cache_write_tokens: 1 }),
      output_tokens_details: object({ reasoning_tokens: 1 }),
    }),
  }).map(overWire),
  anthropic: object({
    id: name,
    content: some(anthropicSaid),
    stop_reason: fc.constantFrom('end_turn', 'max_tokens', 'pause_turn', 'refusal'),
    usage: object({ input_tokens: 5, output_tokens: 2, cache_read_input_tokens: 4, cache_creation_input_tokens: 1 }),
  }).map(overWire),
};
