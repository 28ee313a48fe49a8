import assert from 'node:assert/strict';
import type { Page } from 'playwright-core';
import { fillSample, PANELS, SAMPLE_SETUP, tour } from './sample.ts';
import { assertAccessible, focused, gone, NARROW, NO_PROVIDER, scenario, shows } from './support.ts';

async function assertFits(page: Page, what: string) {
  const tooWide = await page
    .locator('html, .panel, .audit-detail')
    .evaluateAll((elements) => elements.filter((each) => each.scrollWidth > each.clientWidth).length);
  assert.equal(tooWide, 0, `${what} scrolls sideways`);
}

describe('every panel', () => {
  const looks = {
    light: {},
    'dark and narrow': { colorScheme: 'dark', viewport: NARROW },
  } as const;
  for (const [look, context] of Object.entries(looks)) {
    scenario(
      `passes axe-core and fits the window when full, ${look}`,
      async (scene) => {
        await fillSample(scene);
        await scene.open();
        await tour(scene, async (place) => {
          await assertAccessible(scene.page, place);
          await assertFits(scene.page, place);
        });
      },
      { ...SAMPLE_SETUP, context },
    );
  }

  scenario(
    'is reached by keyboard, and passes axe-core when empty',
    async ({ page, open }) => {
      await open();
      for (const panel of PANELS.slice(1)) {
        await page.keyboard.press('Tab');
        await page.keyboard.press('Enter');
        await shows(page.getByRole('heading', { level: 1 }), panel);
        await gone(page.getByRole('progressbar').first());
        await assertAccessible(page, panel);
      }
      await page.goBack();
      await shows(page.getByRole('heading', { level: 1 }), 'Memory');
    },
    NO_PROVIDER,
  );

  scenario('returns the focus from a dialog to its button', async ({ page, open, button, field }) => {
    await open('Wallet');
    await button('Set a budget').press('Enter');
    await focused(field('For'));
    await assertAccessible(page, 'a dialog');
    await page.keyboard.press('Escape');
    await focused(button('Set a budget'));
  });

  scenario(
    'shows markup in prompts, answers, names and facts as text, and loads no image',
    async (scene) => {
      const { page, gateway, upstream, open, ask } = scene;
      const image = `${upstream.url}/pixel.png`;
      const markup = `<img src="${image}" onerror="alert(1)"><script>alert(2)</script>![x](${image}) [y](javascript:alert(3))`;
      upstream.script = ({ body }) => ({ text: `${markup} ${body.model}`, reasoning: markup });
      await gateway.json('POST', '/v1/memory', { subject: '<b>a</b>', relation: '<b>b</b>', value: '<img src=x>' });
      const content = [
        { type: 'text', text: markup },
        { type: 'image_url', image_url: { url: image } },
      ];
      await ask('', { messages: [{ role: 'user', content }] });

      await open();
      await tour(scene, async (place) => {
        assert.equal(await page.locator('#app :is(img, script, b, a[href^="javascript"])').count(), 0, place);
        if (['Audit', 'Replay', 'Races', 'API'].includes(place)) await shows(page, markup);
        if (['Overview', 'Races'].includes(place)) await shows(page, 'work/<b>bold</b>');
        if (place === 'Memory') await shows(page, '<img src=x>');
      });
    },
    {
      settings: ({ url }) => ({
        providers: { work: { kind: 'openai', baseUrl: `${url}/v1`, models: ['<b>bold</b>', 'plain'] } },
        defaultModel: 'work/<b>bold</b>',
      }),
    },
  );

  scenario('would load no image and run no script even if markup got in', async ({ page, upstream, open, faults }) => {
    await open();
    const refused = await page.evaluate(
      (url) =>
        new Promise((resolve) => {
          const directives: string[] = [];
          addEventListener('securitypolicyviolation', ({ effectiveDirective }) => {
            if (directives.push(effectiveDirective) === 2) resolve(directives.sort());
          });
          document.body.insertAdjacentHTML('beforeend', `<img src="${url}/pixel.png" onerror="alert(1)">`);
        }),
      upstream.url,
    );
    assert.deepEqual(refused, ['img-src', 'script-src-attr']);
    assert.ok(faults.splice(0).length, 'the watch that every test relies on sees it');
  });

  scenario('unfolds a huge conversation in steps', async ({ page, open, ask, button, region }) => {
    const old = Array.from({ length: 200 }, (_, n) => ({ role: n % 2 ? 'assistant' : 'user', content: `Turn ${n}.` }));
    await ask('', { messages: [...old, { role: 'user', content: 'word '.repeat(400_000) }] });
    await open('Audit');
    await page.getByRole('listbox').getByRole('option').click();
    await button('198 earlier messages').click();
    await shows(region('Conversation'), 'Turn 148.');
    await button('1,998,000 more characters').click();
    await button('1,968,000 more characters').waitFor();
  });
});
