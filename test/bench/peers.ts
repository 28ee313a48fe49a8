/**
 * The gateway with all its defaults, beside Portkey with nothing on and a bare proxy. Linux only. Each runs on core 0; the
 * clients and the vendor run on core 1. `--node` names the runtime, `--only` a workload, and `--alone` leaves the others out.
 */
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { writeSettings } from '../support/cli.ts';
import { scratchDir } from '../support/gateway.ts';
import { answerText, load, median, medianMs, post, usageOf } from './measure.ts';
import { agentHistory, bodyMaker, expectedAnswer, newTag, startVendor, vendorProviders } from './workload.ts';

const { values: flags } = parseArgs({
  options: {
    node: { type: 'string', default: process.execPath },
    seconds: { type: 'string', default: '2' },
    only: { type: 'string', default: '' },
    alone: { type: 'boolean' },
    profile: { type: 'string' },
  },
});
const PORTKEY = 'test/bench/peer/node_modules/@portkey-ai/gateway/build/start-server.js';
if (!existsSync(PORTKEY)) execFileSync('npm', ['ci', '--ignore-scripts'], { cwd: 'test/bench/peer', stdio: 'inherit' });
execFileSync('taskset', ['--all-tasks', '--pid', '--cpu-list', '1', String(process.pid)]);

const vendor = await startVendor();
const dataDir = await scratchDir();
await writeSettings(dataDir, { discovery: true, providers: vendorProviders(vendor.port) });

interface Contender {
  name: string;
  args(port: number): string[];
  model(provider: string): string;
  headers(provider: string): Record<string, string>;
}

const ours: Contender = {
  name: 'gateway',
  args: (port) => [
    ...(flags.profile ? ['--cpu-prof', `--cpu-prof-dir=${flags.profile}`] : []),
    'dist/cli.js',
    'serve',
    '--port',
    String(port),
    '--data-dir',
    dataDir,
  ],
  model: (provider) => `${provider}/large`,
  headers: () => ({ authorization: 'Bearer bench-token' }),
};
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
  const env = { PATH: '/usr/bin:/bin', HOME: dataDir, GATEWAY_TOKEN: 'bench-token', NODE_ENV: 'production' };
  const child = spawn('taskset', ['--cpu-list', '0', flags.node, ...contender.args(port)], {
    env,
    stdio: ['ignore', 'ignore', contender === ours ? 'inherit' : 'ignore'],
  });
  const kill = () => child.kill();
  process.on('exit', kill);
  child.on('exit', () => process.off('exit', kill));
  while (!(await fetch(url).catch(() => false))) assert.equal(await sleep(5, child.exitCode), null);
  const readyMs = performance.now() - began;
  return { url, pid: child.pid!, readyMs, stop: () => child.kill() && once(child, 'exit') };
}

/** Requests per CPU-second: the median of three rounds, after two to warm up. */
async function throughput(pid: number, call: () => Promise<void>) {
  const rounds: number[] = [];
  while (rounds.length < 5) {
    const before = usageOf(pid).cpuSeconds;
    let spent = 0;
    const meter = setInterval(() => (spent = usageOf(pid).cpuSeconds - before), 100);
    const calls = await load(16, call, () => spent >= Number(flags.seconds)).finally(() => clearInterval(meter));
    rounds.push(calls / (usageOf(pid).cpuSeconds - before));
  }
  return median(rounds.slice(2));
}

const table: Record<string, Record<string, number>> = {};
for (const contender of flags.alone ? [ours] : [ours, portkey, bare]) {
  const note = (row: string, value: number) =>
    (table[row] = { ...table[row], [contender.name]: Number(value.toPrecision(3)) });
  const starts: number[] = [];
  while (starts.length < 5 && !flags.only)
    await start(contender).then(({ readyMs, stop }) => starts.push(readyMs) && stop());
  const { url, pid, readyMs, stop } = await start(contender);
  note('ready, ms', median([...starts, readyMs]));
  note('idle, MB', await sleep(2000).then(() => usageOf(pid).megabytes));
  for (const workload of WORKLOADS.filter(({ name }) => name.startsWith(flags.only))) {
    vendor.paced = workload.paced ?? false;
    note(`${workload.name}, per CPU-second`, await throughput(pid, caller(url, contender, workload)));
    if (workload === WORKLOADS[0]) {
      const direct = await medianMs(2000, caller(`http://127.0.0.1:${vendor.port}`, bare, workload));
      note('added latency, ms', (await medianMs(2000, caller(url, contender, workload))) - direct);
    }
  }
  note('peak, MB', usageOf(pid).peakMegabytes);
  await stop();
}
for (const row of Object.values(table))
  if (row.Portkey) row['gateway / Portkey'] = Number((row.gateway! / row.Portkey).toFixed(2));
console.log(`Node ${execFileSync(flags.node, ['--version'])}`);
console.table(table);
vendor.close();
await rm(dataDir, { recursive: true });
