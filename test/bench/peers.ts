/**
 * The gateway with all its defaults, beside Portkey with nothing on and a bare proxy. Linux only. Each runs on core 0; the
 * clients and the vendor run on core 1. `--node` names the runtime and `--only` a workload. `--alone` leaves the peers out, and
 * `--baseline` adds another build's cli.js. A round lasts `--seconds` of CPU time, and the first `--warm` do not count.
 */
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { cp, rm } from 'node:fs/promises';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { writeSettings } from '../support/cli.ts';
import { scratchDir } from '../support/gateway.ts';
import { answerText, load, median, medianMs, post, usageOf } from './measure.ts';
import { agentHistory, bodyMaker, expectedAnswer, newTag, startVendor, vendorProviders } from './workload.ts';

const { values: flags } = parseArgs({
  options: {
    node: { type: 'string', default: process.execPath },
    seconds: { type: 'string', default: '0.5' },
    warm: { type: 'string', default: '20' },
    turns: { type: 'string', default: '15' },
    baseline: { type: 'string', multiple: true, default: [] },
    only: { type: 'string', default: '' },
    alone: { type: 'boolean' },
    profile: { type: 'string' },
  },
});
const PORTKEY = 'test/bench/peer/node_modules/@portkey-ai/gateway/build/start-server.js';
if (!existsSync(PORTKEY)) execFileSync('npm', ['ci', '--ignore-scripts'], { cwd: 'test/bench/peer', stdio: 'inherit' });
execFileSync('taskset', ['--all-tasks', '--pid', '--cpu-list', '1', String(process.pid)]);

const vendor = await startVendor();
const scratch = await scratchDir();
// As users have it: a checkout would also read all its source at each start.
const installed = join(scratch, 'installed');
for (const path of ['dist', 'package.json']) await cp(path, join(installed, path), { recursive: true });

interface Contender {
  name: string;
  args(port: number): string[];
  model(provider: string): string;
  headers(provider: string): Record<string, string>;
}

async function gateway(name: string, program: string): Promise<Contender> {
  const dataDir = join(scratch, name);
  await writeSettings(dataDir, { discovery: true, providers: vendorProviders(vendor.port) });
  const profiling = flags.profile ? ['--cpu-prof', `--cpu-prof-dir=${flags.profile}`] : [];
  return {
    name,
    args: (port) => [...profiling, program, 'serve', '--port', String(port), '--data-dir', dataDir],
    model: (provider) => `${provider}/large`,
    headers: () => ({ authorization: 'Bearer bench-token' }),
  };
}
const portkey: Contender = {
  name: 'Portkey',
  args: (port) => [PORTKEY, `--port=${port}`, '--headless'],
  model: () => 'large',
  headers: (provider) => ({
    authorization: 'Bearer fake-key',
    'x-portkey-provider': provider,
    'x-portkey-custom-host': `http://127.0.0.1:${vendor.port}/v1`,
  }),
};
const bare: Contender = {
  name: 'bare proxy',
  args: (port) => ['test/bench/bare-proxy.mjs', String(port), String(vendor.port)],
  model: () => 'large',
  headers: () => ({}),
};

const WORKLOADS = [
  { name: 'short chat', provider: 'openai', fields: {}, newCharacters: 120 },
  { name: 'agent turn', provider: 'openai', fields: agentHistory(), newCharacters: 2800 },
  { name: 'stream', provider: 'openai', fields: { stream: true }, newCharacters: 120 },
  { name: 'translated stream', provider: 'anthropic', fields: { stream: true, max_tokens: 1000 }, newCharacters: 120 },
  { name: 'paced stream', provider: 'openai', fields: { stream: true }, newCharacters: 120, paced: true },
  { name: 'all-new agent turn', provider: 'openai', fields: {}, newCharacters: 205_000 },
];
type Workload = (typeof WORKLOADS)[number];

function caller(url: string, { name, model, headers }: Contender, { provider, fields, newCharacters }: Workload) {
  const body = bodyMaker({ model: model(provider), ...fields }, newCharacters);
  // The bare proxy cannot translate, so it passes the vendor's own dialect through.
  const path = name === bare.name && provider === 'anthropic' ? '/v1/messages' : '/v1/chat/completions';
  return async () => {
    const tag = newTag();
    assert.equal(
      answerText(await post(url + path, headers(provider), body(tag))),
      expectedAnswer(tag, 'stream' in fields),
    );
  };
}

