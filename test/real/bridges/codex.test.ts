import assert from 'node:assert/strict';
import { appendFile } from 'node:fs/promises';
import { join } from 'node:path';
import { vendorForTest } from '../../support/fixture.ts';
import { MODELS } from '../support/bridges.ts';
import { SIGNED_IN, signIn } from '../support/logins.ts';
import { run, sealedEnv } from '../support/programs.ts';
import { offeredTools } from '../support/transcript.ts';
import { ask, bridgedForTest, useBridged } from './support.ts';

const OWN_SETTINGS = `
  service_tier = "fast"
  model_reasoning_effort = "xhigh"
  features.current_time_reminder = true
  features.code_mode.enabled = true`;

describe('the real Codex CLI, as its user has set it up', () => {
  const gateway = useBridged({
    ...SIGNED_IN,
    async prepare(home, url) {
      await signIn(home, url);
      return void (await appendFile(join(home, '.codex/config.toml'), OWN_SETTINGS));
    },
  });

  it('takes on no tool, costlier tier or effort from those settings', async () => {
    await ask(gateway, MODELS.codex, 'Hi.');
    const request = gateway.upstream.requests[0]!;
    assert.deepEqual(offeredTools(request), []);
    assert.deepEqual([request.body.service_tier, request.body.reasoning.effort], [undefined, 'medium']);
  });

  it('states its own version, as it does without the gateway', async () => {
    await ask(gateway, MODELS.codex, 'Hi.');
    const printed = await run('codex', ['--version'], { cwd: gateway.home, env: sealedEnv(gateway.home) });
    assert.equal(gateway.upstream.requests[0]!.headers.version, printed.trim().split(' ').at(-1));
  });
});

describe('the real Codex CLI behind a proxy', () => {
  it("sends the vendor's traffic there, and nothing that is meant for the gateway", async () => {
    const { upstream: proxy } = await vendorForTest(() => 'Through the proxy.');
    const gateway = await bridgedForTest({
      providers: (url) => ({ codex: { kind: 'codex', baseUrl: url.replace('127.0.0.1', 'localhost'), apiKey: 'key' } }),
      prepare: async () => ({ http_proxy: proxy.url }),
    });
    assert.equal((await ask(gateway, MODELS.codex, 'Hi.')).message.content, 'Through the proxy.');
    assert.equal(proxy.requests.length, 1);
  });
});
