import assert from 'node:assert/strict';
import { clientsOf } from '../support/gateway.ts';
import { assertAccessible, type Scene, scenario, shows } from './support.ts';

async function signIn({ page, field }: Scene, username: string, password: string) {
  await field('With a password').check();
  await field('User name').fill(username);
  await field('Password').fill(password);
  await page.keyboard.press('Enter');
}

describe('signing in', () => {
  scenario('takes the token out of the link, keeps it over a reload, and forgets it on signing out', async (scene) => {
    const { page, gateway, open, button } = scene;
    await open('Wallet');
    assert.equal(page.url(), `${gateway.url}/#wallet`);
    await page.reload();
    await shows(page.getByRole('heading', { level: 1 }), 'Wallet');
    assert.deepEqual(await page.context().cookies(), []);
    await button('Sign out owner').click();
    await shows(page, 'Sign in to LLM Gateway');
    assert.equal(await page.evaluate('sessionStorage.length'), 0);
  });

  scenario("refuses a wrong token and a client's, and takes the owner's as pasted", async (scene) => {
    const { page, gateway, field } = scene;
    async function enter(token: string) {
      await field('Token').fill(token);
      await page.keyboard.press('Enter');
    }
    await page.goto(gateway.url);
    await enter('nonsense');
    await shows(page.getByRole('alert'), 'wrong or has expired');
    await assertAccessible(page, 'the login page');
    await enter((await gateway.connect('cline')).token);
    await shows(page.getByRole('alert'), "a client's token");
    await signIn(scene, 'anna', 'some password');
    await shows(page.getByRole('alert'), 'no users');
    await field('With a token').check();
    await enter(` ${gateway.token} `);
    await shows(page.getByRole('heading', { level: 1 }), 'Overview');
  });

  scenario('shows a member their own calls and panels, until they are removed', async (scene) => {
    const { page, gateway, ask, visit } = scene;
    await gateway.json('POST', '/api/dashboard/users', { username: 'anna', password: 'correct horse' });
    await ask("The owner's question");
    await page.goto(gateway.url);
    await signIn(scene, 'anna', 'wrong horse');
    await shows(page.getByRole('alert'), 'Wrong user name or password');
    await signIn(scene, 'anna', 'correct horse');
    await shows(page, 'No calls yet');
    const refused: string[] = [];
    page.on('response', (response) => response.status() === 403 && refused.push(response.url()));

    const tabs = await page.getByRole('navigation').getByRole('link').allTextContents();
    assert.deepEqual(tabs, ['Overview', 'Audit', 'Replay', 'Races', 'Memory', 'API']);
    for (const tab of tabs) await visit(tab);
    await visit('Audit');
    const token = await page.evaluate<string>('Object.values(sessionStorage)[0]');
    await ask('Mail bob@acme.de', {}, clientsOf(gateway.url, token));
    await page.getByRole('listbox').getByRole('option').click();
    await shows(page, '1 value stayed', /1 call(?!s)/);
    assert.doesNotMatch(await page.content(), /owner's question/);
    assert.deepEqual(refused, []);

    await gateway.json('DELETE', '/api/dashboard/users/anna');
    await gateway.json('DELETE', '/api/dashboard/calls?user=anna');
    await shows(page, 'Sign in to LLM Gateway', 'wrong or has expired');
  });
});
