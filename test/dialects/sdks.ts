import type { TestGateway } from '../support/gateway.ts';
import { type ClientName, toolIn } from './support.ts';

/** What an SDK made of an answer, in no particular dialect. */
export interface Heard {
  text: string;
  calls: { id: string; name: string; input: unknown }[];
  /** In the dialect's own words. */
  reason: string | null | undefined;
  usage: (number | undefined)[];
  /** What the SDK's users add to their history. */
  turn: any[];
}

interface Sdk {
  reasons: { stop: string; tools: string; length: string };
  ask(gateway: TestGateway, model: string, history: any[], stream: boolean): Promise<Heard>;
  results(calls: Heard['calls']): any[];
}

export const SYSTEM = 'Be brief.';
const resultOf = ({ input }: Heard['calls'][number]) => `Contents of ${(input as any).path}`;

const chat: Sdk = {
  reasons: { stop: 'stop', tools: 'tool_calls', length: 'length' },
  async ask({ openai }, model, history, stream) {
    const body = { model, messages: [{ role: 'system', content: SYSTEM }, ...history], tools: [toolIn('chat')] };
    const { choices, usage } = await (stream
      ? openai.chat.completions.stream({ ...body, stream_options: { include_usage: true } }).finalChatCompletion()
      : openai.chat.completions.create(body));
    const { message, finish_reason } = choices[0]!;
    const calls = (message.tool_calls ?? []).map(({ id, function: call }: any) => ({
      id,
      name: call.name,
      input: JSON.parse(call.arguments),
    }));
    const counts = [usage?.prompt_tokens, usage?.completion_tokens];
    return { text: message.content ?? '', calls, reason: finish_reason, usage: counts, turn: [message] };
  },
  results: (calls) => calls.map((call) => ({ role: 'tool', tool_call_id: call.id, content: resultOf(call) })),
};

const responses: Sdk = {
  reasons: { stop: 'completed', tools: 'completed', length: 'max_output_tokens' },
  async ask({ openai }, model, input, stream) {
    const body = { model, instructions: SYSTEM, input, tools: [toolIn('responses')] };
    const response = await (stream ? openai.responses.stream(body).finalResponse() : openai.responses.create(body));
    const { output, usage } = response;
    return {
      text: response.output_text,
      calls: output
        .filter((item) => item.type === 'function_call')
        .map((item) => ({ id: item.call_id, name: item.name, input: JSON.parse(item.arguments) })),
      reason: response.incomplete_details?.reason ?? response.status,
      usage: [usage?.input_tokens, usage?.output_tokens],
      turn: output,
    };
  },
  results: (calls) => calls.map((call) => ({ type: 'function_call_output', call_id: call.id, output: resultOf(call) })),
};

const anthropic: Sdk = {
  reasons: { stop: 'end_turn', tools: 'tool_use', length: 'max_tokens' },
  async ask({ anthropic: { messages: api } }, model, messages, stream) {
    const body = { model, max_tokens: 1000, system: SYSTEM, messages, tools: [toolIn('anthropic')] };
    const { content, stop_reason, usage } = await (stream ? api.stream(body).finalMessage() : api.create(body));
    return {
      text: content.map((block) => (block.type === 'text' ? block.text : '')).join(''),
      calls: content.filter((block) => block.type === 'tool_use').map(({ id, name, input }) => ({ id, name, input })),
      reason: stop_reason,
      usage: [usage.input_tokens, usage.output_tokens],
      turn: [{ role: 'assistant', content }],
    };
  },
  results: (calls) => [
    {
      role: 'user',
      content: calls.map((call) => ({ type: 'tool_result', tool_use_id: call.id, content: resultOf(call) })),
    },
  ],
};

export const SDKS: Record<ClientName, Sdk> = { chat, responses, anthropic };
