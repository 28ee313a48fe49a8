import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { buffer } from 'node:stream/consumers';
import { collect } from '../../src/core/answer.ts';
import { OWNER_CALLER } from '../../src/core/caller.ts';
import type { CallContext, Provider } from '../../src/core/provider.ts';
import { type ChatRequest, promptRequest, textOf } from '../../src/core/request.ts';
import type { ProviderHost } from '../../src/providers/factory.ts';
import { httpProviders } from '../../src/providers/index.ts';
import type { ProviderEntry } from '../../src/providers/settings.ts';
import { afterTest } from '../support/fixture.ts';
import { startTestGateway, type TestGatewayOptions } from '../support/gateway.ts';
import { sendJson } from '../support/upstream.ts';
import { WIRES } from '../support/wires.ts';

export async function listen(server: Server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  afterTest(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

/** A server whose every route is scripted, lists and uploads too. */
export async function vendor(handler: Handler = usualAnswer) {
  const requests: Received[] = [];
  const server = createServer(async (incoming, response) => {
    const { url = '', headers } = incoming;
    const { pathname: path, searchParams: query } = new URL(url, 'http://vendor');
    const raw = await buffer(incoming);
    const request = { url, path, query, headers, raw, body: raw[0] === 0x7b ? JSON.parse(String(raw)) : undefined };
    requests.push(request);
    const answer = await handler(request, response);
    if (answer !== undefined) sendJson(response, 200, answer);
  });
  return { url: await listen(server), requests, server };
}

export async function gateway(settings: object, options?: TestGatewayOptions) {
  const started = await startTestGateway(settings, options);
  afterTest(started.close);
  return started;
}

export interface Received {
  url: string;
  path: string;
  query: URLSearchParams;
  headers: IncomingHttpHeaders;
  raw: Buffer;
  body: any;
}

/** Returns the JSON to answer with, or nothing after answering through `response`. */
export type Handler = (request: Received, response: ServerResponse) => unknown;

/** `Hello.` in the dialect of the path, and a list of one model anywhere else. */
export function usualAnswer({ path, body }: Received) {
  const wire = Object.entries(WIRES).find(([ending]) => path.endsWith(ending))?.[1];
  return wire?.whole({ text: 'Hello.' }, body.model) ?? { data: [{ id: 'large' }] };
}

export function factoryOf(host: Partial<ProviderHost> = {}) {
  return httpProviders({ env: {}, dataDir: tmpdir(), log() {}, storedKey: () => undefined, reportQuota() {}, ...host });
}

export function providerOf(entry: ProviderEntry, host: Partial<ProviderHost> = {}) {
  return factoryOf(host).create('work', entry, { chosen: true });
}

export function contextOf(signal = new AbortController().signal): CallContext {
  return {
    signal,
    caller: OWNER_CALLER,
    model: { name: 'large' },
    dropped: new Set(),
  };
}

export async function ask(provider: Provider, fields: Partial<ChatRequest> = {}, context = contextOf()) {
  const answer = await collect(provider.chat!({ ...promptRequest('large', 'Hi.'), ...fields }, context));
  return { ...answer.finish, text: textOf(answer.parts), dropped: [...context.dropped] };
}

export function failureOf(work: Promise<unknown>): Promise<any> {
  return work.then(
    () => assert.fail('It did not fail.'),
    (error) => error,
  );
}

/** What the audit holds of the newest call. */
export async function lastCall({ json }: { json(method: string, path: string): Promise<any> }) {
  const { calls } = await json('GET', '/api/dashboard/calls?limit=1');
  return json('GET', `/api/dashboard/calls/${calls[0].id}`);
}
