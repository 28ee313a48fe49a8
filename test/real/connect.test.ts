import assert from 'node:assert/strict';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { type Name, OWN_KEY, SAMPLES } from '../connect/samples.ts';
import { runCli, serveCli } from '../support/cli.ts';
import { afterTest, folderForTest, vendorForTest } from '../support/fixture.ts';
import { everythingOnDisk } from '../support/gateway.ts';
import type { Script } from '../support/upstream.ts';
import { MODELS } from './support/bridges.ts';
import { LOGINS, SIGNED_IN, signIn } from './support/logins.ts';
import { plant, run, sealedEnv } from './support/programs.ts';
import { offeredTools } from './support/transcript.ts';

const ANSWER = 'Through the gateway.';

/** No flag names a provider, a model or a file. */
const STARTS = {
  cline: ['cline', '--json', '-t', '90', 'Say something.'],
  continue: ['cn', '-p', 'Say something.'],
  'claude-code': ['claude', '-p', 'Say something.'],
  codex: ['codex', 'exec', '--skip-git-repo-check', 'Say something.'],
} satisfies Partial<Record<Name, string[]>>;
type Started = keyof typeof STARTS;

/** Cline goes on until the model calls this tool. */
const answer: Script = (request) =>
  offeredTools(request).some(({ name }) => name === 'submit_and_exit')
    ? { toolCalls: [{ name: 'submit_and_exit', input: { summary: ANSWER, verified: true } }] }
    : ANSWER;

async function userWith(home: string, settings: object) {
  const dataDir = await folderForTest();
  const env = sealedEnv(home);
  const gateway = await serveCli(dataDir, settings, { env });
  afterTest(() => gateway.kill('SIGTERM'));
  await plant(home, { 'project/readme.md': '' });
  return {
    gateway,
    dataDir,
    async connect(...args: string[]) {
      const { code, stderr } = await runCli(dataDir, ['connect', ...args, '--yes'], { env });
      assert.equal(code, 0, stderr);
    },
    start(name: Started, more = {}) {
      const [program, ...args] = STARTS[name];
      return run(program!, args, { cwd: join(home, 'project'), env: { ...env, ...more } });
    },
    async calls() {
      const { calls } = await gateway.json('GET', '/api/dashboard/calls');
      return calls.map(({ caller, model, status }: any) => `${caller} ${model} ${status}`) as string[];
    },
  };
}

describe('a real client after `connect`', () => {
  for (const name of Object.keys(STARTS) as Started[]) {
    for (const before of [undefined, SAMPLES[name].text]) {
      it(`${name}, ${before ? 'set up for another vendor' : 'never run'}, answers, and is as before after undo`, async () => {
        const [home, { work }] = await Promise.all([folderForTest(), vendorForTest(answer)]);
        const { file } = SAMPLES[name];
        if (before) await plant(home, { [file]: before });
        const user = await userWith(home, { providers: { work }, defaultModel: 'work/large' });

        await user.connect(name);

        assert.ok((await user.start(name)).includes(ANSWER));
        assert.deepEqual([...new Set(await user.calls())], [`${name} work/large ok`]);
        assert.ok(!(await everythingOnDisk(user.dataDir)).includes(OWN_KEY));

        await user.connect(name, '--undo');

        assert.equal(await readFile(join(home, file), 'utf8').catch(() => undefined), before);
      });
    }
  }

  for (const [name, kind] of [
    ['claude-code', 'claude'],
    ['codex', 'codex'],
  ] as const) {
    it(`${name} is served by its own bridge, which does not loop back`, async () => {
      const [home, { upstream }] = await Promise.all([folderForTest(), vendorForTest(answer)]);
      await signIn(home, upstream.url);
      const providers = { [kind]: SIGNED_IN.providers(upstream.url, home)[kind] };
      const user = await userWith(home, {});
      await user.connect(name);
      // Only now, so that the bridge's CLI starts under the new settings.
      const changes = Object.entries({ providers, defaultModel: MODELS[kind] }).map(([key, value]) => ({
        path: [key],
        value,
      }));
      await user.gateway.json('PATCH', '/api/dashboard/settings', { changes });

      assert.ok((await user.start(name)).includes(ANSWER));

      assert.deepEqual(await user.calls(), [`${name} ${MODELS[kind]} ok`]);
      assert.deepEqual(
        upstream.requests.filter(({ path }) => path.startsWith('/v1/')).map(({ headers }) => headers.authorization),
        [`Bearer ${LOGINS[kind]}`],
      );
    });

    it(`${name} sends neither its login nor a key of its own`, async () => {
      const [home, { upstream }] = await Promise.all([folderForTest(), vendorForTest(answer)]);
      const { file, text } = SAMPLES[name];
      await signIn(home, upstream.url);
      await plant(home, { [file]: text, '.claude.json': { primaryApiKey: OWN_KEY } });
      const user = await userWith(home, {});
      await user.connect(name);
      // The scripted vendor stands in for the gateway, to show what arrives.
      await plant(home, { [file]: (await readFile(join(home, file), 'utf8')).replace(user.gateway.url, upstream.url) });

      await user.start(name, { ANTHROPIC_API_KEY: OWN_KEY, OPENAI_API_KEY: OWN_KEY, CODEX_API_KEY: OWN_KEY });

      const sent = JSON.stringify(upstream.requests);
      assert.ok(upstream.requests.length > 0);
      assert.deepEqual(
        [OWN_KEY, LOGINS[kind]].filter((secret) => sent.includes(secret)),
        [],
      );
    });
  }
});
