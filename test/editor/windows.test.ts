import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import OpenAI from 'openai';
import { startCli } from '../support/cli.ts';
import { eventually } from '../support/gateway.ts';
import { packageExtension } from './package.ts';
import { BUILT, freePort, type Gateway } from './profile.ts';
import { ask, withEditor } from './scene.ts';
import type { Window } from './window.ts';

const KEY = 'kept-in-secret-storage';

describe('several windows', () => {
  const scene = withEditor({
    settings: (url) => ({ providers: { work: { kind: 'openai', baseUrl: `${url}/v1` } }, defaultModel: 'work/large' }),
  });
  let owner: Window;
  let guest: Window;
  let gateway: Gateway;

  async function openGuest(folder: string) {
    guest = await scene.editor.openWindow(folder);
    await guest.statusShows('work/');
  }
  const prompts = async () =>
    (await gateway.json('GET', '/api/dashboard/calls')).calls.map(({ preview }: any) => preview);
  const closed = () =>
    eventually(() =>
      fetch(gateway.url).then(
        () => false,
        () => true,
      ),
    );

  /** The very first call that the next owner takes must already have the window's key. */
  async function served(prompt: string) {
    const call = () => gateway.request('POST', '/v1/chat/completions', ask('default', prompt)).catch(() => undefined);
    await eventually(async () => (await call())?.ok);
    assert.deepEqual(
      scene.upstream.requests.filter(({ headers }) => headers.authorization !== `Bearer ${KEY}`),
      [],
    );
  }

  /** Ends the owner in the middle of a call, which a client must see as worth retrying. */
  async function endDuringCall(end: () => Promise<void>) {
    let ending: Promise<void> | undefined;
    scene.upstream.script = () => {
      ending = end();
      return undefined;
    };
    const error = await gateway.openai.chat.completions.create(ask('default', 'In flight')).catch((thrown) => thrown);
    scene.upstream.script = () => 'Hello.';
    assert.ok(error instanceof OpenAI.APIConnectionError || error.status >= 500, String(error));
    await ending;
  }

  before(async () => {
    owner = await scene.editor.openWindow('first');
    await owner.statusShows('work/large');
    await owner.command('Add API Key');
    await owner.choose('work');
    await owner.answer('The key for work', KEY);
    await owner.notification('Connected work').waitFor();
    gateway = await scene.profile.gateway();
    await openGuest('second');
  });

  it('share one gateway, live in each status bar and panel', async () => {
    await guest.pickModel('work/small');
    await owner.statusShows('work/small');
    await guest.command('Show Audit');
    await guest.panel.getByText('Live').waitFor();

    await served('Before');

    await guest.panel.getByRole('option', { name: /Before/ }).waitFor();
  });

  it('stop and start it from either, and show the log', async () => {
    await guest.command('Stop');
    await Promise.all([owner, guest].map((window) => window.statusShows('Gateway stopped')));
    await guest.panel.getByText('The gateway is not running').waitFor();
    await closed();

    await owner.status.click();
    await Promise.all([owner, guest].map((window) => window.statusShows('work/small')));
    const events = await gateway.request('GET', '/api/dashboard/events');
    await guest.command('Restart');
    await events.text().catch(() => undefined);
    await served('Restarted');
    await guest.panel.getByRole('option', { name: /Restarted/ }).waitFor();
    await owner.command('Show Log');
    await owner.page.locator('.output-view').getByText('Stopped').waitFor();
  });

  /** After a stop either window may have started it, so the test asks. */
  async function sortRoles() {
    const place = await (await guest.tooltip()).getByText(/serves/).innerText();
    if (place.startsWith('This')) [owner, guest] = [guest, owner];
  }

  it('take over when the owner closes, also across an update', async () => {
    await sortRoles();
    await guest.close();
    await packageExtension(join(BUILT, 'update.vsix'), '99.0.0');
    await scene.editor.install(join(BUILT, 'update.vsix'));
    await openGuest('third');

    // A notification that is still open must not hold the window's host up.
    await owner.command('Show What Would Leave This Machine');
    await owner.notification(/./).waitFor();

    await endDuringCall(owner.close);

    await served('After the close');
    assert.deepEqual((await prompts()).slice(-2), ['Restarted', 'Before']);
    owner = guest;
  });

  it('take over when the owner crashes, with no history lost', async () => {
    await openGuest('fourth');
    await guest.command('Show Audit');
    const before = await prompts();

    await endDuringCall(owner.crash);

    await served('After the crash');
    assert.deepEqual(await prompts(), ['After the crash', ...before]);
    await guest.panel.getByRole('option', { name: /After the crash/ }).waitFor();
  });

  it('follow a `serve` process, lend it their keys, and take over when it is killed', async () => {
    await guest.close();
    await closed();
    const serve = startCli(scene.profile.dataDir, ['serve']);
    try {
      await serve.printed(/is listening on/);
      await openGuest('fifth');
      await (await guest.tooltip()).getByText('Another window or process serves').waitFor();
      await served('Through serve');
    } finally {
      await serve.kill();
    }
    await served('After serve');
  });

  it('send no token to a foreign program on the port, and offer another port', async () => {
    await guest.command('Stop');
    await guest.statusShows('Gateway stopped');
    const heard: unknown[] = [];
    const foreign = createServer((request, response) => response.end(`${heard.push(request.headers)}`));
    await closed();
    await once(foreign.listen(scene.profile.port, '127.0.0.1'), 'listening');
    try {
      await guest.status.click();
      await guest.statusShows('Gateway failed');
      await guest.press(`port ${scene.profile.port}: another program is using it`, 'Use Another Port');
      const port = await freePort();
      await guest.answer('connected again', String(port));
      await guest.statusShows('work/small');

      gateway = await scene.profile.gateway(port);
      await served('On another port');
      assert.deepEqual(heard, []);
    } finally {
      foreign.close();
    }
  });
});
