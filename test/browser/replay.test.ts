import assert from 'node:assert/strict';
import { sendJson } from '../support/upstream.ts';
import { scenario, shows } from './support.ts';

describe('replay', () => {
  scenario('runs from the audit with one click, and marks the words that differ', async (scene) => {
    const { page, upstream, open, ask, button, region } = scene;
    upstream.script = ({ body }) => (body.model === 'large' ? 'The sky is blue today' : 'The sky is grey today');
    await ask('What colour is the sky?');
    await open('Audit');
    await page.getByRole('listbox').getByRole('option').click();
    await button('Replay').click();

    await shows(page.getByRole('status'), '4 kept, 1 removed, 1 added');
    assert.deepEqual(await page.locator('del, ins').allInnerTexts(), ['blue', 'grey']);
    await shows(region('Replayed answer'), 'work/small', /Cost\s*\$0\.0025\s*\(?-90%/);

    await region('Replayed answer').getByRole('link', { name: 'Details' }).click();
    await shows(region('Call'), 'Replay of a call');
    await page.goBack();
    await shows(region('Replayed answer'), 'grey');

    await page.reload();
    await shows(region('Replayed answer'), 'Not run yet');
    assert.equal(upstream.requests.length, 2, 'a reload spends nothing');
  });

  scenario('sends the edited prompt, system prompt, model and temperature', async (scene) => {
    const { page, upstream, open, ask, field } = scene;
    const messages = [
      { role: 'system', content: 'Be brief.' },
      { role: 'user', content: 'Name a fruit' },
    ];
    await ask('', { messages });
    await open('Replay');
    await page.getByRole('link', { name: 'Name a fruit' }).click();
    assert.equal(await field('Prompt').inputValue(), 'Name a fruit');
    await page.locator('summary', { hasText: 'System prompt' }).click();
    await field('System prompt').fill('Be thorough.');
    await field('Model').selectOption('work/large');
    await field('Temperature').fill('0');
    await field('Prompt').fill('Name a tree');
    await page.keyboard.press('Control+Enter');

    await shows(page.getByRole('status'), 'The answers are the same.');
    const { body } = upstream.requests[1]!;
    assert.deepEqual(
      [body.model, body.temperature, ...body.messages.map(({ content }: any) => content)],
      ['large', 0, 'Be thorough.', 'Name a tree'],
    );
  });

  scenario('streams beside the original, and stopping hangs up on the vendor', async (scene) => {
    const { page, upstream, open, ask, button, region } = scene;
    await ask('Tell a story');
    upstream.script = () => ({ text: ['Once upon ', 'a time ', 'and so on'], frames: 3 });
    await open('Replay');
    await page.getByRole('link', { name: 'Tell a story' }).click();
    await button('Replay').click();
    await shows(region('Replayed answer'), 'Once upon');
    await shows(region('Original answer'), 'Hello.');
    await button('Stop').click();
    assert.equal(await upstream.requests[1]!.closed, false);
    await button('Replay').waitFor();
  });

  scenario("shows the vendor's refusal", async ({ page, upstream, open, ask, button }) => {
    await ask('Again');
    upstream.script = (_, response) => sendJson(response, 400, { error: { message: 'That model is retired.' } });
    await open('Replay');
    await page.getByRole('link', { name: 'Again' }).click();
    await button('Replay').click();
    await shows(page.getByRole('alert'), 'That model is retired.');
  });
});
