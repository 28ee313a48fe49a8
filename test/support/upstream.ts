import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { type Turn, WIRES } from './wires.ts';

export interface Seen {
  method: string;
  /** Without the query. */
  path: string;
  headers: IncomingHttpHeaders;
  raw: string;
  body: any;
  /** Resolves when the connection closes, to whether the answer had been sent whole. */
  closed: Promise<boolean>;
}

/** Returns the model's turn, or nothing after answering through `response` itself (or to leave the call hanging). */
export type Script = (
  request: Seen,
  response: ServerResponse,
) => Turn | string | undefined | Promise<Turn | string | undefined>;

export interface Upstream {
  /** With no path: what the Anthropic SDK takes. OpenAI's takes `${url}/v1`. */
  url: string;
  /** Every POST so far. */
  requests: Seen[];
  script: Script;
  close(): Promise<void>;
}

export function sendJson(response: ServerResponse, status: number, body: unknown, headers = {}): undefined {
  response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
}

/** A vendor's server for chat completions, messages and responses. It shares no code with the gateway's dialects. */
export async function startUpstream(script: Script = () => 'Hello.', models = ['large', 'small']): Promise<Upstream> {
  const server = createServer(async (incoming, response) => {
    const path = incoming.url!.split('?')[0]!;
    if (incoming.method !== 'POST') {
      const data = models.map((id) => ({ id, object: 'model', type: 'model' }));
      return path.endsWith('/models')
        ? sendJson(response, 200, { data, has_more: false })
        : sendJson(response, 404, {});
    }
    const closed = new Promise<boolean>((resolve) => response.on('close', () => resolve(response.writableFinished)));
    const raw = String(await buffer(incoming).catch(() => ''));
    const body = raw.startsWith('{') ? JSON.parse(raw) : undefined;
    const seen = { method: incoming.method, path, headers: incoming.headers, raw, body, closed };
    upstream.requests.push(seen);

    const result = await upstream.script(seen, response);
    if (result === undefined) return;
    const wire = Object.entries(WIRES).find(([ending]) => path.endsWith(ending))?.[1];
    if (!wire) return sendJson(response, 404, { error: { message: `No route for ${path}.` } });
    const turn = typeof result === 'string' ? { text: result } : result;
    if (!body.stream) return sendJson(response, 200, wire.whole(turn, body.model), turn.headers);

    response.writeHead(200, { 'content-type': 'text/event-stream', ...turn.headers });
    for (const frame of wire.frames(turn, body.model).slice(0, turn.frames)) {
      response.write(frame);
      await new Promise(setImmediate);
    }
    if (turn.frames === undefined) response.end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const upstream: Upstream = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests: [],
    script,
    async close() {
      server.close();
      server.closeAllConnections();
    },
  };
  return upstream;
}
