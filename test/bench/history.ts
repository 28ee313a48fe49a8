/** Fills a local store and times it, in a fresh process: `npx tsx test/bench/history.ts [calls]`. Build first. */
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { promptRequest } from '../../src/core/request.ts';
import type { Storage } from '../../src/core/storage.ts';
import { openStorage } from '../../src/store/index.ts';
import { storeSettings } from '../../src/store/settings.ts';
import { call, DAY, NOW } from '../store/support.ts';

const CONNECTIONS = 16;
const [, script, size = '100000', filled, oldestId] = process.argv;
const count = Number(size);

const open = (dataDir: string) => openStorage({ dataDir, settings: () => storeSettings.parse({}), log: console.log });
const megabytes = (bytes: number) => `${Math.round(bytes / 2 ** 20)} MB`;
const cpuMs = () => (process.cpuUsage().user + process.cpuUsage().system) / 1000;

async function time<Result>(name: string, work: () => Promise<Result>): Promise<Result> {
  const [start, startCpu] = [performance.now(), cpuMs()];
  const result = await work();
  const figures = [performance.now() - start, cpuMs() - startCpu].map((ms) => ms.toFixed(0).padStart(6));
  console.log(`${name.padEnd(44)}${figures[0]} ms${figures[1]} ms of CPU  ${megabytes(process.memoryUsage.rss())}`);
  return result;
}

/** Short, unique calls over 80 days, from 4 callers to 6 models. */
function sample(n: number) {
  const prompt = `Ticket ${n}: explain why the build fails after the upgrade, and how to fix it.`;
  return call(randomUUID(), {
    time: NOW - Math.round(80 * DAY * (1 - n / count)),
    model: `work/model-${n % 6}`,
    caller: `client-${n % 4}`,
    status: n % 50 ? 'ok' : 'error',
    preview: prompt,
    request: promptRequest('default', prompt, 'You are a careful engineer.'),
    answer: [
      { type: 'text', text: `The lock file pins version ${n % 997} of the compiler. Remove it and install again.` },
    ],
  });
}

async function fill(dataDir: string): Promise<string> {
  const { calls, close } = await open(dataDir);
  const oldest = sample(0);
  await calls.append(oldest);
  let next = 1;
  for (let fifth = 1; fifth <= 5; fifth++) {
    const upTo = Math.round((count * fifth) / 5);
    const connection = async () => {
      while (next < upTo) await calls.append(sample(next++));
    };
    await time(`append up to call ${upTo}`, () => Promise.all(Array.from({ length: CONNECTIONS }, connection)));
  }
  await time('index every segment', () => calls.list({ limit: 50, q: 'no such text' }));
  await close();
  return oldest.id;
}

async function read({ calls }: Storage, id: string): Promise<void> {
  assert.equal((await time('first page, with the worker starting', () => calls.list({ limit: 50 }))).total, count);
  const { next } = await time('a page', () => calls.list({ limit: 50 }));
  await time('the next page', () => calls.list({ limit: 50, cursor: next }));
  await time('a page of 40 days ago', () => calls.list({ limit: 50, until: NOW - 40 * DAY }));
  await time("a page of one caller's errors", () => calls.list({ limit: 50, caller: 'client-2', status: 'error' }));
  await time('search of recent calls', () => calls.list({ limit: 50, q: 'VERSION 99' }));
  await time("search of a day's calls, with no match", () => calls.list({ limit: 50, q: 'absent', since: NOW - DAY }));
  const totals = await time('totals', () => calls.totals({}));
  assert.equal(
    totals.reduce((sum, row) => sum + row.calls, 0),
    count,
  );
  assert.ok(await time('the oldest call', () => calls.get(id)));
  await time('search of everything, with no match', () => calls.list({ limit: 50, q: 'absent' }));
  assert.equal(await time('delete the oldest call', () => calls.delete({ id })), 1);
  console.log(`On disk: ${megabytes((await calls.size()).bytes)}`);
}

const delay = monitorEventLoopDelay({ resolution: 1 });
delay.enable();
if (filled && oldestId) {
  const storage = await time('open', () => open(filled));
  await read(storage, oldestId);
  await storage.close();
  console.log(`Longest wait for the main thread while reading: ${(delay.max / 1e6).toFixed(0)} ms`);
} else {
  const dataDir = await mkdtemp(join(tmpdir(), 'gateway-bench-'));
  try {
    const id = await fill(dataDir);
    console.log(`Longest wait for the main thread while writing: ${(delay.max / 1e6).toFixed(0)} ms`);
    execFileSync(process.execPath, [...process.execArgv, script!, size, dataDir, id], { stdio: 'inherit' });
  } finally {
    await rm(dataDir, { recursive: true });
  }
}
