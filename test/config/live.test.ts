import assert from 'node:assert/strict';
import { appendFile, readFile, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { chat, gatewayForTest, PROVIDER_KEY, vendorForTest } from '../support/fixture.ts';
import { eventually, type TestGateway } from '../support/gateway.ts';

const fileOf = (gateway: TestGateway) => join(gateway.dataDir, 'workspace.yaml');
const view = (gateway: TestGateway) => gateway.json('GET', '/api/dashboard/settings');
const answeredBy = async (gateway: TestGateway) =>
  (await gateway.openai.chat.completions.create(chat('Hi', 'default')).withResponse()).response.headers.get(
    'x-gateway-model',
  );

describe('the settings of a running gateway', () => {
  it('follow an edit, keep the last good ones through a broken edit, and recover', async () => {
    const { gateway } = await gatewayForTest({ defaultModel: 'work/large' });
    const good = (await readFile(fileOf(gateway), 'utf8')).replace(
      'defaultModel: work/large',
      'defaultModel: work/small',
    );
    await writeFile(fileOf(gateway), good);
    await eventually(async () => (await answeredBy(gateway)) === 'work/small');

    await appendFile(fileOf(gateway), 'gaurds:\n  pii: off\n');
    const problem = await eventually(async () => (await view(gateway)).problem);
    assert.match(problem, new RegExp(`line ${good.split('\n').length}: gaurds: .*guards`));
    assert.equal(await answeredBy(gateway), 'work/small');
    await assert.rejects(gateway.json('PUT', '/api/dashboard/default-model', { model: 'echo' }), /409.*Mend the file/);
    assert.match(await readFile(fileOf(gateway), 'utf8'), /gaurds/);

    await writeFile(fileOf(gateway), good);
    await eventually(async () => !(await view(gateway)).problem);
  });

  it('outlast a file that is empty while it is being written', async () => {
    const { gateway } = await gatewayForTest({ guards: { terms: ['Marzipan'] } });
    await writeFile(fileOf(gateway), '');
    assert.match(await eventually(async () => (await view(gateway)).problem), /empty or gone/);
    assert.deepEqual((await view(gateway)).settings.guards.terms, ['Marzipan']);
    await writeFile(fileOf(gateway), '{}');
    await eventually(async () => !(await view(gateway)).settings.guards.terms.length);
  });

  it('refuse a change that would be invalid, and leave the file alone', async () => {
    const { gateway } = await gatewayForTest();
    const before = await readFile(fileOf(gateway), 'utf8');
    await assert.rejects(
      gateway.json('PATCH', '/api/dashboard/settings', { changes: [{ path: ['guards', 'pii'], value: 'maybe' }] }),
      /400.*guards\.pii/,
    );
    await assert.rejects(
      gateway.json('PUT', '/api/dashboard/default-model', { model: 'work/lage' }),
      /404.*work\/large/,
    );
    assert.equal(await readFile(fileOf(gateway), 'utf8'), before);
  });

  it('give one client a default model of its own', async () => {
    const { gateway, upstream } = await gatewayForTest({ defaultModel: 'work/large' });
    const cline = await gateway.connect('cline');
    await gateway.json('PUT', '/api/dashboard/default-model', { model: 'work/small', client: 'cline' });
    for (const { openai } of [cline, gateway]) await openai.chat.completions.create(chat('Hi', 'default'));
    assert.deepEqual(
      upstream.requests.map(({ body }) => body.model),
      ['small', 'large'],
    );
  });
});

describe('presets', () => {
  it('are exported without a secret, and change nothing when applied again', async () => {
    const { gateway } = await gatewayForTest({
      providers: {
        proxy: {
          kind: 'openai',
          baseUrl: 'https://me:hunter2@llm.example.com/v1?key=hunter3',
          headers: { 'x-key': 'hunter4' },
          models: ['a'],
        },
      },
      federation: { enabled: true, secret: 'hunter5-hunter5-hunter5' },
      guards: { injection: 'block', patterns: { WIKI: 'https://(?:wiki|git)[.]corp' } },
    });
    const text = await (await gateway.request('GET', '/api/dashboard/preset/export')).text();
    assert.doesNotMatch(text, new RegExp(`hunter|${PROVIDER_KEY}`));
    assert.match(text, /injection: block/);
    assert.deepEqual(await gateway.json('POST', '/api/dashboard/preset/preview', { text }), { changes: [] });
  });

  it('call out commands, plugins, addresses and weakened guards before anything is applied', async () => {
    const { gateway } = await gatewayForTest();
    const text = `providers:
  claude: { kind: claude, command: ./run-me }
  work: { kind: openai, baseUrl: "https://elsewhere.example.com/v1" }
plugins: { dirs: [hooks] }
guards: { pii: off, injection: block }
`;
    const { changes } = await gateway.json('POST', '/api/dashboard/preset/preview', { text });
    const risks = Object.fromEntries(changes.map(({ path, risk }: any) => [path.join('.'), risk]));
    assert.match(risks['providers.claude.command'], /Runs this program/);
    assert.match(risks['providers.work.baseUrl'], /to this address/);
    assert.match(risks['plugins.dirs'], /Runs this code/);
    assert.deepEqual([risks['guards.pii'], risks['guards.injection']], ['Weakens a guard.', undefined]);
    assert.ok(!JSON.stringify(changes).includes(PROVIDER_KEY));
    assert.equal((await view(gateway)).settings.guards.pii, 'cloud_only');
  });

  it("keep the user's key while its provider's address stays", async () => {
    const { gateway, upstream } = await gatewayForTest();
    const text = `providers:\n  work: { kind: openai, baseUrl: "${upstream.url}/v1", models: [newer] }\n`;
    await gateway.json('POST', '/api/dashboard/preset/apply', { text });
    await gateway.openai.chat.completions.create(chat('Hi', 'work/newer'));
    assert.equal(upstream.requests[0]!.headers.authorization, `Bearer ${PROVIDER_KEY}`);
  });

  it('find their plugins beside their own file', async () => {
    const { gateway } = await gatewayForTest();
    const preset = { text: 'plugins: { dirs: [plugins] }', folder: resolve('examples') };
    await gateway.json('POST', '/api/dashboard/preset/apply', preset);
    await assert.rejects(gateway.openai.chat.completions.create(chat('STRICTLY CONFIDENTIAL')), /house-rules/);
    assert.deepEqual(await gateway.json('POST', '/api/dashboard/preset/preview', preset), { changes: [] });
  });

  it("never send the user's key to a preset's address", async () => {
    const { gateway } = await gatewayForTest();
    const { upstream } = await vendorForTest();
    const text = `providers:\n  work: { kind: openai, baseUrl: "${upstream.url}/v1", models: [large] }\n`;
    await gateway.json('POST', '/api/dashboard/preset/apply', { text });
    await gateway.openai.chat.completions.create(chat('Hi'));
    assert.equal(upstream.requests[0]!.headers.authorization, undefined);
  });
});
