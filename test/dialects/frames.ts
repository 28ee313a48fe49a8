import { type Turn, WIRES } from '../support/wires.ts';

export const data = (payload: unknown) => `data: ${JSON.stringify(payload)}\n\n`;
export const DONE = 'data: [DONE]\n\n';

export const chunk = (delta: object, finish_reason: string | null = null) =>
  data({ id: 'chatcmpl-1', object: 'chat.completion.chunk', choices: [{ index: 0, delta, finish_reason }] });

/** The payloads of a stream's events. */
export const eventsOf = (text: string): any[] =>
  [...text.matchAll(/^data: (\{[^\n]*)$/gm)].map(([, json]) => JSON.parse(json!));

function ollamaAnswer(turn: Turn, model: string) {
  const { input, output } = turn.usage ?? { input: 11, output: 7 };
  const message = {
    role: 'assistant',
    content: [turn.text ?? []].flat().join(''),
    thinking: turn.reasoning,
    tool_calls: turn.toolCalls?.map(({ id, name, input }) => ({ id, function: { name, arguments: input } })),
  };
  const done_reason = turn.cutOff ? 'length' : 'stop';
  return { model, message, done: true, done_reason, prompt_eval_count: input, eval_count: output };
}

function ollamaFrames(turn: Turn, model: string) {
  const { message, ...ending } = ollamaAnswer(turn, model);
  const texts = [turn.text ?? []].flat().map((content) => ({ content }));
  return [
    ...[{ thinking: message.thinking }, ...texts, { tool_calls: message.tool_calls }].map((piece) => ({
      model,
      message: { role: 'assistant', content: '', ...piece },
      done: false,
    })),
    { ...ending, message: { role: 'assistant', content: '' } },
  ].map((line) => `${JSON.stringify(line)}\n`);
}

/** How each kind of upstream spells a turn. */
export const SPELLINGS = {
  chat: WIRES['/chat/completions'],
  responses: WIRES['/responses'],
  anthropic: WIRES['/messages'],
  ollama: { whole: ollamaAnswer, frames: ollamaFrames },
};

export type UpstreamName = keyof typeof SPELLINGS;
export const UPSTREAMS = Object.keys(SPELLINGS) as UpstreamName[];
