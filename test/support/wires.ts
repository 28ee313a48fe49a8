import { randomUUID } from 'node:crypto';

/** What a scripted model says, in no particular dialect. */
export interface Turn {
  /** A list is streamed one piece to a chunk. */
  text?: string | string[];
  reasoning?: string;
  toolCalls?: { id?: string; name: string; input: unknown }[];
  /** The answer hit the token limit. */
  cutOff?: boolean;
  usage?: { input: number; output: number };
  headers?: Record<string, string>;
  /** Send only this many frames of a stream, and leave it open. */
  frames?: number;
}

const unique = (prefix: string) => prefix + randomUUID().replaceAll('-', '').slice(0, 20);
const data = (payload: unknown) => `data: ${JSON.stringify(payload)}\n\n`;
const named = (event: { type: string }) => `event: ${event.type}\n${data(event)}`;
const halves = (text: string) => [text.slice(0, text.length >> 1), text.slice(text.length >> 1)];

function spell(turn: Turn) {
  const pieces = [turn.text ?? []].flat();
  const calls = (turn.toolCalls ?? []).map((call) => ({
    id: unique('call_'),
    ...call,
    json: JSON.stringify(call.input),
  }));
  return { pieces, text: pieces.join(''), calls, ...(turn.usage ?? { input: 11, output: 7 }) };
}

function chatCompletion(turn: Turn, model: string) {
  const { text, calls, input, output } = spell(turn);
  const tool_calls = calls.map(({ id, name, json }) => ({ id, type: 'function', function: { name, arguments: json } }));
  const message = {
    role: 'assistant',
    content: text || null,
    reasoning_content: turn.reasoning,
    tool_calls: calls.length ? tool_calls : undefined,
  };
  const finish_reason = turn.cutOff ? 'length' : calls.length ? 'tool_calls' : 'stop';
  const usage = { prompt_tokens: input, completion_tokens: output, total_tokens: input + output };
  return {
    id: unique('chatcmpl-'),
    object: 'chat.completion',
    created: 1,
    model,
    choices: [{ index: 0, message, finish_reason }],
    usage,
  };
}

function chatFrames(turn: Turn, model: string) {
  const { id, choices, usage } = chatCompletion(turn, model);
  const { message, finish_reason } = choices[0]!;
  const envelope = { id, object: 'chat.completion.chunk', created: 1, model };
  const chunk = (delta: object, finish_reason: string | null = null) =>
    data({ ...envelope, choices: [{ index: 0, delta, finish_reason }] });
  return [
    chunk({ role: 'assistant', content: '' }),
    ...(turn.reasoning ? [chunk({ reasoning_content: turn.reasoning })] : []),
    ...spell(turn).pieces.map((content) => chunk({ content })),
    ...(message.tool_calls ?? []).flatMap((call, index) => [
      chunk({ tool_calls: [{ index, ...call, function: { name: call.function.name, arguments: '' } }] }),
      ...halves(call.function.arguments).map((half) =>
        chunk({ tool_calls: [{ index, function: { arguments: half } }] }),
      ),
    ]),
    chunk({}, finish_reason),
    data({ ...envelope, choices: [], usage }),
    'data: [DONE]\n\n',
  ];
}

function anthropicMessage(turn: Turn, model: string) {
  const { text, calls, input, output } = spell(turn);
  const content: any[] = [
    ...(turn.reasoning ? [{ type: 'thinking', thinking: turn.reasoning, signature: 'c2lnbmF0dXJl' }] : []),
    ...(text ? [{ type: 'text', text }] : []),
    ...calls.map(({ id, name, input }) => ({ type: 'tool_use', id, name, input })),
  ];
  const stop_reason = turn.cutOff ? 'max_tokens' : calls.length ? 'tool_use' : 'end_turn';
  const usage = { input_tokens: input, output_tokens: output };
  return {
    id: unique('msg_'),
    type: 'message',
    role: 'assistant',
    model,
    content,
    stop_reason,
    stop_sequence: null,
    usage,
  };
}

