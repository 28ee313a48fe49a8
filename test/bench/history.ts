/**
 * Fills a store, then times the built gateway's API over it: `npm run bench -- history [calls]`, on Linux.
 * With DATABASE_URL naming an empty database, the store is that one.
 */
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promptRequest } from '../../src/core/request.ts';
import { openStorage } from '../../src/store/index.ts';
import { storeSettings } from '../../src/store/settings.ts';
import { call, DAY, NOW } from '../store/support.ts';
import { type ServedCli, serveCli } from '../support/cli.ts';

const CONNECTIONS = 16;
const count = Number(process.argv[2] ?? 100_000);
const storage = { databaseUrl: process.env.DATABASE_URL, keepMegabytes: 4096 };

const print = (name: string, ...figures: string[]) =>
  console.log(name.padEnd(48) + figures.map((figure) => figure.padStart(14)).join(''));
const inMs = (time: number) => `${Math.round(time)} ms`;
const about = (pid: number, file: string) => readFileSync(`/proc/${pid}/${file}`, 'utf8');
const residentMemory = (pid: number) =>
  `${Math.round(Number(/VmRSS:\s*(\d+)/.exec(about(pid, 'status'))![1]) / 1024)} MB`;
const cpuMs = (pid: number) =>
  readdirSync(`/proc/${pid}/task`).reduce(
    (sum, id) => sum + Number.parseInt(about(pid, `task/${id}/schedstat`), 10) / 1e6,
    0,
  );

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

async function cpuPerCall(name: string, calls: number, work: () => Promise<unknown>): Promise<void> {
  const before = process.cpuUsage();
  await work();
  const { user, system } = process.cpuUsage(before);
  print(`${name}, for each call`, '', `${Math.round((user + system) / calls)} µs CPU`, residentMemory(process.pid));
}

/** Gives the id of the oldest call. */
async function fill(dataDir: string): Promise<string> {
  const open = () => openStorage({ dataDir, settings: () => storeSettings.parse(storage), log: console.log });
  const writing = await open();
  const oldest = sample(0);
  await writing.calls.append(oldest);
  let next = 1;
  for (let fifth = 1; fifth <= 5; fifth++) {
    const upTo = Math.round((count * fifth) / 5);
    const connection = async () => {
      while (next < upTo) await writing.calls.append(sample(next++));
    };
    const connections = () => Promise.all(Array.from({ length: CONNECTIONS }, connection));
    await cpuPerCall(`append up to call ${upTo}`, count / 5, connections);
  }
  await writing.close();
  // What a running gateway does in the background, as the calls come.
  const indexing = await open();
  await cpuPerCall('index', count, () => indexing.calls.list({ limit: 1, q: 'absent' }));
  await indexing.close();
  return oldest.id;
}

async function read(gateway: ServedCli, oldestId: string): Promise<void> {
  const pid = gateway.child.pid!;
  async function time(name: string, path: string, method = 'GET'): Promise<any> {
    const [start, startCpu] = [performance.now(), cpuMs(pid)];
    const response = await gateway.request(method, `/api/dashboard/${path}`);
    const body = await response.text();
    print(name, inMs(performance.now() - start), `${inMs(cpuMs(pid) - startCpu)} CPU`, residentMemory(pid));
    assert.ok(response.ok, body);
    return path.startsWith('export') ? body.trim().split('\n') : JSON.parse(body);
  }
  await time('the settings, as a first request', 'settings');
  assert.equal((await time('the first overview', 'overview?days=90')).calls, count);
  await time('the overview', 'overview?days=90');
  assert.equal((await time('the first page', 'calls')).total, count);
  const { next } = await time('a page', 'calls');
  await time('the next page', `calls?cursor=${next}`);
  await time('a page of 40 days ago', `calls?until=${NOW - 40 * DAY}`);
  await time("a page of one caller's errors", 'calls?caller=client-2&status=error');
  assert.equal((await time('search of recent calls', 'calls?q=VERSION+99')).calls.length, 50);
  await time("search of a day's calls, with no match", `calls?q=absent&since=${NOW - DAY}`);
  await time('the oldest call', `calls/${oldestId}`);
  const exported = await time('export of the oldest day, whole calls', `export?until=${NOW - 79 * DAY}`);
  assert.equal(exported.length, Math.ceil(count / 80));
  await time('search of everything, with no match', 'calls?q=absent');
  assert.equal((await time('delete the oldest call', `calls/${oldestId}`, 'DELETE')).deleted, 1);
  const { bytes } = await time('the size', 'history');
  print('stored', `${Math.round(bytes / 2 ** 20)} MB`);
}

const dataDir = await mkdtemp(join(tmpdir(), 'gateway-bench-'));
try {
  const oldestId = await fill(dataDir);
  const start = performance.now();
  const gateway = await serveCli(dataDir, { storage });
  const pid = gateway.child.pid!;
  print('start llm-gateway serve', inMs(performance.now() - start), `${inMs(cpuMs(pid))} CPU`, residentMemory(pid));
  await read(gateway, oldestId).finally(gateway.kill);
} finally {
  await rm(dataDir, { recursive: true });
}
