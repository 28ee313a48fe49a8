import { type ChatRequest, type Message, textMessage } from '../../src/core/request.ts';
import type { TestGateway } from '../support/gateway.ts';

type Client = Pick<TestGateway, 'request'>;

/** One chat call at temperature 0. */
export async function ask(client: Client, content: string, fields: object = {}, headers: Record<string, string> = {}) {
  const body = { model: 'work/large', messages: [{ role: 'user', content }], temperature: 0, ...fields };
  const response = await client.request('POST', '/v1/chat/completions', body, headers);
  const raw = await response.text();
  const json = raw.startsWith('{') ? JSON.parse(raw) : undefined;
  return {
    status: response.status,
    cache: response.headers.get('x-gateway-cache'),
    model: response.headers.get('x-gateway-model'),
    id: response.headers.get('x-gateway-call-id'),
    headers: response.headers,
    text: json?.choices?.[0].message.content,
    error: json?.error?.message,
    raw,
  };
}

/** A script whose every answer differs. */
export function counting() {
  let count = 0;
  return () => `Answer ${++count}.`;
}

/** An agent's call of a tool, and its result. */
export function toolTurn(id: string, output: string, name = 'bash', input: object = { command: 'make' }): Message[] {
  return [
    { role: 'assistant', parts: [{ type: 'tool_call', id, name, arguments: JSON.stringify(input) }] },
    { role: 'user', parts: [{ type: 'tool_result', callId: id, content: [{ type: 'text', text: output }] }] },
  ];
}

export function session(turns: Message[], task = 'Make the build pass.'): ChatRequest {
  const system = [textMessage('system', 'You are an agent.')];
  return { model: 'large', system, tools: [], messages: [textMessage('user', task), ...turns] };
}

export const resultsOf = ({ messages }: ChatRequest): string[] =>
  messages.flatMap(({ parts }) =>
    parts.flatMap((part: any) => (part.type === 'tool_result' ? part.content[0].text : [])),
  );

export const lines = (count: number, line: (at: number) => string) =>
  Array.from({ length: count }, (_, at) => line(at)).join('\n');
