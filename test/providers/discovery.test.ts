import assert from 'node:assert/strict';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { ProviderHost } from '../../src/providers/factory.ts';
import { folderForTest } from '../support/fixture.ts';
import { sendJson } from '../support/upstream.ts';
import { factoryOf, failureOf, gateway, usualAnswer, vendor } from './support.ts';

describe('discovery', () => {
  /** Points the scan at a server that is neither, so that it finds nothing that really runs on this machine. */
  async function isolated(env: object) {
    const { url } = await vendor((_, response) => sendJson(response, 404, {}));
    return { OLLAMA_URL: url, LMSTUDIO_URL: url, ...env };
  }

  async function scan(env: object, host: Partial<ProviderHost> = {}) {
    const findings = await factoryOf({ ...host, env: await isolated(env) }).discover();
    const details = Object.fromEntries(findings.map(({ name, detail }) => [name, detail]));
    return { details, found: findings.filter(({ found }) => found).map(({ name }) => name) };
  }

  const localServers = () =>
    vendor((request) => {
      if (request.path === '/api/tags') return { models: [{ name: 'a:latest' }, { name: 'b:1b' }] };
      return request.path === '/api/v0/models' ? { data: [{ id: 'qwen', type: 'llm' }] } : usualAnswer(request);
    });

  it('says what to set or install for all that it did not find', async () => {
    const { found, details } = await scan({});
    assert.deepEqual(found, []);
    assert.equal(Object.keys(details).length, 19);
    assert.match(details.replicate!, /^Set REPLICATE_API_TOKEN/);
    assert.match(details.ollama!, /^Not running at .* OLLAMA_URL/);
    assert.match(details.piper!, /pip install piper-tts/);
  });

  it('finds keys in variables, files and secret storage, and shows only where', async () => {
    const file = join(await folderForTest(), 'key');
    await writeFile(file, 'key-2\n');
    const storedKey = (name: string) => (name === 'xai' ? 'key-3' : undefined);
    const { found, details } = await scan({ GROQ_API_KEY: 'key-1', MISTRAL_API_KEY_FILE: file }, { storedKey });
    assert.deepEqual(found, ['groq', 'mistral', 'xai']);
    assert.deepEqual(
      found.map((name) => details[name]),
      ['The key in GROQ_API_KEY', `The key in ${file}`, "The key in the editor's secret storage"],
    );
  });

  it("does not take another server's key for the vendor's", async () => {
    const file = join(await folderForTest(), 'key');
    await writeFile(file, 'key-1');
    for (const key of [{ OPENAI_API_KEY: 'key-1' }, { OPENAI_API_KEY_FILE: file }]) {
      const foundWith = async (OPENAI_BASE_URL: string) => (await scan({ ...key, OPENAI_BASE_URL })).found;
      assert.deepEqual(await foundWith('https://api.openai.com.example.com/v1'), []);
      assert.deepEqual(await foundWith('https://api.openai.com/v1'), ['openai']);
    }
  });

  it('goes on past what is set up wrong, and names it', async () => {
    const env = { CLOUDFLARE_API_TOKEN: 'k', GROQ_API_KEY_FILE: 'absent', OLLAMA_URL: 'ftp://x', XAI_API_KEY: 'k' };
    const { found, details } = await scan(env, { dataDir: await folderForTest() });
    assert.deepEqual(found, ['xai']);
    assert.match(details.cloudflare!, /CLOUDFLARE_ACCOUNT_ID/);
    assert.match(details.groq!, /cannot be read/);
    assert.match(details.ollama!, /OLLAMA_URL is not an HTTP address/);
  });

  it('finds Ollama and LM Studio, with or without a scheme', async () => {
    const { url } = await localServers();
    const { details } = await scan({ OLLAMA_URL: new URL(url).host, LMSTUDIO_URL: `${url}/v1` });
    assert.deepEqual([details.ollama, details.lmstudio], [`${url}, with 2 models`, `${url}, with 1 model`]);
  });

  it('serves a local model that it found with no setting, and reports the whole scan', async () => {
    const { url, requests } = await localServers();
    const { openai, json } = await gateway({ discovery: true }, { env: await isolated({ LMSTUDIO_URL: url }) });
    const messages = [{ role: 'user', content: 'Write to ada@lovelace.org.' } as const];
    assert.equal((await openai.chat.completions.create({ model: 'qwen', messages })).model, 'lmstudio/qwen');
    assert.deepEqual(requests.at(-1)!.body.messages, messages);
    assert.match((await failureOf(openai.chat.completions.create({ model: 'groq/any', messages }))).message, /^404/);

    const { findings } = await json('GET', '/api/dashboard/discover');
    const stateOf = (name: string) =>
      findings.filter((each: any) => each.name === name).map((each: any) => each.connected);
    assert.deepEqual(['lmstudio', 'groq', 'claude', 'whisper'].flatMap(stateOf), [true, false, false, false]);
  });

  it('serves a preset that is not listed as soon as an editor stores its key', async () => {
    const { url } = await vendor((request, response) => {
      if (request.headers.authorization !== 'Bearer stored-key') return sendJson(response, 401, {});
      return request.path === '/api/v0/models' ? { data: [{ id: 'qwen', type: 'llm' }] } : usualAnswer(request);
    });
    const { request } = await gateway({ discovery: true }, { env: await isolated({ LMSTUDIO_URL: url }) });
    const ask = async () => (await request('POST', '/v1/completion', { model: 'lmstudio/qwen', input: 'Hi.' })).status;
    assert.equal(await ask(), 404);
    const loan = await request('POST', '/api/dashboard/loans', { keys: { lmstudio: 'stored-key' }, models: [] });
    assert.equal(await ask(), 200);
    await loan.body!.cancel();
  });
});
