import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { clientsOf, eventually } from '../support/gateway.ts';
import { clipboard, gone, NO_PROVIDER, type Scene, scenario, shows } from './support.ts';

const run = promisify(execFile);

async function say({ field, page }: Scene, text: string) {
  await field('Message').fill(text);
  await page.keyboard.press('Control+Enter');
}

describe('the API panel', () => {
  scenario('copies examples that run as they are, and never shows the token', async (scene) => {
    const { page, gateway, upstream, open, button, field } = scene;
    upstream.script = ({ body }) => `Hello from ${body.model}.`;
    await open('API');
    await field('Model in the example').selectOption('work/small');
    async function copy(title: string, mark: string) {
      await page.getByRole('radio', { name: title }).check();
      await button('Copy the example').click();
      await eventually(async () => (await clipboard(page)).includes(mark));
      assert.ok(!(await page.content()).includes(gateway.token));
      return clipboard(page);
    }
    const node = (source: string) => run(process.execPath, ['--input-type=module', '-e', source], { env: {} });

    const curl = await run('sh', ['-c', await copy('curl', 'curl')], { env: { PATH: process.env.PATH } });
    assert.equal(JSON.parse(curl.stdout).choices[0].message.content, 'Hello from small.');
    assert.equal((await node(await copy('OpenAI SDK', 'new OpenAI'))).stdout, 'Hello from small.\n');
    assert.equal((await node(await copy('Anthropic SDK', 'new Anthropic'))).stdout, 'Hello from small.\n');
  });

  scenario('makes a client token, never replaces one by accident, and revokes it', async (scene) => {
    const { page, gateway, open, button, field, confirm, region } = scene;
    async function make(name: string) {
      await button('Make a token').click();
      await field('Name of the client').fill(name);
      await confirm('Make token');
    }
    await open('API');
    await make('script');
    await button('Copy the token').click();
    await shows(page, 'Copied.');
    const client = clientsOf(gateway.url, await clipboard(page));
    const status = async () => (await client.request('GET', '/v1/models')).status;

    await make(' Script ');
    await shows(page.getByRole('dialog'), 'script has a token');
    await confirm('Cancel');
    assert.equal(await status(), 200);
    await button('Revoke script').click();
    await confirm('Revoke');
    await gone(region('Client tokens').getByRole('table'));
    assert.equal(await status(), 401);
  });

  scenario('chats with the provider and model that were picked', async (scene) => {
    const { page, upstream, open, field } = scene;
    upstream.script = ({ body }) => `${body.model} has read ${body.messages.length}.`;
    await open('API');
    await field('Provider').selectOption('work');
    await field('Model').selectOption('small');
    await field('Offer tools').uncheck();
    await say(scene, 'One');
    await shows(page.getByRole('log'), 'small has read 1.');
    await say(scene, 'Two');
    await shows(page.getByRole('log'), 'small has read 3.');
    assert.equal(upstream.requests[1]!.body.tools, undefined);
  });

  scenario(
    'answers through echo while no provider is connected',
    async (scene) => {
      await scene.open();
      await scene.button('Try the playground').click();
      await say(scene, 'Ping');
      await shows(scene.page.getByRole('log'), /Answer\s*Ping/);
    },
    NO_PROVIDER,
  );

  scenario('runs a requested tool over MCP and returns its result', async (scene) => {
    const { page, upstream, open } = scene;
    const toolCalls = [
      { name: 'gateway_complete', input: { model: 'echo', input: 'Marco Polo' } },
      { name: 'no_such_tool', input: {} },
    ];
    upstream.script = ({ body }) => (body.messages.length === 1 ? { toolCalls } : 'All done.');
    await open('API');
    await say(scene, 'Use a tool');
    await shows(page.getByRole('log'), 'Calls gateway_complete', 'All done.');
    const results = upstream.requests[1]!.body.messages.filter(({ role }: any) => role === 'tool');
    assert.match(results[0].content, /Marco Polo/);
    assert.match(results[1].content, /no_such_tool was not offered/);
  });

  scenario('stops a model that never ends after 10 rounds, and can go on', async (scene) => {
    const { page, upstream, open } = scene;
    upstream.script = () => ({ toolCalls: [{ name: 'gateway_wallet', input: {} }] });
    await open('API');
    await say(scene, 'Loop');
    await shows(page, 'Stopped after 10 rounds');
    assert.equal(upstream.requests.length, 10);
    upstream.script = () => 'Enough.';
    await say(scene, 'Finish');
    await shows(page.getByRole('log'), 'Enough.');
  });
});
