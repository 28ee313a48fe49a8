import { post } from './api.ts';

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
  const reply = await post<{ result: Result } | { error: { message: string } }>('/mcp', request, signal);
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