async function sparePort() {
  const server = createServer().listen(0);
  await once(server, 'listening');
  const { port } = server.address() as { port: number };
  await once(server.close(), 'close');
  return port;
}

async function start(contender: Contender) {
  const port = await sparePort();
  const url = `http://127.0.0.1:${port}`;
  const began = performance.now();
  const env = { PATH: '/usr/bin:/bin', HOME: scratch, GATEWAY_TOKEN: 'bench-token', NODE_ENV: 'production' };
  const child = spawn('taskset', ['--cpu-list', '0', flags.node, ...contender.args(port)], {
    env,
    stdio: ['ignore', 'ignore', contender === portkey ? 'ignore' : 'inherit'],
  });
  const kill = () => child.kill();
  process.on('exit', kill);
  child.on('exit', () => process.off('exit', kill));
  while (!(await fetch(url).catch(() => false))) assert.equal(await sleep(5, child.exitCode), null);
  const readyMs = performance.now() - began;
  return {
    ...contender,
    url,
    pid: child.pid!,
    readyMs,
    cpuSeconds: 0,
    stop: () => child.kill() && once(child, 'exit'),
  };
}

type Running = Awaited<ReturnType<typeof start>>;

/** One round's requests per CPU-second. What a process did since its last round, such as indexing, counts against this one. */
async function round(running: Running, call: () => Promise<void>) {
  const spent = () => usageOf(running.pid).cpuSeconds - running.cpuSeconds;
  const goal = spent() + Number(flags.seconds);
  let done = false;
  const meter = setInterval(() => (done = spent() >= goal), 100);
  const calls = await load(16, call, () => done).finally(() => clearInterval(meter));
  const seconds = spent();
  running.cpuSeconds += seconds;
  return calls / seconds;
}

const table: Record<string, Record<string, number>> = {};

/** Contenders take turns, since a shared machine's speed drifts. Each one's figure is the median of its turns. */
async function measure<Entrant extends { name: string }>(
  row: string,
  entrants: Entrant[],
  { warmUp = 0, turns = 1 },
  take: (entrant: Entrant) => number | Promise<number>,
) {
  const values = entrants.map((): number[] => []);
  for (let turn = 0; turn < warmUp + turns; turn++) {
    for (const [at, entrant] of entrants.entries()) values[at]!.push(await take(entrant));
  }
  const figures = values.map((own) => Number(median(own.slice(warmUp)).toPrecision(3)));
  table[row] = Object.fromEntries(entrants.map(({ name }, at) => [name, figures[at]!]));
}

const contenders = [
  await gateway('gateway', join(installed, 'dist/cli.js')),
  ...(await Promise.all(flags.baseline.map((program, at) => gateway(`baseline ${at + 1}`, program)))),
  ...(flags.alone ? [] : [portkey, bare]),
];
if ('ready'.startsWith(flags.only)) {
  await measure('ready, ms', contenders, { warmUp: 1, turns: 9 }, async (contender) => {
    const { readyMs, stop } = await start(contender);
    await stop();
    return readyMs;
  });
}
const all: Running[] = [];
for (const contender of contenders) all.push(await start(contender));
await sleep(2000);
await measure('idle, MB', all, {}, ({ pid }) => usageOf(pid).megabytes);
for (const workload of WORKLOADS.filter(({ name }) => name.startsWith(flags.only))) {
  vendor.paced = workload.paced ?? false;
  await measure(
    `${workload.name}, per CPU-second`,
    all,
    { warmUp: Number(flags.warm), turns: Number(flags.turns) },
    (running) => round(running, caller(running.url, running, workload)),
  );
  if (workload !== WORKLOADS[0]) continue;
  await measure('added latency, ms', all, { turns: 7 }, async (running) => {
    const direct = await medianMs(300, caller(`http://127.0.0.1:${vendor.port}`, bare, workload));
    const through = await medianMs(300, caller(running.url, running, workload));
    running.cpuSeconds = usageOf(running.pid).cpuSeconds;
    return through - direct;
  });
}
await measure('peak, MB', all, {}, ({ pid }) => usageOf(pid).peakMegabytes);
for (const { stop } of all) await stop();

for (const row of Object.values(table))
  if (row.Portkey) row['gateway / Portkey'] = Number((row.gateway! / row.Portkey).toFixed(2));
console.log(`Node ${execFileSync(flags.node, ['--version'])}`);
console.table(table);
vendor.close();
await rm(scratch, { recursive: true });
