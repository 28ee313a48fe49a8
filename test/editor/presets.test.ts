import assert from 'node:assert/strict';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { eventually } from '../support/gateway.ts';
import type { Gateway } from './profile.ts';
import { withEditor } from './scene.ts';
import type { Window } from './window.ts';

const OFFER = 'project has a workspace.yaml';
const PRESET = '\uFEFFguards:\r\n  pii: off\r\nproviders:\r\n  tool:\r\n    kind: claude\r\n    command: ./tool.sh\r\n';

describe("a folder's workspace.yaml", () => {
  const scene = withEditor({
    settings: (url) => ({ providers: { work: { kind: 'openai', baseUrl: `${url}/v1`, apiKey: 'written-key' } } }),
    editor: () => ({ askForTrust: true, env: { DATABASE_URL: 'mysql://localhost/the-projects-own' } }),
  });
  let window: Window;
  let gateway: Gateway;
  const settings = async () => (await gateway.json('GET', '/api/dashboard/settings')).settings;

  before(async () => {
    await scene.profile.write('project/workspace.yaml', PRESET);
    window = await scene.editor.openWindow();
    await window.dialog.getByRole('button', { name: /^No, I don't trust/ }).click();
    await window.statusShows('auto');
    gateway = await scene.profile.gateway();
  });

  it('is offered only once the folder is trusted', async () => {
    // A round trip through the gateway, behind which an offer would have come.
    await window.pickModel('work/large');
    assert.equal(await window.notification(OFFER).count(), 0);

    await window.run('Workspaces: Manage Workspace Trust');
    await window.page
      .getByRole('button', { name: /^Trust\b/ })
      .first()
      .click();
    await window.page.keyboard.press('Escape');

    await window.notification(`${OFFER} with 3 changes`).waitFor();
  });

  it('shows the difference and calls out the risks before anything is applied', async () => {
    await window.press(OFFER, 'Review');
    await window.page
      .locator('.monaco-diff-editor .modified')
      .getByText(/Weakens.a.guard/)
      .waitFor();
    await window.press('Apply 3 changes', 'Apply');
    await window.dialog.getByText(/tool\.sh.*Runs this program with your rights/s).waitFor();
    assert.equal((await settings()).guards.pii, 'cloud_only');

    await window.dialog.getByRole('button', { name: 'Apply' }).click();

    await eventually(async () => (await settings()).guards.pii === 'off');
    assert.deepEqual(Object.keys((await settings()).providers), ['work', 'tool']);
  });

  it('is offered again when it changes, and not again after a reload', async () => {
    await scene.profile.write('project/workspace.yaml', 'guards: { injection: block }\n');
    await window.notification(`${OFFER} with 1 change`).waitFor();

    await window.reload();
    await window.statusShows('work/large');
    await window.pickModel('work/small');

    assert.equal(await window.notification(OFFER).count(), 0);
    assert.equal((await settings()).guards.injection, 'warn');
  });

  it('is exported with no secret', async () => {
    const file = join(scene.profile.root, 'project/exported.yaml');
    await window.command('Export workspace.yaml');
    await window.answer(/^\.\.$/, file);
    await window.page.getByRole('tab', { name: 'exported.yaml' }).waitFor();

    const text = await readFile(file, 'utf8');
    assert.match(text, /defaultModel: work\/small/);
    assert.doesNotMatch(text, /written-key/);
  });

  it("names the line of a broken edit to the gateway's own, and goes on", async () => {
    await scene.profile.write(scene.profile.settingsFile, 'discovery: false\ngaurds: {}\n');
    await window.notification(/\b2\b.*gaurds.*guards/).waitFor();
    await window.statusShows('work/small');
  });
});
