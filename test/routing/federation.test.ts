import assert from 'node:assert/strict';
import { createHmac, randomUUID } from 'node:crypto';
import { vendorForTest } from '../support/fixture.ts';
import type { TestGateway } from '../support/gateway.ts';
import { sendJson } from '../support/upstream.ts';
import { ask, gatewayWith, priced } from './gateway.ts';

const SECRET = 'a-secret-that-the-peers-share';
/** The first in the settings is the one that mostly fails. */
const [POOR, GOOD] = ['gpt-4o-mini', 'gpt-4o'];

async function member(peers: string[] = [], federation: object = { enabled: true, secret: SECRET, peers }) {
  const world = await gatewayWith(
    { first: { models: [POOR], ...priced(1) }, second: { models: [GOOD, 'acme-private'], ...priced(2) } },
    { federation, routing: { order: ['first', `second/${GOOD}`], learner: { explore: 0 } } },
  );
  world.first.script = () => ({ text: 'Half', cutOff: true });
  return world.gateway;
}

const call = (gateway: TestGateway, model: string) =>
  ask(gateway, model, { messages: [{ role: 'user', content: `Note ${randomUUID()}` }] });
const practise = (gateway: TestGateway, count: number, ...models: string[]) =>
  Promise.all(models.flatMap((model) => Array.from({ length: count }, () => call(gateway, model))));
const send = (gateway: TestGateway) => gateway.json('POST', '/api/dashboard/federation/send');

/** How many of its next 30 calls a gateway gives to the poor model, learning after every five. */
async function poorChoices(gateway: TestGateway) {
  let poor = 0;
  for (let at = 0; at < 30; at++) {
    if (at % 5 === 0) await gateway.json('POST', '/api/dashboard/routing/learn');
    if ((await call(gateway, 'auto')).model === `first/${POOR}`) poor++;
  }
  return poor;
}

const total = (model: string, successes: number, calls = 1e9) => ({ task: 'chat', model, calls, successes });
const report = (fields: object = {}) => ({ version: 1, sender: randomUUID(), time: Date.now(), totals: [], ...fields });
const lie = () => report({ totals: [total(POOR, 1e9), total(GOOD, 0)] });

async function ingest({ url }: TestGateway, payload: object, secret = SECRET) {
  const body = JSON.stringify(payload);
  const headers = { 'x-gateway-signature': `sha256=${createHmac('sha256', secret).update(body).digest('hex')}` };
  const response = await fetch(`${url}/v1/federation/ingest`, { method: 'POST', headers, body });
  return { status: response.status, ...((await response.json()) as any) };
}

describe('federation', () => {
  it('sends only totals of public models with 20 calls or more, exactly as it shows them', async () => {
    const { upstream } = await vendorForTest((_, response) => sendJson(response, 200, {}));
    const env = { FEDERATION_ENABLED: '1', FEDERATION_PEERS: upstream.url, FEDERATION_SECRET: SECRET };
    const { gateway } = await gatewayWith({ corp: { models: [POOR, GOOD, 'acme-private'] } }, {}, { env });
    await practise(gateway, 20, `corp/${GOOD}`, 'corp/acme-private');
    await practise(gateway, 19, `corp/${POOR}`);
    const view = await send(gateway);
    const { time, ...sent } = upstream.requests[0]!.body;
    assert.deepEqual(sent, { version: 1, sender: view.report.sender, totals: [total(GOOD, 20, 20)] });
    assert.deepEqual({ ...view.report, time }, upstream.requests[0]!.body);
    assert.ok(view.peers[0].sentAt);
  });

  it('neither sends nor takes anything until it is turned on', async () => {
    const { upstream } = await vendorForTest();
    const gateway = await member([], { secret: SECRET, peers: [upstream.url] });
    await send(gateway);
    assert.deepEqual([upstream.requests, (await ingest(gateway, report())).status], [[], 404]);
  });

  it('cannot be turned on without a secret', () => assert.rejects(member([], { enabled: true }), /FEDERATION_SECRET/));

  it('checks signature, age, size and shape, and counts a report once', async () => {
    const gateway = await member();
    const refusals: [object, number, string?][] = [
      [report(), 401, 'another-secret-altogether'],
      [report({ time: Date.now() - 3_600_000 }), 400],
      [report({ time: Date.now() + 3_600_000 }), 400],
      [report({ padding: 'x'.repeat(140_000) }), 413],
      [report({ text: 'Hello' }), 400],
      [report({ totals: [total(GOOD, 19, 19)] }), 400],
      [report({ totals: [total(GOOD, 21, 20)] }), 400],
      [report({ totals: [total(GOOD, 1), total(GOOD, 1)] }), 400],
    ];
    for (const [payload, status, secret] of refusals)
      assert.equal((await ingest(gateway, payload, secret)).status, status);
    const once = report({ totals: [total(GOOD, 20, 20)] });
    assert.deepEqual([(await ingest(gateway, once)).counted, (await ingest(gateway, once)).counted], [true, false]);
    assert.deepEqual((await gateway.json('GET', '/api/dashboard/federation')).received, [once]);
  });

  it('says why a peer did not take the report', async () => {
    const stranger = await member([], { enabled: true, secret: 'another-secret-altogether' });
    assert.match((await send(await member([stranger.url]))).peers[0].problem, /another federation\.secret/);
  });

  it('lets the third of three gateways route well from its first call, though a fourth lies', async () => {
    const newcomer = await member();
    for (const veteran of [await member([newcomer.url]), await member([newcomer.url])]) {
      await practise(veteran, 20, `first/${POOR}`, `second/${GOOD}`);
      await send(veteran);
    }
    await ingest(newcomer, lie());
    assert.deepEqual([await poorChoices(newcomer), await poorChoices(await member())], [0, 10]);
  });

  it('gives a liar no say over a gateway with its own evidence, under however many names', async () => {
    const gateway = await member();
    await practise(gateway, 20, `first/${POOR}`, `second/${GOOD}`);
    for (let name = 0; name < 40; name++) await ingest(gateway, lie());
    assert.equal(await poorChoices(gateway), 0);
  });

  it('lets a new gateway that hears only the liar learn as fast as it would alone', async () => {
    const gateway = await member();
    for (let name = 0; name < 40; name++) await ingest(gateway, lie());
    assert.equal(await poorChoices(gateway), 10);
  });
});
