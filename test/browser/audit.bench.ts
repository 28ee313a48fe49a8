/** Times the dashboard over a long history: `npx tsx test/browser/audit.bench.ts [calls]`. Build first. */
import { randomUUID } from 'node:crypto';
import { promptRequest } from '../../src/core/request.ts';
import { call, DAY, NOW } from '../store/support.ts';
import { mochaHooks } from './browser.ts';
import { shows, startScene } from './support.ts';

const count = Number(process.argv[2] ?? 1_000_000);
const BATCH = 500;

/** Scrolls five rows a frame for 600 frames, and gives the time between frames. */
const SCROLL = `(async () => {
  const [list, gaps] = [document.querySelector('[role=listbox]'), []];
  for (let last = await new Promise(requestAnimationFrame); gaps.length < 600; last += gaps.at(-1)) {
    list.scrollTop += 240;
    gaps.push((await new Promise(requestAnimationFrame)) - last);
  }
  return gaps.sort((a, b) => a - b);
})()`;

function sample(n: number) {
  const preview = `Ticket ${n}: why does the build fail?`;
  const time = NOW - Math.round(80 * DAY * (1 - n / count));
  const request = promptRequest('default', preview);
  return call(randomUUID(), { time, preview, request, model: `work/model-${n % 6}`, caller: `client-${n % 4}` });
}

async function time(name: string, work: () => Promise<unknown>) {
  const start = performance.now();
  await work();
  console.log(`${name.padEnd(40)}${(performance.now() - start).toFixed(0).padStart(7)} ms`);
}

await mochaHooks.beforeAll();
const { gateway, page, open, visit, ask, button, field, region, close } = await startScene();
const list = page.getByRole('listbox');
page.setDefaultTimeout(600_000);
try {
  const { calls } = gateway.services.storage;
  for (let from = 0; from < count; from += BATCH)
    await Promise.all(Array.from({ length: Math.min(BATCH, count - from) }, (_, n) => calls.append(sample(from + n))));
  // Real calls come slowly enough for the index to keep up.
  await calls.list({ limit: 1, q: 'no such text' });

  await time('load the page, with the overview', () => open().then(() => shows(page, 'By model')));
  await time('open the audit', () => visit('Audit').then(() => shows(list, `Ticket ${count - 1}:`)));
  await time('show a new call', () => ask('A new one').then(() => shows(list, 'A new one')));
  await time('open a call', () => list.press('Enter').then(() => region('Conversation').waitFor()));
  const devtools = await page.context().newCDPSession(page);
  await devtools.send('Performance.enable', { timeDomain: 'threadTicks' });
  const gaps = await page.evaluate<number[]>(SCROLL);
  const { metrics } = await devtools.send('Performance.getMetrics');
  const busyMs = 1000 * metrics.find(({ name }) => name === 'TaskDuration')!.value;
  console.log(`CPU of the page's thread while scrolling: ${(busyMs / gaps.length).toFixed(1)} ms a frame`);
  const [median, slow] = [0.5, 0.99].map((share) => gaps[Math.floor(share * gaps.length)]!.toFixed(1));
  console.log(`Frames while scrolling: median ${median} ms, 99th percentile ${slow} ms`);
  await button('Filters').click();
  await time('filter by caller', () =>
    field('Caller')
      .selectOption('client-2')
      .then(() => shows(page, `${(count / 4).toLocaleString('en')} calls`)),
  );
  await button('Reset').click();
  const search = (text: string, result: string) => () =>
    field('Search calls')
      .fill(text)
      .then(() => shows(page, result));
  await time('search for a common word', search('build', 'or more calls'));
  await time('search for the oldest call', search('Ticket 0:', 'Ticket 0: why'));
} finally {
  await close();
  await mochaHooks.afterAll();
}
