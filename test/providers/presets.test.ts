import assert from 'node:assert/strict';
import http from 'node:http';
import https from 'node:https';
import { collect } from '../../src/core/answer.ts';
import { textOf } from '../../src/core/request.ts';
import { afterTest } from '../support/fixture.ts';
import { ask, contextOf, factoryOf, failureOf, type Handler, providerOf, vendor } from './support.ts';

const VENDORS = [
  ['openai', 'OPENAI_API_KEY', 'api.openai.com/v1/chat/completions'],
  ['anthropic', 'ANTHROPIC_API_KEY', 'api.anthropic.com/v1/messages'],
  ['google', 'GEMINI_API_KEY', 'generativelanguage.googleapis.com/v1beta/openai/chat/completions'],
  ['google', 'GOOGLE_API_KEY', 'generativelanguage.googleapis.com/v1beta/openai/chat/completions'],
  ['groq', 'GROQ_API_KEY', 'api.groq.com/openai/v1/chat/completions'],
  ['cerebras', 'CEREBRAS_API_KEY', 'api.cerebras.ai/v1/chat/completions'],
  ['mistral', 'MISTRAL_API_KEY', 'api.mistral.ai/v1/chat/completions'],
  ['nvidia', 'NVIDIA_API_KEY', 'integrate.api.nvidia.com/v1/chat/completions'],
  ['cloudflare', 'CLOUDFLARE_API_TOKEN', 'api.cloudflare.com/client/v4/accounts/a1/ai/v1/chat/completions'],
  ['together', 'TOGETHER_API_KEY', 'api.together.ai/v1/chat/completions'],
  ['fireworks', 'FIREWORKS_API_KEY', 'api.fireworks.ai/inference/v1/chat/completions'],
  ['deepseek', 'DEEPSEEK_API_KEY', 'api.deepseek.com/chat/completions'],
  ['perplexity', 'PERPLEXITY_API_KEY', 'api.perplexity.ai/v1/responses'],
  ['xai', 'XAI_API_KEY', 'api.x.ai/v1/chat/completions'],
  ['openrouter', 'OPENROUTER_API_KEY', 'openrouter.ai/api/v1/chat/completions'],
] as const;

