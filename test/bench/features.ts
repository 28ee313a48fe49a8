/** Times each feature through each interface, on a usual input and on one ten times that: the median at one connection. */
import assert from 'node:assert/strict';
import { rm } from 'node:fs/promises';
import { resolve } from 'node:path';
import { runCli, serveCli } from '../support/cli.ts';
import { scratchDir } from '../support/gateway.ts';
import { medianMs, post } from './measure.ts';
import { agentHistory, freshText, newTag, startVendor, vendorProviders } from './workload.ts';

const USUAL_CHARACTERS = 10_000;
const RUNS = 30;

const vendor = await startVendor();
const dataDir = await scratchDir();
const gateway = await serveCli(dataDir, {
  providers: vendorProviders(vendor.port),
  memory: { callers: ['remembering'] },
});
const [model, other] = ['openai/large', 'anthropic/large'];
const remembering = await gateway.connect('remembering');

const send = (path: string, body: object, headers = {}) =>
  post(gateway.url + path, { 'x-api-key': gateway.token, ...headers }, JSON.stringify(body));
const prompt = (scale: number) => `${newTag()} ${freshText(USUAL_CHARACTERS * scale)}`;
const chat = (scale: number) => ({ model, max_tokens: 1000, messages: [{ role: 'user', content: prompt(scale) }] });
const tool = async (name: string, input: object) =>
  assert.doesNotMatch(
    await send('/mcp', { jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name, arguments: input } }),
    /"isError":true|"error":\{/,
  );

function agentTurn(scale: number, headers = {}) {
  const { messages, tools } = agentHistory(scale);
  return () =>
    send(
      '/v1/chat/completions',
      { model, tools, messages: [...messages, { role: 'user', content: prompt(0.3) }] },
      headers,
    );
}

/** Each sets up for a size, and gives what to time. */
const FEATURES: Record<string, (scale: number) => unknown> = {
  'chat completion': (scale) => () => send('/v1/chat/completions', chat(scale)),
  'messages, on an OpenAI upstream': (scale) => () => send('/v1/messages', chat(scale)),
  'responses, streamed from an Anthropic upstream': (scale) => () =>
    send('/v1/responses', { model: other, stream: true, input: prompt(scale) }),
  'simple API, model auto': (scale) => () => send('/v1/completion', { model: 'auto', input: prompt(scale) }),
  'web API': (scale) => () => send('/api/llm/chat', { model, messages: chat(scale).messages }),
  'agent turn': (scale) => agentTurn(scale),
  'agent turn, compressed': (scale) => agentTurn(scale, { 'x-gateway-compression': 'outline' }),
  'cache hit': (scale) => {
    const body = { ...chat(scale), temperature: 0 };
    return () => send('/v1/chat/completions', body);
  },
  'count tokens': (scale) => () => send('/v1/messages/count_tokens', chat(scale)),
  inspect: (scale) => () => send('/v1/inspect', { input: prompt(scale) }),
  replay: async (scale) => {
    const { id } = JSON.parse(await send('/v1/completion', { model: 'echo', input: prompt(scale) }));
    return () => send('/v1/replay', { callId: id, model });
  },
  'race of two': (scale) => () =>
    send('/v1/race', { messages: chat(scale).messages, models: [model, other], mode: 'all' }),
  'batch of 20': (scale) => () => send('/v1/batch', { calls: Array.from({ length: 20 * scale }, () => chat(0.1)) }),
  'MCP complete': (scale) => () => tool('gateway_complete', { model, input: prompt(scale) }),
  'call with 200 facts': async (scale) => {
    for (let n = 0; n < 200 * scale; n++)
      await remembering.json('POST', '/v1/memory', {
        subject: `service ${n}`,
        relation: 'is owned by',
        value: `team ${n % 17}`,
      });
    return () => send('/v1/chat/completions', chat(1), { 'x-api-key': remembering.token });
  },
  'call with the example plugins': async (scale) => {
    await gateway.json('PATCH', '/api/dashboard/settings', {
      changes: [{ path: ['plugins', 'dirs'], value: [resolve('examples/plugins')] }],
    });
    return agentTurn(scale);
  },
};

const table: Record<string, object> = {};
const time = async (runs: number, call: () => Promise<unknown>) => {
  await medianMs(runs, call);
  return Number((await medianMs(runs, call)).toPrecision(2));
};
for (const [name, setUp] of Object.entries(FEATURES)) {
  if (!name.startsWith(process.argv[2] ?? '')) continue;
  const atScale = async (scale: number) => time(RUNS, (await setUp(scale)) as () => Promise<unknown>);
  table[name] = { 'usual, ms': await atScale(1), 'ten times, ms': await atScale(10) };
}
for (const path of ['models', 'overview', 'wallet', 'routing', 'calls'])
  table[`GET /api/dashboard/${path}`] = {
    'usual, ms': await time(RUNS, () => gateway.json('GET', `/api/dashboard/${path}`)),
  };
for (const command of ['token', 'doctor'])
  table[`llm-gateway ${command}`] = {
    'usual, ms': await time(3, async () => assert.equal((await runCli(dataDir, [command])).code, 0)),
  };

console.table(table);
await gateway.kill('SIGTERM');
vendor.close();
await rm(dataDir, { recursive: true });