function anthropicFrames(turn: Turn, model: string) {
  const message = anthropicMessage(turn, model);
  const unfold = (block: any): [object, object[]] => {
    if (block.type === 'text') return [{ text: '' }, spell(turn).pieces.map((text) => ({ type: 'text_delta', text }))];
    if (block.type === 'tool_use') {
      return [
        { input: {} },
        halves(JSON.stringify(block.input)).map((partial_json) => ({ type: 'input_json_delta', partial_json })),
      ];
    }
    const { thinking, signature } = block;
    return [
      { thinking: '', signature: '' },
      [
        { type: 'thinking_delta', thinking },
        { type: 'signature_delta', signature },
      ],
    ];
  };
  const { stop_reason, usage } = message;
  return [
    {
      type: 'message_start',
      message: { ...message, content: [], stop_reason: null, usage: { ...usage, output_tokens: 1 } },
    },
    ...message.content.flatMap((block, index) => {
      const [empty, deltas] = unfold(block);
      return [
        { type: 'content_block_start', index, content_block: { ...block, ...empty } },
        ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
        { type: 'content_block_stop', index },
      ];
    }),
    {
      type: 'message_delta',
      delta: { stop_reason, stop_sequence: null },
      usage: { output_tokens: usage.output_tokens },
    },
    { type: 'message_stop' },
  ].map(named);
}

function response(turn: Turn, model: string) {
  const { text, calls, input, output } = spell(turn);
  const summary = [{ type: 'summary_text', text: turn.reasoning }];
  const content = [{ type: 'output_text', text, annotations: [] }];
  const status = 'completed';
  const items: any[] = [
    ...(turn.reasoning ? [{ type: 'reasoning', id: unique('rs_'), summary, encrypted_content: 'ZW5jcnlwdGVk' }] : []),
    ...(text ? [{ type: 'message', id: unique('msg_'), role: 'assistant', status, content }] : []),
    ...calls.map(({ id, name, json }) => ({
      type: 'function_call',
      id: unique('fc_'),
      call_id: id,
      name,
      arguments: json,
      status,
    })),
  ];
  return {
    id: unique('resp_'),
    object: 'response',
    created_at: 1,
    model,
    status: turn.cutOff ? 'incomplete' : status,
    incomplete_details: turn.cutOff ? { reason: 'max_output_tokens' } : null,
    output: items,
    usage: { input_tokens: input, output_tokens: output, total_tokens: input + output },
  };
}

function responseItemEvents(item: any, pieces: string[]): [object, any[]] {
  if (item.type === 'function_call') {
    const deltas = halves(item.arguments).map((delta) => ({ type: 'function_call_arguments.delta', delta }));
    return [{ arguments: '' }, [...deltas, { type: 'function_call_arguments.done', arguments: item.arguments }]];
  }
  const thinks = item.type === 'reasoning';
  const [part] = item.summary ?? item.content;
  const [holder, text] = thinks
    ? ['reasoning_summary_part', 'reasoning_summary_text']
    : ['content_part', 'output_text'];
  const events = [
    { type: `${holder}.added`, part: { ...part, text: '' } },
    ...(thinks ? [part.text] : pieces).map((delta) => ({ type: `${text}.delta`, delta })),
    { type: `${text}.done`, text: part.text },
    { type: `${holder}.done`, part },
  ];
  return [
    thinks ? { summary: [] } : { content: [] },
    events.map((event) => ({ ...event, [thinks ? 'summary_index' : 'content_index']: 0 })),
  ];
}

function responseFrames(turn: Turn, model: string) {
  const whole = response(turn, model);
  return [
    { type: 'created', response: { ...whole, status: 'in_progress', output: [], usage: null } },
    ...whole.output.flatMap((item, output_index) => {
      const [empty, events] = responseItemEvents(item, spell(turn).pieces);
      return [
        { type: 'output_item.added', output_index, item: { ...item, ...empty } },
        ...events.map((event) => ({ ...event, output_index, item_id: item.id })),
        { type: 'output_item.done', output_index, item },
      ];
    }),
    { type: whole.status, response: whole },
  ].map((event, sequence_number) => named({ ...event, type: `response.${event.type}`, sequence_number }));
}

/** By the ending of the request's path. */
export const WIRES = {
  '/chat/completions': { whole: chatCompletion, frames: chatFrames },
  '/messages': { whole: anthropicMessage, frames: anthropicFrames },
  '/responses': { whole: response, frames: responseFrames },
};
