import assert from 'node:assert/strict';
import { readFile } from 'node:fs/promises';
import { parse } from 'yaml';
import { sealedEnv } from '../real/support/programs.ts';
import { eventually, everythingOnDisk } from '../support/gateway.ts';
import { sendJson } from '../support/upstream.ts';
import type { Gateway } from './profile.ts';
import { ask, withEditor } from './scene.ts';
import type { Window } from './window.ts';

const KEY = 'typed-into-the-password-box';

describe('a new user', () => {
  const scene = withEditor({ editor: ({ home }) => ({ env: sealedEnv(home) }) });
  let window: Window;
  let gateway: Gateway;
  const written = async () => parse(await readFile(scene.profile.settingsFile, 'utf8'));
  const ticked = (id: string) => window.step(id).locator('.complete').waitFor();
  async function takeStep(id: string, button: string) {
    await window.step(id).locator('.step-title').click();
    await window.step(id).getByText(button, { exact: true }).click();
  }
  async function addServer(name: string, key: string) {
    await window.command('Add API Key');
    await window.choose('OpenAI-compatible server');
    await window.answer('base URL', `${scene.upstream.url}/v1`);
    await window.answer('A short name', name);
    await window.quickInput.locator('input[type=password]').waitFor();
    await window.answer(`The key for ${name}`, key);
    await window.notification(`Connected ${name}, with 2 models`).waitFor();
  }

  before(async () => {
    window = await scene.editor.openWindow();
    await window.statusShows('Connect a model');
    gateway = await scene.profile.gateway();
  });

  it('is told by the picker what to install', async () => {
    await window.status.click();
    await window.row(/Install Claude Code, Codex or the Copilot CLI/).waitFor();
    await window.page.keyboard.press('Escape');
  });

  it('finds the CLIs from the walkthrough, and connects them past a notice', async () => {
    await window.command('Get Started');
    await takeStep('discover', 'Discover and Connect All');
    for (const cli of ['Claude Code', 'Codex', 'Copilot CLI']) await window.row(cli).waitFor();
    await window.quickInput.getByRole('button', { name: 'OK' }).click();
    await window.dialog.getByText(/anthropic\.com\/legal/).waitFor();
    assert.equal((await written()).providers, undefined);

    await window.dialog.getByRole('button', { name: 'Connect' }).click();

    await ticked('discover');
    const { providers } = await written();
    // Gemini CLI and opencode are on PATH too, and start unticked.
    assert.deepEqual(Object.keys(providers), ['claude', 'codex', 'copilot']);
    for (const name of Object.keys(providers)) await gateway.json('DELETE', `/api/dashboard/providers/${name}`);
  });

  it('types keys into a password box, and none reaches the disk', async () => {
    await addServer('work', ` ${KEY} `);
    await addServer('spare', 'another-key');

    await gateway.openai.chat.completions.create(ask('work/large'));

    assert.equal(scene.upstream.requests[0]!.headers.authorization, `Bearer ${KEY}`);
    assert.ok(!(await everythingOnDisk(scene.profile.root)).includes(KEY));
    await ticked('call');
  });

  it('puts providers in fallback order, and picks a model', async () => {
    await takeStep('order', 'Set Fallback Order');
    await window.choose('work');
    await window.choose('spare');
    await eventually(async () => (await written()).routing?.order.join() === 'work,spare');
    await takeStep('model', 'Pick Model');
    await window.choose('work/large');

    await window.statusShows('work/large');
    await Promise.all([ticked('order'), ticked('model')]);
  });

  it('sees a spinner while a call runs', async () => {
    const spinner = window.status.locator('.codicon-loading');
    scene.upstream.script = () => spinner.waitFor().then(() => 'Done.');
    await gateway.openai.chat.completions.create(ask('default'));
    await spinner.waitFor({ state: 'detached' });
  });

  it('sees when a fallback is serving', async () => {
    scene.upstream.script = ({ headers }, response) =>
      headers.authorization?.endsWith(KEY) ? sendJson(response, 503, { error: { message: 'Down.' } }) : 'Spare.';
    await gateway.openai.chat.completions.create(ask('default'));
    await window.statusShows(/spare\/\w+ \(fallback\)/);
    await (await window.tooltip()).getByText('work/large could not answer').waitFor();

    scene.upstream.script = () => 'Back.';
    await gateway.openai.chat.completions.create(ask('default'));
    await window.statusShows(/^\s*work\/large\s*$/);
  });

  it('picks a model for one client alone', async () => {
    const cline = await gateway.connect('cline');
    await ticked('client');
    await window.command('Pick Model for One Client');
    await window.choose('cline');
    await window.choose('work/small');
    await eventually(async () => (await written()).clientModels?.cline);

    for (const client of [cline, gateway]) await client.openai.chat.completions.create(ask('default'));

    assert.deepEqual(
      scene.upstream.requests.slice(-2).map(({ body }) => body.model),
      ['small', 'large'],
    );
  });

  it('sees the quota left', async () => {
    const changes = [
      { path: ['codexBridgeUrl'], value: `${scene.upstream.url}/v1` },
      { path: ['wallet', 'pools', 'openai', 'messages'], value: 4 },
    ];
    await gateway.json('PATCH', '/api/dashboard/settings', { changes });
    await window.pickModel('codex-bridge/large');

    await gateway.openai.chat.completions.create(ask('default'));

    await window.statusShows('codex-bridge/large · ~75%');
    await (await window.tooltip()).getByRole('row', { name: /75%.left.*resets.in/ }).waitFor();
    await window.status.click();
    await window.row(/codex-bridge\/large.*75% left/).waitFor();
    await window.page.keyboard.press('Escape');
  });

  it('still has the key after a reload, until it is removed', async () => {
    const sentKey = async () => {
      await gateway.openai.chat.completions.create(ask('work/large'));
      return scene.upstream.requests.at(-1)!.headers.authorization;
    };
    await window.reload();
    await window.statusShows('codex-bridge/large');
    assert.equal(await sentKey(), `Bearer ${KEY}`);

    await window.command('Remove API Key');
    await window.choose('work');

    await eventually(async () => (await sentKey()) === undefined);
  });
});
