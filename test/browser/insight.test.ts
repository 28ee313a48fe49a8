import assert from 'node:assert/strict';
import { startGateway } from '../../src/host/gateway.ts';
import { call, DAY, NOW } from '../store/support.ts';
import { eventually } from '../support/gateway.ts';
import { gone, type Scene, scenario, shows, workProvider } from './support.ts';

const append = ({ gateway }: Scene, records: ReturnType<typeof call>[]) =>
  Promise.all(records.map((record) => gateway.services.storage.calls.append(record)));

describe('the overview', () => {
  scenario('adds calls up live, by period, model and caller', async (scene) => {
    const { page, gateway, upstream, open, ask, field, region } = scene;
    const tile = (name: string) => page.getByRole('term').filter({ hasText: name }).locator('+ dd');
    upstream.script = () => ({ text: 'Done.', usage: { input: 1000, output: 500 } });
    await open();
    await shows(page, 'No calls yet');
    await append(scene, [call('old', { time: NOW - 20 * DAY, cost: 5, model: 'work/small', caller: 'zed' })]);
    await ask('Today', {}, await gateway.connect('cline'));

    await shows(tile('Spent'), /^\$7\.00$/);
    await page.getByRole('radio', { name: 'Spent' }).check();
    await shows(region('By model'), /work\/small\s*\$5\.00\s*work\/large\s*\$2\.00/);
    await shows(region('By caller'), /zed\s*\$5\.00\s*cline\s*\$2\.00/);
    await page.getByRole('img', { name: /Spent by day.*\$5\.00.*\$2\.00/ }).waitFor();
    await field('7 days').check();
    await shows(tile('Spent'), /^\$2\.00$/);
    await shows(tile('Tokens'), /^1\.5K$/);
  });

  scenario('levels the buddy up with savings, and keeps it hidden once asked', async (scene) => {
    const { page, open, button, region } = scene;
    const saved = { cache: 0, compression: 0, subscription: 4, local: 0, tokens: 0 };
    await append(
      scene,
      [2, 1, 0].map((days) => call(`d${days}`, { time: Date.now() - days * DAY, saved })),
    );
    await open();
    await shows(region('Buddy'), 'Level 3', '3-day streak', '$38.00 to the next level');
    await button('Hide the buddy').click();
    await page.reload();
    await button('Show the buddy').waitFor();
    await gone(page.getByText('Level 3'));
  });

  scenario('says when the gateway is gone, and is live again when it returns', async (scene) => {
    const { page, gateway, open, ask } = scene;
    await open();
    await shows(page.getByRole('banner'), 'Live');
    await gateway.close();
    await shows(page.getByRole('banner'), 'Reconnecting');
    const port = Number(new URL(gateway.url).port);
    Object.assign(gateway, await startGateway({ dataDir: gateway.dataDir, port, env: {}, log() {} }, () => {}));
    await eventually(() => ask('Back').catch(() => false));
    await shows(page, 'By model');
  });
});

describe('races', () => {
  scenario('runs one, takes a vote, and ranks the models', async ({ page, upstream, open, button, field, region }) => {
    upstream.script = ({ body }) => `I am ${body.model}.`;
    await open('Races');
    await shows(page, 'No races yet');
    await field('Prompt').fill('Who are you?');
    await button('Start the race').click();
    await shows(region('work/large'), 'I am large.');
    await shows(region('work/small'), 'I am small.');
    await button('Vote for work/small').click();
    await page.getByRole('button', { name: 'Vote for work/small', pressed: true }).waitFor();
    await shows(page.getByRole('row').nth(1).getByRole('cell').first(), 'work/small');
    await shows(page.getByRole('row').nth(1).getByRole('cell').nth(1), /^1$/);
  });

  scenario('cancels the slower model when the first answer wins', async ({ upstream, open, button, field, region }) => {
    upstream.script = async ({ body }) =>
      body.model === 'small'
        ? (eventually(() => upstream.requests.length === 2 && 'Quick.') as Promise<string>)
        : undefined;
    await open('Races');
    await field('Prompt').fill('Go');
    await field('First answer wins').check();
    await button('Start the race').click();
    await shows(region('work/small'), 'First', 'Quick.');
    await shows(region('work/large'), 'Cancelled');
  });
});

