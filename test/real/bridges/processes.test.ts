import assert from 'node:assert/strict';
import { cp, readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { serveCli } from '../../support/cli.ts';
import { afterTest, folderForTest, vendorForTest } from '../../support/fixture.ts';
import { eventually, startTestGateway, type TestGateway } from '../../support/gateway.ts';
import { KINDS, MODELS } from '../support/bridges.ts';
import { sealedEnv } from '../support/programs.ts';
import { ask, bridgedForTest, lastTurns, resultFor, tool, user } from './support.ts';
import { running, started, wrapped } from './wrapped.ts';

const OTHER_VERSIONS = {
  claude: { older: ['2.1.358', '2.0.100'], unlocked: ['--tools', '--disallowedTools'] },
  codex: { older: ['0.177.4', '0.100.0'], unlocked: ['model_catalog_json', 'forgotten_setting'] },
  copilot: { older: ['1.0.102', '0.0.400'], unlocked: ['availableTools', 'forgottenField'] },
};

for (const kind of KINDS) {
  describe(`the processes of the real ${kind} CLI`, () => {
    const model = MODELS[kind];
    const start = (bridges: object = {}) => bridgedForTest({ ...wrapped(kind), settings: { bridges } });

    it('start on first use, stay warm, and see no stray variable and no prompt', async () => {
      const { prepare, providers } = wrapped(kind);
      const env = {
        HTTPS_PROXY: 'http://127.0.0.1:9',
        NO_PROXY: '127.0.0.1',
        OPENAI_API_KEY: 'stray',
        NODE_OPTIONS: 'stray',
      };
      const gateway = await bridgedForTest({ providers, prepare: async (home) => (await prepare(home)) ?? env });
      assert.deepEqual(started(gateway.home), []);
      await ask(gateway, model, [{ role: 'system', content: 'A secret.' }, user('A secret.')]);
      await ask(gateway, model, 'Again.');
      // Claude Code serves one conversation, so a spare waits.
      await eventually(() => started(gateway.home).length === (kind === 'claude' ? 3 : 1));
      await eventually(() => running(gateway.home).length === 1);
      for (const { args, env: given } of started(gateway.home)) {
        assert.doesNotMatch(JSON.stringify([args, given]), /stray|A secret/);
        assert.doesNotMatch(args.join(), /key-for/);
        assert.equal(given.HTTPS_PROXY, env.HTTPS_PROXY);
      }
    });

    it('stop when a waiting conversation has expired and nothing else happens, and it can still go on', async () => {
      const gateway = await start({ conversationSeconds: 0.2, idleSeconds: 0.2 });
      const tools = [tool('read')];
      gateway.upstream.script = () => ({ toolCalls: [{ name: 'read', input: { path: 'a' } }] });
      const { message } = await ask(gateway, model, 'Read.', { tools });
      await eventually(() => running(gateway.home).length === 0);
      await ask(gateway, model, [user('Read.'), message, resultFor(message.tool_calls![0]!, 'Late.')], { tools });
      assert.deepEqual(lastTurns(gateway), ['user: Read.', 'call: read {"path":"a"}', 'result: Late.']);
    });

    it('are started with the gateway on request, and again after a crash and after a hang', async () => {
      const gateway = await start({ autoSpawn: true, hangSeconds: 2 });
      for (const signal of ['SIGKILL', 'SIGSTOP']) {
        await eventually(() => running(gateway.home).length === 1);
        await eventually(async () => (await gateway.openai.models.list()).data.some(({ id }) => id === model));
        if (signal === 'SIGSTOP') await gateway.json('POST', '/api/dashboard/doctor', {});
        const [group] = running(gateway.home);
        process.kill(-group!, signal);
        await eventually(
          () => running(gateway.home).some((pid) => pid !== group) && !running(gateway.home).includes(group!),
        );
      }
      // On a busy machine a healthy CLI can be silent that long too, and is then restarted once more.
      const { message } = await eventually(() => ask(gateway, model, 'Hi.').catch(() => undefined));
      assert.equal(message.content, 'Hello.');
    });

    it('fail the call that they crash in, and without the watchdog wait for the next', async () => {
      const settings = { bridges: { watchdog: false }, routing: { retries: { count: 0 } } };
      const gateway = await bridgedForTest({ ...wrapped(kind), settings });
      gateway.upstream.script = () => void process.kill(-started(gateway.home)[0]!.pid, 'SIGKILL');
      await assert.rejects(ask(gateway, model, 'Hi.'), { status: 503, message: /stopped unexpectedly \(SIGKILL\)/ });
      gateway.upstream.script = () => 'Back.';
      assert.equal((await ask(gateway, model, 'Hi.')).message.content, 'Back.');
    });

    it('leave nothing behind when the gateway is killed in the middle of a call', async () => {
      const [home, TMPDIR, { upstream }] = await Promise.all([
        folderForTest(),
        folderForTest(),
        vendorForTest(() => undefined),
      ]);
      const { prepare, providers } = wrapped(kind);
      await prepare(home);
      const gateway = await serveCli(
        home,
        { providers: providers(upstream.url, home) },
        { env: { ...sealedEnv(home), TMPDIR } },
      );
      afterTest(gateway.kill);
      const call = assert.rejects(ask(gateway, model, 'Take your time.'));
      const scratch = async () => (await readdir(TMPDIR)).filter((name) => name.startsWith('llm-gateway'));
      await eventually(() => upstream.requests.length);
      assert.ok(running(home).length && (await scratch()).length);
      await Promise.all([gateway.kill('SIGKILL'), call]);
      await eventually(async () => running(home).length + (await scratch()).length === 0);
    });

    it('are replaced when the system has cleared out their temporary folder', async () => {
      const gateway = await start();
      await ask(gateway, model, 'Hi.');
      await rm(started(gateway.home)[0]!.cwd, { recursive: true });
      const history = [user('One.'), { role: 'assistant', content: 'Two.' }, user('Three.')];
      const askAnew = (name: string) => ask(gateway, model, history, { tools: [tool(name)] });
      await askAnew('first').catch(() => {});
      assert.equal((await askAnew('second')).message.content, 'Hello.');
    });

    it('are refused when too old', async () => {
      const gateway = await bridgedForTest(wrapped(kind, OTHER_VERSIONS[kind].older));
      await assert.rejects(ask(gateway, model, 'Hi.'), {
        status: 424,
        code: 'incompatible',
        message: /too old.*npm install/,
      });
    });

    it('fail closed when they offer tools of their own despite the lock-down', async () => {
      const gateway = await bridgedForTest(wrapped(kind, OTHER_VERSIONS[kind].unlocked));
      const message = /cannot be locked down: it offers the model tools of its own/;
      await assert.rejects(ask(gateway, model, 'Hi.'), { status: 424, code: 'incompatible', message });
      // Claude Code shows its tools only as it sends the request, which is then cancelled.
      if (kind !== 'claude') assert.equal(gateway.upstream.requests.length, 0);
    });
  });
}

describe("a bridge's models", () => {
  it('are listed without starting the CLI again', async () => {
    const gateway = await bridgedForTest(wrapped('codex'));
    const list = async ({ openai }: TestGateway) => (await openai.models.list()).data.map(({ id }) => id);
    const [home, dataDir] = [gateway.home, await folderForTest()];
    const models = await list(gateway);
    await cp(join(gateway.dataDir, 'bridges'), join(dataDir, 'bridges'), { recursive: true });
    const providers = wrapped('codex').providers(gateway.upstream.url, home);
    const restarted = await startTestGateway({ providers }, { dataDir, env: sealedEnv(home) });
    afterTest(restarted.close);
    assert.ok(models.includes(MODELS.codex));
    assert.deepEqual(await list(restarted), models);
    assert.equal(started(home).length, 1);
  });
});

describe('a busy bridge', () => {
  it('serves so many calls at a time, queues so many, and turns the rest away at once', async () => {
    const settings = { bridges: { concurrency: 2, queue: 1 }, routing: { retries: { count: 0 } } };
    const gateway = await bridgedForTest({ ...wrapped('codex'), settings });
    const held: ((text: string) => void)[] = [];
    gateway.upstream.script = () => new Promise((resolve) => held.push(resolve));
    const calls = Array.from({ length: 4 }, () =>
      ask(gateway, MODELS.codex, 'Wait.').then(
        () => 200,
        ({ status }) => status,
      ),
    );
    assert.equal(await Promise.race(calls), 429);
    await eventually(() => held.length === 2);
    held[0]!('One.');
    await eventually(() => held.length === 3);
    for (const release of held) release('Done.');
    assert.deepEqual((await Promise.all(calls)).sort(), [200, 200, 200, 429]);
  });
});