describe('presets', () => {
  /** Patches `https` as the editor does, so that a call to any vendor arrives at the scripted one instead. */
  async function everyVendor(handler?: Handler) {
    const { url, requests } = await vendor(handler);
    const original = https.request;
    afterTest(() => Object.assign(https, { request: original }));
    const request = ({ hostname, path, method, headers }: https.RequestOptions, onResponse: () => void) =>
      http.request(url + path, { method, headers: { ...headers, host: hostname! } }, onResponse);
    Object.assign(https, { request });
    return () => {
      const last = requests.at(-1)!;
      return { ...last, address: last.headers.host + last.path };
    };
  }

  const keyed = (kind: string) => providerOf({ kind, apiKey: 'key-1' });

  for (const [kind, variable, address] of VENDORS) {
    it(`sends ${variable} to ${address}`, async () => {
      const sent = await everyVendor();
      const env = { [variable]: 'key-1', CLOUDFLARE_ACCOUNT_ID: 'a1' };
      const provider = factoryOf({ env }).create(kind, { kind }, { chosen: false });
      assert.equal((await ask(provider)).text, 'Hello.');
      assert.equal(sent().address, address);
      const { authorization, 'x-api-key': apiKey } = sent().headers;
      assert.deepEqual(
        [authorization, apiKey],
        kind === 'anthropic' ? [undefined, 'key-1'] : ['Bearer key-1', undefined],
      );
      assert.deepEqual([provider.location, provider.billing], ['cloud', 'metered']);
    });
  }

  it('leaves out what Google rejects, and says so', async () => {
    const sent = await everyVendor();
    const extra = { store: false, frequency_penalty: 0.5, presence_penalty: 0.5 };
    const { dropped } = await ask(keyed('google'), { dialect: 'openai-chat', seed: 1, extra });
    assert.deepEqual(Object.keys(sent().body).sort(), ['messages', 'model']);
    assert.deepEqual(dropped.sort(), ['frequency_penalty', 'presence_penalty', 'seed', 'store']);
  });

  it("uses Mistral's name for the seed, and keeps the key to its prompt cache", async () => {
    const sent = await everyVendor();
    await ask(keyed('mistral'), { dialect: 'openai-chat', seed: 7, extra: { user: 'u', prompt_cache_key: 'k' } });
    const { messages, model, ...rest } = sent().body;
    assert.deepEqual(rest, { random_seed: 7, prompt_cache_key: 'k' });
  });

  it('applies stop sequences itself for xAI, whose reasoning models refuse them', async () => {
    const sent = await everyVendor();
    assert.equal((await ask(keyed('xai'), { stop: ['lo'] })).text, 'Hel');
    assert.equal(sent().body.stop, undefined);
  });

  it('names the token limit as each server wants it', async () => {
    const sent = await everyVendor();
    const proxy = providerOf({ kind: 'openai', baseUrl: 'https://llm.example.com/v1' });
    for (const [provider, model, field] of [
      [keyed('openai'), 'gpt-4o', 'max_completion_tokens'],
      [keyed('deepseek'), 'deepseek-chat', 'max_tokens'],
      [proxy, 'llama', 'max_tokens'],
      [proxy, 'gpt-5-mini', 'max_completion_tokens'],
    ] as const) {
      await ask(provider, { model, maxTokens: 9 });
      assert.equal(sent().body[field], 9, model);
    }
  });

  it('speaks Responses to OpenAI where the client does, or the model knows nothing else', async () => {
    const sent = await everyVendor();
    for (const fields of [{ dialect: 'openai-responses' }, { model: 'gpt-5-codex' }, { model: 'o3-pro' }] as const) {
      assert.equal((await ask(keyed('openai'), fields)).text, 'Hello.');
      assert.equal(sent().address, 'api.openai.com/v1/responses');
    }
  });

  it('takes a base URL with or without its version, and keeps its query', async () => {
    const { url, requests } = await vendor();
    await ask(providerOf({ kind: 'anthropic', baseUrl: `${url}/v1/` }));
    await ask(providerOf({ kind: 'lmstudio', baseUrl: url }));
    await ask(providerOf({ kind: 'gateway', baseUrl: url }), { dialect: 'anthropic' });
    await ask(providerOf({ kind: 'openai', baseUrl: `${url}/openai/v1/?api-version=1` }));
    assert.deepEqual(
      requests.map(({ url }) => url),
      ['/v1/messages', '/v1/chat/completions', '/v1/messages', '/openai/v1/chat/completions?api-version=1'],
    );
  });

  for (const [kind, address, choice] of [
    ['mistral', 'api.mistral.ai/v1/fim/completions', { message: { content: 'a + b' } }],
    ['deepseek', 'api.deepseek.com/beta/completions', { text: 'a + b' }],
    ['fireworks', 'api.fireworks.ai/inference/v1/completions', { text: 'a + b' }],
  ] as const) {
    it(`fills in the middle at ${address}`, async () => {
      const sent = await everyVendor(() => ({ choices: [{ ...choice, finish_reason: 'stop' }] }));
      const parts = ['return ', ';'].map((text) => ({ type: 'text', text }) as const);
      const request = { model: 'coder', system: [], messages: [{ role: 'user', parts } as const], tools: [] };
      assert.equal(textOf((await collect(keyed(kind).complete!(request, contextOf()))).parts), 'a + b');
      assert.deepEqual([sent().address, sent().body.prompt, sent().body.suffix], [address, 'return ', ';']);
    });
  }

  it('counts only Ollama and LM Studio on this machine as local', () => {
    const locationOf = (kind: string, baseUrl: string) => providerOf({ kind, baseUrl }).location;
    assert.equal(locationOf('ollama', 'http://localhost:11434'), 'local');
    assert.equal(locationOf('lmstudio', 'http://[::1]:1234'), 'local');
    assert.equal(locationOf('ollama', 'https://ollama.example.com'), 'cloud');
    assert.equal(locationOf('openai', 'http://127.0.0.1:8080/v1'), 'cloud');
  });

  it('says what an entry lacks', async () => {
    assert.match((await failureOf(providerOf({ kind: 'cloudflare' }).models())).message, /Set CLOUDFLARE_ACCOUNT_ID/);
    assert.match((await failureOf(providerOf({ kind: 'responses' }).models())).message, /providers\.work\.baseUrl/);
    assert.match((await providerOf({ kind: 'groq' }).status!()).problem!, /Set GROQ_API_KEY/);
  });
});
