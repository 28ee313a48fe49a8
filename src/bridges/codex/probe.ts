import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import type { Cli } from '../bridge.ts';
import { notLockable, requireTools } from '../failures.ts';
import type { Rpc } from '../process/rpc.ts';
import { startThread } from './lockdown.ts';

const PATIENCE_MS = 30_000;
const TOOL = { type: 'function', name: 'probe', description: '', inputSchema: { type: 'object', properties: {} } };

interface Offer {
  readonly type?: string;
  readonly name?: string;
  readonly tools?: readonly Offer[];
  readonly input?: readonly Offer[];
}

/** Tools come at the top of a request, in an input item, or in a namespace within either. */
function toolNames({ tools = [], input = [] }: Offer): string[] {
  const named = tools.flatMap((tool) => (tool.tools ? toolNames(tool) : (tool.name ?? String(tool.type))));
  return [...named, ...input.flatMap(toolNames)];
}

/**
 * Codex cannot be asked which tools it will offer a model. So it runs one turn, without its login, against a
 * listener of ours on loopback, and the request shows them.
 */
export async function proveLockDown(cli: Cli, rpc: Rpc, model: string): Promise<void> {
  const listener = createServer().listen(0, '127.0.0.1');
  try {
    await once(listener, 'listening');
    const provider = { name: 'Probe', base_url: `http://127.0.0.1:${(listener.address() as AddressInfo).port}` };
    const { thread } = await startThread(cli, rpc, { model, tools: [TOOL], provider });
    const arrival = once(listener, 'request', { signal: AbortSignal.timeout(PATIENCE_MS) }).catch(() => {
      throw notLockable(cli.bridge, 'it does not show which tools it offers');
    });
    const turn = rpc.request('turn/start', { threadId: thread.id, input: [{ type: 'text', text: 'probe' }] });
    const [[request, response]] = (await Promise.all([arrival, turn])) as [[IncomingMessage, ServerResponse], unknown];
    const offered = toolNames((await json(request)) as Offer);
    response.writeHead(400).end();
    await rpc.request('thread/unsubscribe', { threadId: thread.id });
    requireTools(cli.bridge, offered, [TOOL]);
  } finally {
    listener.close();
    listener.closeAllConnections();
  }
}
