import assert from 'node:assert/strict';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { parse } from 'yaml';
import { gone, type Scene, type Setup, scenario, shows } from './support.ts';

const HOUR = 3_600_000;
const settingsOf = async ({ gateway }: Scene) => parse(await readFile(join(gateway.dataDir, 'workspace.yaml'), 'utf8'));

describe('subscriptions', () => {
  scenario(
    'connects what was found only past its notice, leaves what is billed by use unticked, and disconnects',
    async (scene) => {
      const { page, gateway, open, button, confirm, region } = scene;
      for (const program of ['claude', 'aider'])
        await writeFile(join(gateway.dataDir, program), '#!/bin/sh\nexit 1\n', { mode: 0o755 });
      await open('Subscriptions');
      await shows(region('Connected'), 'work', '2 models');
      await shows(region('Found on this machine'), 'Claude Code', 'GROQ_API_KEY');
      await shows(region('Not installed'), 'npm install -g @openai/codex');

      await button('Discover and connect all').click();
      await shows(page.getByRole('dialog'), 'under your own login', 'Read the terms', 'Billed per token');
      assert.deepEqual(Object.keys((await settingsOf(scene)).providers), ['work']);
      await confirm('Connect');
      await shows(region('Connected'), 'Claude Code');
      assert.deepEqual(Object.keys((await settingsOf(scene)).providers), ['work', 'claude', 'lmstudio']);

      await button('Disconnect Claude Code').click();
      await confirm('Disconnect');
      await button('Connect Claude Code').waitFor();
      assert.deepEqual(Object.keys((await settingsOf(scene)).providers), ['work', 'lmstudio']);
    },
    { env: { GROQ_API_KEY: 'fake' } },
  );

  scenario('checks every provider, with a call only on request', async ({ upstream, open, button, region }) => {
    await open('Subscriptions');
    await button('Check').click();
    await shows(region('Check-up'), /work\s*2 models/);
    assert.equal(upstream.requests.length, 0);
    await button('Check with a test call').click();
    await shows(region('Check-up'), 'work/small answered in');
  });
});

describe('the wallet', () => {
  const withPlan: Setup = { settings: ({ url }) => ({ codexBridgeUrl: `${url}/v1` }) };
  const onPlan = { model: 'codex-bridge/large' };

  scenario(
    'counts calls down live against a limit that the user sets',
    async ({ gateway, open, ask, button, field, confirm, region }) => {
      await open('Wallet');
      await shows(region('ChatGPT'), 'About 100% left', 'An estimate');
      await button('Limits of openai').click();
      await field('Calls').fill('4');
      await confirm('Save');
      await ask('One', onPlan, await gateway.connect('cline'));
      await shows(region('ChatGPT'), 'About 75% left', /cline\s*1 call/);
    },
    withPlan,
  );

  scenario(
    "shows the vendor's windows with a countdown, and resumes a pool that was charged",
    async ({ page, gateway, open, button, region }) => {
      const { wallet } = gateway.services.routing;
      await open('Wallet');
      const windows = [{ name: '5 hours', used: 0.9, resetsAt: Date.now() + 2.5 * HOUR, durationMs: 5 * HOUR }];
      await wallet.report('openai', { plan: 'Plus', windows });
      await shows(region('ChatGPT'), 'Plus plan', '10% left', /Resets in 2 h 2\d min/, 'Runs dry in', 'just now');

      await wallet.report('openai', { windows, charged: true });
      await button('Resume openai').click();
      await gone(button('Resume openai'));
      assert.equal((await wallet.view()).pools[0]!.stopped, undefined);
      await page.clock.setFixedTime(Date.now() + HOUR + 1000);
      await shows(region('ChatGPT'), /Resets in 1 h 2\d min/, /1 h( \d min)? ago/);
    },
    withPlan,
  );

  scenario('sets a budget, fills it live, and removes it', async (scene) => {
    const { page, upstream, open, ask, button, field, confirm, region } = scene;
    upstream.script = () => ({ text: 'Dear.', usage: { input: 1000, output: 500 } });
    await open('Wallet');
    await shows(page, 'No subscription is connected');
    await button('Set a budget').click();
    await field('US dollars').fill('50');
    await confirm('Save');
    await shows(region('Budgets'), '$0.00 of $50.00');
    await ask('Spend');
    await shows(region('Budgets'), '$2.00 of $50.00 spent this month');
    await button("Remove the month's budget of work").click();
    await gone(region('Budgets').getByRole('listitem'));
    assert.equal((await settingsOf(scene)).wallet?.budgets?.providers?.work?.month, undefined);
  });
});
