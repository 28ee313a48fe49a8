import assert from 'node:assert/strict';
import { eventually } from '../support/gateway.ts';
import { scenario, shows } from './support.ts';
import { openAsWebview } from './webview.ts';

describe('in a webview', () => {
  scenario('is live, and leaves diffs, files and the token to the editor', async (scene) => {
    const { page, gateway, upstream, ask, visit, button, confirm } = scene;
    upstream.script = ({ body }) => `Grüße from ${body.model}`;
    const { heard, post } = await openAsWebview(page, gateway);
    const next = () => eventually<any>(() => heard.shift());

    await button('Connect a client').click();
    assert.deepEqual(await next(), { type: 'command', command: 'connectClient' });
    const callId = await ask('Hello');
    await shows(page, 'By model');

    await post({ type: 'show', panel: 'replay', callId });
    await button('Replay').click();
    await button('Open in diff editor').click();
    const texts = { original: 'Grüße from large', replay: 'Grüße from small' };
    assert.deepEqual(await next(), { type: 'diff', title: 'work/large ↔ work/small', ...texts });

    await visit('Audit');
    await button('Export').click();
    await confirm('Export');
    assert.equal((await next()).path, '/api/dashboard/export?format=jsonl');

    await visit('API');
    await button('Copy the example').click();
    assert.match((await next()).text, /Bearer \$GATEWAY_TOKEN/);
  });

  scenario('offers to start a stopped gateway, and keeps what was typed', async (scene) => {
    const { page, gateway, visit, button, field } = scene;
    const { heard, post } = await openAsWebview(page, gateway);
    await visit('Races');
    await field('Prompt').fill('Half a thought');
    await post({ type: 'gateway', problem: 'Another program is using the port.' });
    await shows(page, 'The gateway is not running', 'Another program is using the port.');
    await button('Start the gateway').click();
    assert.deepEqual(await eventually(() => heard.shift()), { type: 'command', command: 'start' });
    await post({ type: 'gateway', url: gateway.url });
    await field('Prompt').waitFor();
    assert.equal(await field('Prompt').inputValue(), 'Half a thought');
  });
});
