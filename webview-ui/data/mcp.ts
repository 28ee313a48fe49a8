import { open } from './api.ts';

export interface McpTool {
  readonly name: string;
  readonly description?: string;
  readonly inputSchema: object;
}

export interface McpResult {
  readonly content: readonly { readonly type: string; readonly text?: string }[];
  readonly isError?: boolean;
}

let lastId = 0;

async function rpc<Result>(method: string, params: object, signal?: AbortSignal): Promise<Result> {
  const request = { jsonrpc: '2.0', id: ++lastId, method, params };
  const body = await (await open('POST', '/mcp', request, signal)).text();
  // A browser gets plain JSON. The editor's relay gets an event stream, whose last event is the reply.
  const event = body.split('\n').findLast((line) => line.startsWith('data:'));
  const reply: { result: Result } | { error: { message: string } } = JSON.parse(event?.slice('data:'.length) ?? body);
  if ('error' in reply) throw new Error(reply.error.message);
  return reply.result;
}

export async function listTools(signal: AbortSignal): Promise<readonly McpTool[]> {
  return (await rpc<{ tools: McpTool[] }>('tools/list', {}, signal)).tools;
}

export function callTool(name: string, input: unknown, signal?: AbortSignal): Promise<McpResult> {
  return rpc('tools/call', { name, arguments: input }, signal);
}

export function resultText({ content }: Pick<McpResult, 'content'>): string {
  return content.map((block) => block.text ?? `[${block.type}]`).join('\n');
}
