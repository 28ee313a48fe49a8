/**
 * Mixed load, good and bad, with the three real CLIs among it: `npm run bench -- soak [minutes]`, after `npm ci` in test/real.
 * Prints the gateway's memory, handles and children as it goes, and fails if they grow.
 */
import assert from 'node:assert/strict';
import { rm } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { bridgeEntries, KINDS, MODELS } from '../real/support/bridges.ts';
import { sealedEnv } from '../real/support/programs.ts';
import { serveCli } from '../support/cli.ts';
import { scratchDir } from '../support/gateway.ts';
import { startUpstream } from '../support/upstream.ts';
import { answerText, load, median, post, usageOf } from './measure.ts';
import {
  agentHistory,
  bodyMaker,
  expectedAnswer,
  freshText,
  newTag,
  startVendor,
  vendorProviders,
} from './workload.ts';

const minutes = Number(process.argv[2] ?? 30);
const CALLS_PER_SECOND = 50;
const CONNECTIONS = 8;
const BRIDGE_PAUSE_MS = 5000;
const BREAKER_WARNINGS = /^warn: faulty\/\w+ is skipped for .*\n/gm;

const vendor = await startVendor();
const faulty = await startUpstream(({ body }, response) => {
  faulty.requests.length = 0;
  if (body.model === 'resets') response.destroy();
  if (body.model === 'babbles')
    response.writeHead(200, { 'content-type': 'text/event-stream' }).end('data: {"choices":\u0000\n\n');
  return body.model === 'stalls' ? { text: ['One. ', 'Two. ', 'Three.'], frames: 3 } : undefined;
});
const behindBridges = await startUpstream(() => {
  behindBridges.requests.length = 0;
  return 'Bridged.';
});
const dataDir = await scratchDir();
const gateway = await serveCli(
  dataDir,
  {
    providers: {
      ...vendorProviders(vendor.port),
      ...bridgeEntries(behindBridges.url),
      faulty: { kind: 'openai', baseUrl: `${faulty.url}/v1`, models: ['resets', 'babbles', 'stalls'] },
    },
    routing: { timeouts: { stallSeconds: 5 }, breaker: { cooldownSeconds: 2 }, retries: { count: 0 } },
  },
  { env: sealedEnv(dataDir) },
);
const send = (path: string, body: Buffer | object) =>
  post(gateway.url + path, { 'x-api-key': gateway.token }, Buffer.isBuffer(body) ? body : JSON.stringify(body));

function checked(path: string, fields: Record<string, unknown>, newCharacters: number) {
  const body = bodyMaker({ max_tokens: 1000, ...fields }, newCharacters);
  return async () => {
    const tag = newTag();
    assert.equal(answerText(await send(path, body(tag))), expectedAnswer(tag, 'stream' in fields));
  };
}
const streamFrom = (model: string) =>
  gateway.request('POST', '/v1/chat/completions', {
    model,
    stream: true,
    messages: [{ role: 'user', content: newTag() }],
  });
const failing = (model: string) => async () => assert.match(await (await streamFrom(model)).text(), /"error"/);

let agent = checked('/v1/chat/completions', { model: 'openai/large', ...agentHistory() }, 2800);
let serial = 0;
let bridged = 0;
const MIX = [
  ...Array(4).fill(checked('/v1/chat/completions', { model: 'openai/large' }, 500)),
  checked('/v1/messages', { model: 'openai/large', stream: true }, 2000),
  checked('/v1/chat/completions', { model: 'anthropic/large', stream: true }, 2000),
  checked('/v1/chat/completions', { model: 'responses/large', temperature: 0 }, 2000),
  () => agent(),
  async () => {
    const input = `Write to person${serial}@acme.de. ${freshText(300)}`;
    assert.equal(JSON.parse(await send('/v1/completion', { model: 'echo', input })).output, input);
  },
  () =>
    send('/mcp', {
      jsonrpc: '2.0',
      id: 1,
      method: 'tools/call',
      params: { name: 'gateway_complete', arguments: { model: 'auto', input: newTag() } },
    }),
  async () => (await streamFrom('faulty/stalls')).body!.cancel(),
  () => failing(`faulty/${['resets', 'babbles', 'stalls'][serial % 3]}`)(),
  () => gateway.json('GET', `/api/dashboard/${serial % 10 ? 'calls' : 'overview'}`),
];

async function askBridge() {
  const model = MODELS[KINDS[bridged++ % KINDS.length]!];
  assert.equal(JSON.parse(await send('/v1/completion', { model, input: newTag() })).output, 'Bridged.');
  await sleep(BRIDGE_PAUSE_MS);
}

const samples: ReturnType<typeof usageOf>[] = [];
console.log('minute\tcalls\tbridged\tMB\thandles\tchildren');
for (let step = 1; step <= 10; step++) {
  const until = Date.now() + minutes * 6000;
  const next = () => {
    // A new conversation now and then, so that the remembered messages turn over.
    if (++serial % 500 === 0)
      agent = checked('/v1/chat/completions', { model: 'openai/large', ...agentHistory() }, 2800);
    return Promise.all([MIX[serial % MIX.length](), sleep((1000 * CONNECTIONS) / CALLS_PER_SECOND)]);
  };
  const isOver = () => Date.now() > until;
  await Promise.all([load(CONNECTIONS, next, isOver), load(1, askBridge, isOver)]);
  const usage = usageOf(gateway.child.pid!);
  const { megabytes, handles, children } = usage;
  samples.push(usage);
  console.log([(step * minutes) / 10, serial, bridged, megabytes, handles, children].join('\t'));
}
const { stderr } = await gateway.kill('SIGTERM');
assert.equal(stderr.replace(BREAKER_WARNINGS, ''), '');
vendor.close();
await Promise.all([faulty.close(), behindBridges.close()]);
await rm(dataDir, { recursive: true, maxRetries: 3 });

// The first tenths fill the bounded caches.
for (const measure of ['megabytes', 'handles', 'children'] as const) {
  const values = samples.map((sample) => sample[measure]);
  assert.ok(median(values.slice(-3)) <= 1.15 * Math.max(...values.slice(2, 5)), `The ${measure} grew.`);
}
