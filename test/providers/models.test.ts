import assert from 'node:assert/strict';
import type { ProviderEntry } from '../../src/providers/settings.ts';
import { sendJson } from '../support/upstream.ts';
import { failureOf, type Handler, providerOf, vendor } from './support.ts';

describe('model lists', () => {
  async function listOf(kind: string, handler: Handler, entry: Partial<ProviderEntry> = {}) {
    const { url } = await vendor(handler);
    const models = await providerOf({ kind, baseUrl: `${url}/ai/v1`, ...entry }).models();
    return JSON.parse(JSON.stringify(models));
  }

  const pick = (models: any[], field: string) => Object.fromEntries(models.map((model) => [model.name, model[field]]));

  it("follows Anthropic's pages, and knows a name without its date", async () => {
    const models = await listOf('anthropic', ({ query }) =>
      query.get('after_id') === 'one-20250101'
        ? { data: [{ id: 'two', max_input_tokens: 1000, max_tokens: 10 }], has_more: false }
        : { data: [{ id: 'one-20250101', capabilities: { image_input: { supported: true } } }], has_more: true },
    );
    assert.deepEqual(models, [
      { name: 'one-20250101', aliases: ['one'], images: true },
      { name: 'two', contextTokens: 1000, maxOutputTokens: 10 },
    ]);
  });

  it('stops at a server that always has more of the same', async () => {
    const { url, requests } = await vendor(() => ({ data: [{ id: 'one' }], has_more: true }));
    assert.equal((await providerOf({ kind: 'openai', baseUrl: url }).models()).length, 1);
    assert.equal(requests.length, 2);
  });

  it("follows Cloudflare's pages, and keeps what its compatible routes serve", async () => {
    const all = Array.from({ length: 120 }, (_, at) => ({
      name: `@cf/model-${at}`,
      task: { name: ['Text Generation', 'Text Embeddings', 'Text-to-Image'][at % 3] },
      properties: [{ property_id: 'context_window', value: '8000' }],
    }));
    const models = await listOf('cloudflare', ({ path, query }) => {
      const [page, size] = [Number(query.get('page')), Number(query.get('per_page'))];
      return { result: path === '/ai/models/search' ? all.slice((page - 1) * size, page * size) : [] };
    });
    assert.equal(models.length, 80);
    assert.deepEqual(models.at(-1), { name: '@cf/model-118', operations: ['embedding'], contextTokens: 8000 });
  });

  it("reads Together's bare array, where a price of zero means by the hour", async () => {
    const models = await listOf('together', () => [
      { id: 'shared', type: 'chat', pricing: { input: 0.2, output: 0.6 } },
      { id: 'dedicated', type: 'chat', pricing: { input: 0, output: 0, hourly: 3 } },
      { id: 'painter', type: 'image' },
    ]);
    assert.deepEqual(pick(models, 'price'), { shared: { input: 0.2, output: 0.6 }, dedicated: undefined });
  });

  it("joins OpenRouter's two lists, where a price of -1 means that it varies", async () => {
    const chat = [
      { id: 'a/paid', pricing: { prompt: '0.0000003', completion: '0.0000025' }, supported_parameters: ['tools'] },
      { id: 'a/varies', pricing: { prompt: '-1', completion: '-1' }, supported_parameters: [] },
    ];
    const models = await listOf('openrouter', ({ path }) => ({
      data: path.includes('embeddings') ? [{ id: 'a/v' }] : chat,
    }));
    assert.deepEqual(pick(models, 'price'), {
      'a/paid': { input: 0.3, output: 2.5 },
      'a/varies': undefined,
      'a/v': undefined,
    });
    assert.deepEqual([models[0].tools, models[1].tools, models[2].operations], [true, false, ['embedding']]);
  });

  it('knows what a model does from what the vendor says, or else from its name', async () => {
    const data = [
      { id: 'codestral', capabilities: { completion_chat: true, completion_fim: true } },
      { id: 'voxtral', capabilities: { completion_chat: true, audio_transcription: true } },
      { id: 'mistral-embed', capabilities: { completion_chat: false } },
      { id: 'models/gemini-embedding-001' },
      { id: 'whisper-1', context_window: 'unknown' },
      { id: 'gpt-4o-mini-tts' },
      { id: 'dall-e-3' },
      { id: 'retired', active: false },
    ];
    assert.deepEqual(pick(await listOf('mistral', () => ({ data })), 'operations'), {
      codestral: ['chat', 'completion'],
      voxtral: ['chat', 'transcription'],
      'mistral-embed': ['embedding'],
      'gemini-embedding-001': ['embedding'],
      'whisper-1': ['transcription'],
      'gpt-4o-mini-tts': ['speech'],
    });
  });

  it('gives the context that LM Studio loaded a model with', async () => {
    const data = [{ id: 'qwen', type: 'vlm', max_context_length: 32768, loaded_context_length: 4096 }];
    const [model] = await listOf('lmstudio', ({ path }) => (path === '/ai/api/v0/models' ? { data } : {}));
    assert.deepEqual([model.contextTokens, model.images], [4096, true]);
  });

  it("marks the models that run in Ollama's cloud, also where the user lists them", async () => {
    const tags = [
      { name: 'here:latest' },
      { name: 'away:7b', remote_host: 'https://ollama.com' },
      { name: 'big:120b-cloud' },
    ];
    const ollama: Handler = ({ path }, response) =>
      path.endsWith('/tags') ? { models: tags } : sendJson(response, 500, {});
    const cloud = { 'away:7b': 'cloud', 'big:120b-cloud': 'cloud' };
    assert.deepEqual(pick(await listOf('ollama', ollama), 'location'), { here: undefined, ...cloud });
    assert.deepEqual(pick(await listOf('ollama', ollama, { models: Object.keys(cloud) }), 'location'), cloud);
  });

  it("takes the user's list and overrides without asking", async () => {
    const { url, requests } = await vendor();
    const overrides = { '*': { tools: false, contextTokens: 1 }, b: { contextTokens: 2 } };
    const models = await providerOf({ kind: 'openai', baseUrl: url, models: ['a', 'b'], overrides }).models();
    assert.deepEqual(pick([...models], 'contextTokens'), { a: 1, b: 2 });
    assert.equal(requests.length, 0);
  });

  it('takes any name at a server that has no list', async () => {
    const { url } = await vendor((_, response) => sendJson(response, 404, {}));
    const provider = providerOf({ kind: 'openai', baseUrl: url });
    assert.deepEqual([await provider.models(), provider.acceptsAnyModel], [[], true]);
  });

  it('blames the base URL for a web page', async () => {
    const error = await failureOf(listOf('openai', (_, response) => void response.end('<html>')));
    assert.equal(error.message, 'work did not answer with JSON. Check its baseUrl.');
  });
});