describe('routing', () => {
  scenario('plots what was learned', async (scene) => {
    const { page, open, button } = scene;
    await open('Routing');
    await shows(page, 'Nothing learned yet');
    const failed = { model: 'work/small', status: 'error', errorKind: 'upstream' } as const;
    await append(
      scene,
      Array.from({ length: 60 }, (_, n) => call(`c${n}`, n % 2 ? failed : {})),
    );
    await button('Learn now').click();
    await page.getByRole('img', { name: /Success against cost.*work\/large/ }).waitFor();
    await shows(page.getByRole('row').nth(1), /work\/large.*Chosen.*9\d%.*30$/);
    await shows(page.getByRole('row').nth(2), /work\/small.*30$/);
  });

  scenario(
    'shows exactly what a peer is sent',
    async (scene) => {
      const { page, upstream, open, button, region } = scene;
      upstream.script = (_, response) => void response.end('{}');
      await append(
        scene,
        Array.from({ length: 25 }, (_, n) => call(`c${n}`, { model: 'work/gpt-4o' })),
      );
      await open('Routing');
      await button('Learn now').click();
      await page.getByText('Exactly what is sent').click();
      await shows(region('Federation'), '"calls": 25');
      await button('Send now').click();
      const sent = await eventually(() => upstream.requests.findLast(({ body }) => body.totals.length)?.body);
      const shown = JSON.parse(await region('Federation').locator('.code').innerText());
      assert.deepEqual({ ...shown, time: 0 }, { ...sent, time: 0 });
    },
    {
      settings: (upstream) => ({
        providers: { work: { ...workProvider(upstream), models: ['gpt-4o', 'large'] } },
        federation: { enabled: true, peers: [upstream.url], secret: 'a secret of the whole team' },
      }),
    },
  );
});

describe('memory', () => {
  scenario("adds, edits, searches and forgets facts, and keeps each caller's apart", async (scene) => {
    const { page, gateway, open, button, field, confirm } = scene;
    const [table, graph] = [page.getByRole('table', { name: 'Facts' }), page.locator('.graph')];
    await open('Memory');
    await shows(page, 'Nothing is remembered for owner');
    await button('Add a fact').click();
    for (const text of ['The project', 'is tested with', 'mocha']) {
      await page.keyboard.type(text);
      await page.keyboard.press(text === 'mocha' ? 'Enter' : 'Tab');
    }
    await shows(graph, 'The project', 'is tested with', 'mocha');

    await button('Edit The project is tested with mocha').click();
    await field('Relation').fill('is checked by');
    await confirm('Save');
    await shows(table, 'is checked by');
    await gone(table.getByText('is tested with'));

    const cline = await gateway.connect('cline');
    await cline.json('POST', '/v1/memory', { subject: 'The user', relation: 'prefers', value: 'tabs' });
    await field('Caller').selectOption('cline');
    await shows(table, 'tabs');
    await gone(table.getByText('mocha'));
    await field('Search facts').fill('spaces');
    await shows(page, 'No fact matches');
    await field('Search facts').clear();
    await button('Forget The user prefers tabs').click();
    await confirm('Forget');
    await shows(page, 'Nothing is remembered for cline');
    assert.deepEqual((await cline.json('GET', '/v1/memory')).facts, []);
  });

  scenario('turns memory on for a client, whose model then gets its facts', async (scene) => {
    const { page, gateway, upstream, open, ask, button, field } = scene;
    const cline = await gateway.connect('cline');
    await cline.json('POST', '/v1/memory', { subject: 'The project', relation: 'is tested with', value: 'mocha' });
    const told = (prompt: string) => ask(prompt, {}, cline).then(() => upstream.requests.at(-1)!.raw.includes('mocha'));
    await open('Memory');
    await field('Caller').selectOption('cline');
    await shows(page, 'Memory is off for cline');
    assert.equal(await told('How is the project tested?'), false);
    await button('Turn on').click();
    await shows(page, 'Memory is on for cline');
    assert.equal(await told('What is the project tested with?'), true);
    await button('Turn off').click();
    await shows(page, 'Memory is off for cline');
  });

  scenario('keeps what was typed when the gateway refuses a fact', async ({ page, open, button, field, confirm }) => {
    await open('Memory');
    await button('Add a fact').click();
    await field('Subject').fill('The user');
    await field('Relation').fill('is reached at');
    await field('Value').fill('klaus.mueller@acme.de');
    await confirm('Save');
    await page.getByRole('dialog').getByRole('alert').waitFor();
    await field('Value').fill('the front desk');
    await confirm('Save');
    await shows(page.getByRole('table'), /The user\s*is reached at\s*the front desk/);
  });
});
