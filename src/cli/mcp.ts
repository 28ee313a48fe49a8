import { randomUUID } from 'node:crypto';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { ErrorCode, isJSONRPCRequest, type JSONRPCMessage } from '@modelcontextprotocol/sdk/types.js';
import { messageOf } from '../core/errors.ts';
import { createClient, serverSentEvents } from '../host/client.ts';
import type { ErrorBody } from '../server/api.ts';
import { type Flags, join, log, optionsOf } from './gateway.ts';

/** Relays each message to whichever process owns the gateway at that moment, so a takeover goes unnoticed. */
export async function relayMcp(flags: Flags): Promise<void> {
  const { member, running } = await join(optionsOf(flags));
  const stdio = new StdioServerTransport();
  const path = `/mcp?session=${randomUUID()}`;

  async function relay(message: JSONRPCMessage): Promise<void> {
    try {
      const { url, token } = (await running()).client;
      const response = await createClient(url, process.env.LLM_GATEWAY_CLIENT_TOKEN || token).request(
        'POST',
        path,
        message,
      );
      if (!response.ok) throw new Error(((await response.json()) as ErrorBody).error.message);
      for await (const { data } of serverSentEvents(response)) await stdio.send(JSON.parse(data) as JSONRPCMessage);
    } catch (error) {
      if (!isJSONRPCRequest(message)) return log('warn', messageOf(error));
      await stdio.send({
        jsonrpc: '2.0',
        id: message.id,
        error: { code: ErrorCode.InternalError, message: messageOf(error) },
      });
    }
  }

  const underWay = new Set<Promise<unknown>>();
  stdio.onmessage = (message) => {
    const relayed = relay(message).finally(() => underWay.delete(relayed));
    underWay.add(relayed);
  };
  stdio.onerror = (error) => log('warn', `Not a JSON-RPC message: ${error.message}`);
  const leave = (): Promise<void> => member.leave().then(() => process.exit());
  process.stdin.on('end', () => Promise.allSettled(underWay).then(leave));
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, leave);
  await stdio.start();
}
