import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import { afterTest } from './fixture.ts';

export const bearer = (token: string) => ({ requestInit: { headers: { authorization: `Bearer ${token}` } } });

/** The official client. It has listed the tools, so it checks each result against the tool's output schema. */
export async function mcpOver(transport: Transport) {
  const client = new Client({ name: 'test', version: '1' });
  afterTest(() => client.close());
  await client.connect(transport);
  const { tools } = await client.listTools();
  /** A tool's structured result; fails with the tool's error. */
  async function call(name: string, input: Record<string, unknown> = {}): Promise<any> {
    const result: any = await client.callTool({ name, arguments: input });
    if (result.isError) throw new Error(result.content[0].text);
    return result.structuredContent;
  }
  return { client, tools, call };
}

export function mcpClient(url: string, token?: string) {
  return mcpOver(new StreamableHTTPClientTransport(new URL(`${url}/mcp`), token ? bearer(token) : {}));
}
