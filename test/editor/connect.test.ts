import assert from 'node:assert/strict';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { SAMPLES } from '../connect/samples.ts';
import { clientsOf, eventually } from '../support/gateway.ts';
import { ask, withEditor } from './scene.ts';

describe('connecting a client in the editor', () => {
  const scene = withEditor({ settings: () => ({ defaultModel: 'echo' }) });

  it('shows the change, copies a key that works, and undoes both', async () => {
    const { file, text } = SAMPLES.cline;
    const path = await scene.profile.write(join(scene.profile.home, file), text);
    const window = await scene.editor.openWindow();
    await window.status.waitFor();
    const preview = window.page.locator('.monaco-diff-editor .modified').getByText(/a.new.token/);
    await window.command('Get Started');
    // The walkthrough takes the focus as it opens, which would close a list.
    await window.step('client').waitFor();
    async function review(answer: () => Promise<unknown>) {
      await window.command('Connect a Client');
      await window.choose('Cline');
      await preview.waitFor();
      await answer();
      await preview.waitFor({ state: 'detached' });
    }

    await review(() => window.press('Connect Cline?', 'Cancel'));
    await window.step('client').waitFor();
    const gateway = await scene.profile.gateway();
    const tokenNames = async () =>
      (await gateway.json('GET', '/api/dashboard/clients')).clients.map(({ name }: any) => name);
    assert.equal(await readFile(path, 'utf8'), text);
    assert.ok(!(await tokenNames()).includes('cline'));

    await review(async () => {
      await window.run('Notifications: Clear All Notifications');
      await window.page.getByRole('button', { name: 'Apply This Change' }).click();
    });
    await window.row('API key').waitFor();
    await window.page.keyboard.press('Escape');
    await window.press('Connected Cline', 'Show the Values');
    await window.row('API key').hover();
    await window.row('API key').locator('.codicon-copy').click();
    const token = await eventually(() => window.page.evaluate<string>('navigator.clipboard.readText()'));
    await window.page.keyboard.press('Escape');
    const cline = clientsOf(gateway.url, token);
    assert.equal(JSON.parse(await readFile(path, 'utf8')).providers['llm-gateway'].settings.apiKey, token);
    assert.equal((await cline.openai.chat.completions.create(ask('default'))).choices[0]!.message.content, 'Hello');

    await window.command('Disconnect a Client');
    await window.choose('Cline');
    await window.press('Disconnect Cline?', 'Disconnect');

    await eventually(async () => !(await tokenNames()).includes('cline'));
    assert.equal(await readFile(path, 'utf8'), text);
  });
});
