import assert from 'node:assert/strict';
import { bridgeEntries, KINDS, MODELS } from '../real/support/bridges.ts';
import { AFTER, fixTypo, runEditTask } from '../real/support/clients.ts';
import { sealedEnv } from '../real/support/programs.ts';
import type { Gateway } from './profile.ts';
import { withEditor } from './scene.ts';
import type { Window } from './window.ts';

const PATHS = { claude: '/v1/messages', codex: '/v1/responses', copilot: '/v1/chat/completions' };

describe('real clients through the real CLIs, from the installed extension', () => {
  const scene = withEditor({
    settings: (url) => ({ providers: bridgeEntries(url) }),
    editor: ({ home }) => ({ env: sealedEnv(home) }),
  });
  let window: Window;
  let gateway: Gateway;
  const tokens: Record<string, string> = {};

  before(async () => {
    window = await scene.editor.openWindow();
    await window.statusShows('auto');
    gateway = await scene.profile.gateway();
    for (const client of ['cline', 'continue']) tokens[client] = (await gateway.connect(client)).token;
  });

  it('opens a picker that is grouped by provider', async () => {
    await window.status.click();
    await window.row(MODELS.claude).waitFor();
    const groups = window.quickInput.locator('.quick-input-list-separator');
    await groups.getByText('Claude Code').waitFor();
    await window.quickInput
      .locator('.quick-input-list-entry', { hasText: 'codex/' })
      .getByText('Codex', { exact: true })
      .waitFor();
    await window.page.keyboard.press('Escape');
  });

  for (const kind of KINDS) {
    for (const client of ['cline', 'continue'] as const) {
      it(`${client} edits a file through ${kind}, once the status bar has picked it`, async () => {
        await window.pickModel(MODELS[kind]);
        Object.assign(scene.upstream, { script: fixTypo, requests: [] });

        const { file, output } = await runEditTask(client, { url: gateway.url, token: tokens[client]! });

        assert.equal(file, AFTER, output);
        assert.deepEqual(
          scene.upstream.requests.map(({ path }) => path),
          Array(3).fill(PATHS[kind]),
        );
      });
    }
  }

  it('lists those calls in the audit', async () => {
    await window.command('Show Audit');
    const calls = window.panel.getByRole('listbox', { name: 'Calls' }).getByRole('option');
    await calls.first().waitFor();
    assert.equal(await calls.first().getAttribute('aria-setsize'), '18');
    for (const model of Object.values(MODELS)) {
      for (const client of Object.keys(tokens))
        await calls
          .filter({ hasText: `${model} · ${client}` })
          .nth(2)
          .waitFor({ state: 'attached' });
    }
  });

  it('replays one on another model with a click, and shows the difference', async () => {
    const { panel, page } = window;
    Object.assign(scene.upstream, { script: () => 'The typo is gone.', requests: [] });
    await panel.getByRole('listbox', { name: 'Calls' }).getByRole('option').first().click();
    await panel.getByLabel('Model to replay on').selectOption(MODELS.claude);

    await panel.getByRole('button', { name: 'Replay', exact: true }).click();

    assert.match(await panel.locator('ins').innerText(), /^gone/);
    assert.match(await panel.locator('del').innerText(), /^fixed/);
    assert.deepEqual(
      scene.upstream.requests.map(({ path }) => path),
      [PATHS.claude],
    );
    await panel.getByRole('button', { name: 'Open in diff editor' }).click();
    await page.locator('.monaco-diff-editor .modified').getByText('gone').waitFor();
  });

  it('has ticked these steps off when the walkthrough first opens', async () => {
    await window.command('Get Started');
    for (const step of ['discover', 'client', 'call']) await window.step(step).locator('.complete').waitFor();
  });
});
