import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { startTestGateway, type TestGateway } from '../support/gateway.ts';
import { type Script, type Seen, sendJson, startUpstream, type Upstream } from '../support/upstream.ts';
import { SPELLINGS } from './frames.ts';

const MODELS = ['large', 'gpt-4o', 'gpt-5', 'claude-sonnet-4-5', 'claude-opus-4-7', 'claude-opus-5'];
const PRESETS = ['mistral', 'google', 'deepseek', 'groq', 'fireworks', 'openrouter'];
const OLLAMA_MODELS = ['large', 'plain', 'growing'];

export const PATHS = { chat: '/v1/chat/completions', responses: '/v1/responses', anthropic: '/v1/messages' };
export type ClientName = keyof typeof PATHS;
export const CLIENTS = Object.keys(PATHS) as ClientName[];

/** Ollama's native API, following the same script. */
async function startOllama(upstream: Upstream) {
  const server = createServer(async (incoming, response) => {
    if (incoming.url === '/api/tags')
      return sendJson(response, 200, { models: OLLAMA_MODELS.map((name) => ({ name })) });
    const raw = await text(incoming);
    const body = JSON.parse(raw);
    if (incoming.url === '/api/show') {
      const capabilities = ['completion', 'tools', 'vision', ...(body.model === 'plain' ? [] : ['thinking'])];
      const model_info = { 'general.architecture': 'llama', 'llama.context_length': 40_000 };
      return sendJson(response, 200, { capabilities, model_info });
    }
    const seen = { path: incoming.url, headers: incoming.headers, raw, body } as Seen;
    upstream.requests.push(seen);
    const result = await upstream.script(seen, response);
    if (result === undefined) return undefined;
    const turn = typeof result === 'string' ? { text: result } : result;
    if (!body.stream) return sendJson(response, 200, SPELLINGS.ollama.whole(turn, body.model));
    return sendFrames(response, SPELLINGS.ollama.frames(turn, body.model));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return server;
}

/** Sends each piece in a write of its own. */
export async function sendFrames(response: ServerResponse, frames: (string | Uint8Array)[]) {
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  for (const frame of frames) await new Promise((resolve) => response.write(frame, () => setImmediate(resolve)));
  response.end();
  return undefined;
}

/** A request that says hello, in a client's dialect. */
export function hello(client: ClientName, model: string, more: object = {}) {
  const messages = [{ role: 'user', content: 'Hello.' }];
  if (client === 'responses') return { model, input: messages, ...more };
  return { model, messages, ...(client === 'anthropic' && { max_tokens: 4096 }), ...more };
}

export const SCHEMA = {
  type: 'object' as const,
  properties: { path: { type: 'string' } },
  required: ['path'],
  additionalProperties: false,
};

export function toolIn(client: ClientName, name = 'read', parameters: object = SCHEMA): any {
  if (client === 'anthropic') return { name, input_schema: parameters };
  return client === 'chat'
    ? { type: 'function', function: { name, parameters } }
    : { type: 'function', name, parameters };
}

/** One gateway for a `describe`, with a provider named after each dialect and some presets, all on one script. */
export function useGateway() {
  let ollama: Awaited<ReturnType<typeof startOllama>>;
  const rig = {
    gateway: undefined as unknown as TestGateway,
    upstream: undefined as unknown as Upstream,
    answerWith(script: Script) {
      rig.upstream.script = script;
    },
    /** The body of the last request that reached an upstream. */
    sent: () => rig.upstream.requests.at(-1)!.body,
    post: (client: ClientName, model: string, more?: object, headers?: Record<string, string>) =>
      rig.gateway.request('POST', PATHS[client], hello(client, model, more), headers),
    /** Makes a call that must succeed. */
    async call(client: ClientName, model: string, more?: object, headers?: Record<string, string>) {
      const response = await rig.post(client, model, more, headers);
      const text = await response.text();
      assert.equal(response.status, 200, text);
      const dropped = response.headers.get('x-gateway-dropped')?.split(', ').sort() ?? [];
      return { text, answer: text.startsWith('{') ? JSON.parse(text) : undefined, dropped, sent: rig.sent() };
    },
    /** Makes a call that must fail before it reaches an upstream, and gives the error's body. */
    async refused(client: ClientName, model: string, more?: object, status = 400) {
      const before = rig.upstream.requests.length;
      const response = await rig.post(client, model, more);
      const body: any = await response.json();
      assert.equal(response.status, status, JSON.stringify(body));
      assert.equal(rig.upstream.requests.length, before);
      return body;
    },
  };

  before(async () => {
    rig.upstream = await startUpstream(undefined, MODELS);
    ollama = await startOllama(rig.upstream);
    const { url } = rig.upstream;
    const entry = (kind: string, baseUrl = `${url}/v1`) => ({ kind, baseUrl, apiKey: 'key', models: MODELS });
    const providers = {
      ...Object.fromEntries(PRESETS.map((kind) => [kind, entry(kind)])),
      chat: entry('openai'),
      responses: entry('responses'),
      anthropic: entry('anthropic', url),
      ollama: { kind: 'ollama', baseUrl: `http://127.0.0.1:${(ollama.address() as AddressInfo).port}` },
      capped: { ...entry('groq'), overrides: { '*': { maxOutputTokens: 8192 } } },
    };
    const routing = { retries: { count: 0 }, breaker: { failures: 1000 } };
    rig.gateway = await startTestGateway({ providers, routing });
  });
  beforeEach(() => {
    rig.upstream.requests.length = 0;
    rig.answerWith(() => 'Hello.');
  });
  after(async () => {
    await rig.gateway.close(0);
    await rig.upstream.close();
    ollama.close().closeAllConnections();
  });
  return rig;
}
