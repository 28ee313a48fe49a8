import assert from 'node:assert/strict';
import { rm } from 'node:fs/promises';
import axe from 'axe-core';
import type { BrowserContextOptions, Locator, Page } from 'playwright-core';
import { scratchDir, startTestGateway, type TestGateway } from '../support/gateway.ts';
import { startUpstream, type Upstream } from '../support/upstream.ts';
import { browser } from './browser.ts';

export const WIDE = { width: 1280, height: 800 };
export const NARROW = { width: 380, height: 700 };
const PATIENCE_MS = 30_000;

export interface Setup {
  settings?: (upstream: Upstream) => object;
  env?: Record<string, string>;
  context?: BrowserContextOptions;
}

export const NO_PROVIDER: Setup = { settings: () => ({ providers: {}, defaultModel: 'auto' }) };

export const workProvider = ({ url }: Upstream) => ({
  kind: 'openai',
  baseUrl: `${url}/v1`,
  apiKey: 'fake',
  overrides: { large: { price: { input: 1000, output: 2000 } }, small: { price: { input: 100, output: 200 } } },
});

/** A gateway with the provider `work`, its scripted vendor, and a tab. */
export async function startScene({ settings, env, context: options }: Setup = {}) {
  const upstream = await startUpstream();
  const dataDir = await scratchDir();
  const gateway = await startTestGateway(
    { providers: { work: workProvider(upstream) }, defaultModel: 'work/large', ...settings?.(upstream) },
    // Discovery looks only at the scratch folder and at the scripted vendor, which passes for LM Studio.
    {
      dataDir,
      env: {
        HOME: dataDir,
        PATH: dataDir,
        OLLAMA_URL: upstream.url,
        LMSTUDIO_URL: upstream.url,
        ...env,
      },
    },
  );
  const context = await browser.newContext({
    viewport: WIDE,
    locale: 'en-US',
    timezoneId: 'UTC',
    permissions: ['clipboard-read', 'clipboard-write'],
    ...options,
  });
  context.setDefaultTimeout(PATIENCE_MS);
  const page = await context.newPage();
  const faults = watchForFaults(page, gateway.url);

  const scene = {
    upstream,
    gateway,
    page,
    faults,
    /** Follows the link that `serve` prints, then a tab of the dashboard. */
    async open(panel = 'Overview') {
      await page.goto(`${gateway.url}/#token=${gateway.token}`);
      await scene.visit(panel);
    },
    async visit(panel: string) {
      await page.getByRole('navigation').getByRole('link', { name: panel }).click();
      await page.getByRole('heading', { level: 1, name: panel }).waitFor();
    },
    /** Makes a call and gives its id. */
    async ask(content: string, fields: object = {}, client: Pick<TestGateway, 'request'> = gateway) {
      const body = { model: 'default', messages: [{ role: 'user', content }], ...fields };
      const response = await client.request('POST', '/v1/chat/completions', body);
      await response.text();
      return response.headers.get('x-gateway-call-id')!;
    },
    button: (name: string | RegExp) => page.getByRole('button', { name, exact: true }),
    field: (name: string) => page.getByLabel(name, { exact: true }),
    region: (name: string) => page.getByRole('region', { name, exact: true }),
    /** Agrees to the open dialog. */
    confirm: (name: string) => page.getByRole('dialog').getByRole('button', { name, exact: true }).click(),
    async close() {
      await context.close();
      await Promise.all([gateway.close(), upstream.close()]);
      await rm(dataDir, { recursive: true });
    },
  };
  return scene;
}

export type Scene = Awaited<ReturnType<typeof startScene>>;

/** A test with a scene of its own. It also fails on whatever `watchForFaults` saw. */
export function scenario(title: string, run: (scene: Scene) => Promise<unknown>, setup?: Setup) {
  it(title, async () => {
    const scene = await startScene(setup);
    try {
      await run(scene);
      assert.deepEqual(scene.faults, []);
    } finally {
      await scene.close();
    }
  });
}

/** Uncaught errors, breaches of the content security policy, pop-ups, and requests to anything but the gateway. */
function watchForFaults(page: Page, origin: string) {
  const faults: string[] = [];
  page.on('pageerror', (error) => faults.push(`error: ${error.stack}`));
  page.on('console', (line) => /Content Security Policy/i.test(line.text()) && faults.push(`policy: ${line.text()}`));
  page.on('request', (request) => new URL(request.url()).origin !== origin && faults.push(`request: ${request.url()}`));
  page.on('dialog', (dialog) => {
    faults.push(`pop-up: ${dialog.message()}`);
    return dialog.dismiss();
  });
  return faults;
}

/** Waits until the element is visible and its text holds each of the pieces. */
export async function shows(place: Locator | Page, ...pieces: (string | RegExp)[]) {
  const element = 'goto' in place ? place.locator('main') : place;
  for (const piece of pieces) {
    await element
      .filter({ hasText: piece })
      .first()
      .waitFor()
      .catch(async () => assert.fail(`No ${piece} in: ${await element.allInnerTexts()}`));
  }
}

export const gone = (element: Locator) => element.waitFor({ state: 'hidden' });

export const focused = (element: Locator) => element.and(element.page().locator(':focus')).waitFor();

export const clipboard = (page: Page) => page.evaluate(() => navigator.clipboard.readText());

export async function assertAccessible(page: Page, what: string) {
  if (!(await page.evaluate('"axe" in window'))) await page.evaluate(axe.source);
  const { violations } = (await page.evaluate('axe.run({ resultTypes: ["violations"] })')) as axe.AxeResults;
  const found = violations.flatMap(({ id, nodes }) =>
    nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`),
  );
  assert.deepEqual(found, [], `${what}: ${found.join('\n')}`);
}
