import assert from 'node:assert/strict';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { ProviderHost } from '../../src/providers/factory.ts';
import type { ProviderEntry } from '../../src/providers/settings.ts';
import { folderForTest } from '../support/fixture.ts';
import { eventually } from '../support/gateway.ts';
import { ask, failureOf, providerOf, vendor } from './support.ts';

describe('keys', () => {
  async function sender(entry: Partial<ProviderEntry>, host: Partial<ProviderHost> = {}) {
    const { url, requests } = await vendor();
    const provider = providerOf({ kind: 'groq', baseUrl: url, ...entry }, host);
    return () => ask(provider).then(() => requests.at(-1)?.headers.authorization?.replace('Bearer ', ''));
  }

  const keySent = async (...args: Parameters<typeof sender>) => (await sender(...args))();

  async function keyFile(content: string | Buffer) {
    const file = join(await folderForTest(), 'key.txt');
    await writeFile(file, content);
    return file;
  }

  it('come from the environment, then a key file, then secret storage, then the configuration', async () => {
    const entry = { apiKey: 'configured', apiKeyFile: await keyFile('filed') };
    const storedKey = (name: string) => `stored for ${name}`;
    assert.equal(await keySent(entry, { storedKey, env: { GROQ_API_KEY: 'exported' } }), 'exported');
    assert.equal(await keySent(entry, { storedKey, env: { GROQ_API_KEY: ' ' } }), 'filed');
    assert.equal(await keySent({ apiKey: 'configured' }, { storedKey }), 'stored for work');
    assert.equal(await keySent({ apiKey: 'configured' }), 'configured');
  });

  it('finds a key file by a variable, from the home folder and from the data folder', async () => {
    const file = await keyFile('filed');
    const parent = join(file, '..');
    assert.equal(await keySent({}, { env: { GROQ_API_KEY_FILE: file } }), 'filed');
    assert.equal(await keySent({ apiKeyFile: '~/key.txt' }, { env: { HOME: parent } }), 'filed');
    assert.equal(await keySent({ apiKeyFile: 'key.txt' }, { dataDir: parent }), 'filed');
  });

  for (const content of ['k-1=\n', 'k-1=\r\n', '\ufeffk-1=\r\n', '\n\n  k-1=\t\n\n']) {
    it(`reads a key file saved as ${JSON.stringify(content)}`, async () => {
      assert.equal(await keySent({ apiKeyFile: await keyFile(content) }), 'k-1=');
    });
  }

  for (const [flaw, content, advice] of [
    ['UTF-16', Buffer.from('\ufeffsecret-1\r\n', 'utf16le'), /Save it as UTF-8/],
    ['a comment', '# Groq\nsecret-1', /several lines/],
    ['a name', 'export GROQ_API_KEY=secret-1', /quotes or a name/],
    ['quotes', '"secret-1"', /quotes or a name/],
    ['an invisible character', 'secret-1\u200b', /Copy it again/],
  ] as const) {
    it(`names the file and the cause for ${flaw}, and not the key`, async () => {
      const apiKeyFile = await keyFile(content);
      const { kind, message } = await failureOf(keySent({ apiKeyFile }));
      assert.equal(kind, 'signed_out');
      assert.match(message, advice);
      assert.ok(message.includes(apiKeyFile) && !message.includes('secret'), message);
    });
  }

  it('names a key file or a variable that is missing', async () => {
    const apiKeyFile = join(await folderForTest(), 'absent.txt');
    assert.match((await failureOf(keySent({ apiKeyFile }))).message, /key file cannot be read.*absent\.txt/);
    const error = await failureOf(keySent({ apiKeyEnv: 'WORK_KEY' }, { env: { GROQ_API_KEY: 'personal' } }));
    assert.match(error.message, /^work has no key\. Set WORK_KEY/);
  });

  it('follows a rotated key without a restart', async () => {
    const apiKeyFile = await keyFile('first');
    const send = await sender({ apiKeyFile });
    assert.equal(await send(), 'first');
    await writeFile(apiKeyFile, 'second');
    await eventually(async () => (await send()) === 'second');
  });

  it("keeps OpenAI's and Anthropic's keys from other servers that speak their dialects", async () => {
    const { url, requests } = await vendor();
    const env = { OPENAI_API_KEY: 'personal', ANTHROPIC_API_KEY: 'personal' };
    for (const kind of ['openai', 'responses', 'anthropic']) await ask(providerOf({ kind, baseUrl: url }, { env }));
    assert.equal(requests.length, 3);
    assert.doesNotMatch(JSON.stringify(requests.map(({ headers }) => headers)), /personal/);
  });
});
