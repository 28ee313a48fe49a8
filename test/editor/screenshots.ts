/**
 * `npm run screenshots`: the installed extension in a real editor, over the real CLIs with made-up logins and a
 * scripted vendor. The README's pictures go to media/screenshots, and every theme and width to .cache.
 */
import { cp } from 'node:fs/promises';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { SIGNED_IN, signIn } from '../real/support/logins.ts';
import { sealedEnv } from '../real/support/programs.ts';
import { startUpstream } from '../support/upstream.ts';
import { startEditor } from './code-server.ts';
import { packageExtension } from './package.ts';
import { BUILT, createProfile } from './profile.ts';
import { ask } from './scene.ts';

/** By the class that the workbench has in that theme. */
const THEMES = { 'vs-dark': 'Dark Modern', vs: 'Light Modern', 'hc-black': 'Dark High Contrast' };
const WIDTHS = { wide: 1340, narrow: 760 };
const QUESTION = 'The invoice mail to klaus.mueller@acme.de never arrives. Why?';
const CALLS = [
  ['continue', 'codex/gpt-6-sol', 'Add pagination to the orders endpoint'],
  ['cline', 'copilot/gpt-5-mini', 'Summarise the changes since the last release'],
  ['cline', 'default', 'Why does the login test fail only in CI?'],
  ['cline', 'default', QUESTION],
] as const;

const upstream = await startUpstream(({ path }) => ({
  text: path.endsWith('/messages')
    ? 'The mail to <EMAIL_001> fails because the template reads invoice.total before it is set. Compute the total first, then render.'
    : 'The mail to <EMAIL_001> fails because invoice.total is undefined. Compute the total first, and add a test for it.',
  usage: { input: 18_400, output: path.endsWith('/messages') ? 420 : 260 },
  headers: {
    'anthropic-ratelimit-unified-status': 'allowed',
    'anthropic-ratelimit-unified-5h-utilization': '0.38',
    'anthropic-ratelimit-unified-5h-reset': String(Math.round(Date.now() / 1000) + 8000),
  },
}));
const profile = await createProfile();
await packageExtension();
await signIn(profile.home, upstream.url);
const providers = SIGNED_IN.providers(upstream.url, profile.home);
await profile.write(profile.settingsFile, stringify({ discovery: false, providers, defaultModel: 'claude/sonnet' }));
const editor = await startEditor(profile, { env: sealedEnv(profile.home) });

try {
  const window = await editor.openWindow('shop');
  const { page, panel } = window;
  await window.statusShows('claude/sonnet');
  const gateway = await profile.gateway(4788);
  const clients = { cline: await gateway.connect('cline'), continue: await gateway.connect('continue') };
  for (const [client, model, prompt] of CALLS) await clients[client].openai.chat.completions.create(ask(model, prompt));
  await page.locator('.activitybar').getByRole('tab', { name: 'LLM Gateway' }).click();

  const views: Record<string, () => Promise<unknown>> = {
    async wallet() {
      await window.command('Show Wallet');
      await panel.getByRole('heading', { name: 'Wallet' }).waitFor();
      await window.tooltip();
    },
    async picker() {
      await window.status.click();
      await window.row('claude/sonnet').waitFor();
    },
    async audit() {
      await page.keyboard.press('Escape');
      await page
        .locator('.sidebar')
        .getByRole('treeitem', { name: /invoice mail/ })
        .last()
        .click();
      await panel.getByRole('region', { name: 'Conversation' }).waitFor();
    },
    async replay() {
      await panel.getByLabel('Model to replay on').selectOption('codex/gpt-6-sol');
      await panel.getByRole('button', { name: 'Replay', exact: true }).click();
      await panel.locator('ins').first().waitFor();
    },
    async walkthrough() {
      await window.command('Get Started');
      await window.step('discover').locator('.complete').waitFor();
    },
  };
  for (const [look, theme] of Object.entries(THEMES)) {
    await window.run('Preferences: Color Theme');
    await window.choose(theme);
    await page.locator(`.monaco-workbench.${look}`).waitFor();
    for (const [size, width] of Object.entries(WIDTHS)) {
      await page.setViewportSize({ width, height: 720 });
      for (const [name, open] of Object.entries(views)) {
        await open();
        const path = join(BUILT, 'screenshots', `${look}-${size}-${name}.png`);
        await page.screenshot({ path });
        if (look === 'vs-dark' && size === 'wide' && name !== 'walkthrough')
          await cp(path, `media/screenshots/${name}.png`);
      }
    }
  }
} catch (error) {
  await editor.context.pages()[0]?.screenshot({ path: join(BUILT, 'failures/screenshots.png') });
  throw error;
} finally {
  await editor.close();
  await upstream.close();
  await profile.remove();
}
