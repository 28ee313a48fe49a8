// The editor applies its proxy and certificates by patching these modules, so `request` is looked up for each call.
import http, { type IncomingMessage, type OutgoingHttpHeaders, type RequestOptions } from 'node:http';
import https from 'node:https';
import { urlToHttpOptions } from 'node:url';
import { getProxyForUrl } from 'proxy-from-env';
import { GatewayError, hasCode } from '../core/errors.ts';

export interface HttpRequest {
  readonly method: 'GET' | 'POST';
  readonly path: string;
  readonly headers: OutgoingHttpHeaders;
  readonly body?: readonly Buffer[];
  readonly signal: AbortSignal;
}

/** Resolves at the response's headers, whatever its status. It follows no redirect. */
export type Transport = (request: HttpRequest) => Promise<IncomingMessage>;

/** Idle sockets are dropped before a router on the way forgets them. */
const POOL = { keepAlive: true, timeout: 55_000 };
const directAgents = { http: new http.Agent(POOL), https: new https.Agent(POOL) };
const proxyAgents = new Map<string, Promise<http.Agent>>();

export function isLoopback({ hostname }: URL): boolean {
  return hostname === 'localhost' || hostname === '[::1]' || /^127(\.\d+){3}$/.test(hostname);
}

function proxyAgent(proxy: string, secure: boolean): Promise<http.Agent> {
  const key = `${secure} ${proxy}`;
  const agent =
    proxyAgents.get(key) ??
    (secure
      ? import('https-proxy-agent').then(({ HttpsProxyAgent }) => new HttpsProxyAgent(proxy, POOL))
      : import('http-proxy-agent').then(({ HttpProxyAgent }) => new HttpProxyAgent(proxy)));
  proxyAgents.set(key, agent);
  return agent;
}

/** Requests to one server. `direct` keeps them from the environment's proxy, as loopback always is. */
export function createTransport(server: URL, direct = false): Transport {
  const secure = server.protocol === 'https:';
  const { hostname, port, auth } = urlToHttpOptions(server);
  const proxy = direct || isLoopback(server) ? '' : getProxyForUrl(server.origin);
  const directAgent = secure ? directAgents.https : directAgents.http;

  return async ({ method, path, headers, body, signal }) => {
    const agent = proxy ? await proxyAgent(proxy, secure) : directAgent;
    return send(secure ? https : http, { hostname, port, auth, agent, method, path, headers }, body, signal);
  };
}

function send(
  client: typeof http | typeof https,
  options: RequestOptions,
  body: readonly Buffer[] | undefined,
  signal: AbortSignal,
  mayResend = true,
): Promise<IncomingMessage> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    let answered = false;
    const request = client.request(options, (response) => {
      answered = true;
      resolve(response);
    });
    const cancel = (): void => void request.destroy(new Error('cancelled'));
    signal.addEventListener('abort', cancel);
    request.on('close', () => signal.removeEventListener('abort', cancel));
    request.on('error', (error) => {
      if (answered) return;
      // The server closed an idle socket just as it was taken from the pool.
      const stale = request.reusedSocket && (hasCode(error, 'ECONNRESET') || hasCode(error, 'EPIPE'));
      if (stale && mayResend) resolve(send(client, options, body, signal, false));
      else reject(error);
    });
    for (const piece of body ?? []) request.write(piece);
    request.end();
  });
}

/** Reads a whole body, or fails as soon as it passes the limit. */
export function readBody(response: IncomingMessage, limit: number): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;
    response.on('data', (chunk: Buffer) => {
      size += chunk.length;
      if (size > limit) response.destroy(tooLong(limit));
      else chunks.push(chunk);
    });
    response.on('end', () => resolve(chunks.length === 1 && chunks[0] ? chunks[0] : Buffer.concat(chunks, size)));
    response.on('error', reject);
  });
}

function tooLong(limit: number): GatewayError {
  return new GatewayError('upstream', `The upstream's answer is longer than ${limit / 2 ** 20} MB.`);
}
