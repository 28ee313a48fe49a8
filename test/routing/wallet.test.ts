import assert from 'node:assert/strict';
import { GatewayError } from '../../src/core/errors.ts';
import type { QuotaReport } from '../../src/core/provider.ts';
import { DAY, HOUR, MINUTE } from '../../src/routing/time.ts';
import { folderForTest, vendorForTest } from '../support/fixture.ts';
import { eventually, startTestGateway } from '../support/gateway.ts';
import { ask, gatewayWith, inTurn, priced, refusing } from './gateway.ts';
import { client, failure, PLAN, provider, type Rig, rig, START } from './support.ts';

describe('a pool in a gateway', () => {
  async function plan(messages: number) {
    const { upstream } = await vendorForTest();
    return {
      upstream,
      settings: { codexBridgeUrl: `${upstream.url}/v1`, wallet: { pools: { openai: { messages } } } },
    };
  }

  it('is shared by all callers and models, holds under concurrency, and survives a restart', async () => {
    const { upstream, settings } = await plan(5);
    const dataDir = await folderForTest();
    const first = await startTestGateway(settings, { dataDir });
    try {
      await ask(await first.connect('cline'), 'codex-mini');
      await Promise.all(Array.from({ length: 9 }, () => ask(first, 'gpt-5')));
    } finally {
      await first.close();
    }
    const { gateway } = await gatewayWith({}, settings, { dataDir });
    const { status, headers, error } = await ask(gateway, 'gpt-5');
    assert.deepEqual([status, upstream.requests.length], [429, 5]);
    assert.ok(Math.abs(Number(headers.get('retry-after')) - 3 * 3600) < 120);
    assert.match(error, /own count, its 5 messages in 3 hours/);
    const [{ left, callers }] = (await gateway.json('GET', '/api/dashboard/wallet')).pools;
    assert.deepEqual(
      [left, callers],
      [
        0,
        [
          { name: 'owner', calls: 4 },
          { name: 'cline', calls: 1 },
        ],
      ],
    );
  });

  it('is skipped when empty, by a fallback and by auto, and costs nothing for a cache hit or a failure', async () => {
    const { upstream, settings } = await plan(2);
    const { gateway } = await gatewayWith(
      { key: {} },
      { ...settings, routing: { fallbacks: { 'codex-bridge': ['key/m'] } } },
    );
    upstream.script = inTurn(refusing(500));
    const models = [];
    for (const [model, temperature] of [
      ['gpt-5', 1],
      ['gpt-5', 0],
      ['gpt-5', 0],
      ['auto', 1],
      ['gpt-5', 1],
      ['auto', 1],
    ] as const) {
      models.push((await ask(gateway, model, { temperature })).model!.split('/')[0]);
    }
    assert.deepEqual(models, ['key', 'codex-bridge', 'codex-bridge', 'codex-bridge', 'key', 'key']);
  });

  it("stops when the vendor says that the limit is reached, until the vendor's time", async () => {
    const { upstream, settings } = await plan(80);
    const { gateway } = await gatewayWith({}, settings);
    upstream.script = refusing(
      429,
      'The usage limit has been reached',
      { 'retry-after': '1800' },
      { type: 'usage_limit_reached' },
    );
    for (const model of ['gpt-5', 'codex-mini']) assert.equal((await ask(gateway, model)).status, 429);
    assert.equal(upstream.requests.length, 1);
    const [{ stopped }] = (await gateway.json('GET', '/api/dashboard/wallet')).pools;
    assert.ok(Math.abs(stopped.until - Date.now() - 30 * MINUTE) < MINUTE);
    assert.equal((await gateway.json('POST', '/api/dashboard/wallet/pools/openai/resume')).pools[0].stopped, undefined);
  });
});

describe('a pool over time', () => {
  const planRig = (pool = {}, fields = {}) =>
    rig([provider('a', ['m'], { ...PLAN, pool: 'p', ...fields }), provider('b', ['m'], { ...PLAN, pool: 'p' })], {
      wallet: { pools: { p: pool } },
    });
  const pool = async (world: Rig) => (await world.wallet.view()).pools[0]!;
  const spend = async (world: Rig, id = 'a/m') =>
    (await world.admit(id, client('cline'))).settle({ served: true, cost: 0 });
  const used = (share: number, more: Partial<QuotaReport> = {}): QuotaReport => ({
    windows: [{ name: '5 hours', used: share, resetsAt: START + 4 * HOUR, durationMs: 5 * HOUR }],
    ...more,
  });

  it('counts every route to one account in a rolling window', async () => {
    const world = planRig({ messages: 2, hours: 1 });
    await spend(world);
    world.clock.now += 20 * MINUTE;
    await spend(world, 'b/m');
    assert.equal((await failure(spend(world))).facts.retryAfterMs, 40 * MINUTE);
    world.clock.now += 40 * MINUTE;
    const { source, left, providers } = await pool(world);
    assert.deepEqual([source, left, providers], ['estimate', 0.5, ['a', 'b']]);
  });

  it("prefers the vendor's figures, says how old they are, and opens at their reset", async () => {
    const world = planRig({ messages: 1 });
    await spend(world);
    await world.wallet.report('p', used(0.25, { plan: 'pro' }));
    world.clock.now += HOUR;
    await spend(world);
    const { source, left, asOf, plan } = await pool(world);
    assert.deepEqual([source, left, asOf, plan], ['vendor', 0.75, START, 'pro']);
    await world.wallet.report('p', used(1));
    assert.equal((await failure(spend(world))).facts.retryAfterMs, 3 * HOUR);
    world.clock.now += 3 * HOUR;
    assert.equal((await pool(world)).left, 1);
    await spend(world);
  });

  it('says that it does not know, rather than guess', async () => {
    const { source, left } = await pool(planRig());
    assert.deepEqual([source, left], ['unknown', undefined]);
  });

  it('asks the vendor on request, and after a call', async () => {
    let share = 0.5;
    const world = planRig({}, { quota: async () => used(share) });
    assert.equal((await world.wallet.view({ refresh: true })).pools[0]!.left, 0.5);
    [share, world.clock.now] = [0.75, START + 10 * MINUTE];
    await spend(world);
    await eventually(async () => (await pool(world)).left === 0.25);
  });

  it('forecasts when it runs dry at the present pace, unless it resets first', async () => {
    const world = planRig();
    await world.wallet.report('p', used(0.125));
    assert.equal((await pool(world)).windows[0]!.runsDryAt, undefined);
    world.clock.now += 30 * MINUTE;
    await world.wallet.report('p', used(0.5625));
    assert.equal((await pool(world)).windows[0]!.runsDryAt, START + HOUR);

    const counted = planRig({ messages: 30 });
    for (let call = 0; call < 10; call++, counted.clock.now += MINUTE) await spend(counted);
    assert.ok(Math.abs((await pool(counted)).windows[0]!.runsDryAt! - START - 30 * MINUTE) < 5 * MINUTE);
  });

  it('stops at the limit where the vendor would charge for more, unless allowed', async () => {
    const [careful, allowing] = [planRig(), planRig({ allowPastLimit: true })];
    for (const world of [careful, allowing]) await world.wallet.report('p', used(1, { chargesPastLimit: true }));
    assert.match((await failure(spend(careful))).message, /would charge for more/);
    await spend(allowing);
  });

  it('stops at once after a charge, until the user resumes or allows it', async () => {
    const [careful, allowing] = [planRig(), planRig({ allowCharges: true })];
    for (const world of [careful, allowing]) await world.wallet.report('p', used(0.1, { charged: true }));
    await spend(allowing);
    careful.clock.now += 30 * DAY;
    assert.equal((await failure(spend(careful))).status, 402);
    await careful.wallet.resume('p');
    await spend(careful);
  });

  it('finds out by a call after a refusal that named no time', async () => {
    const world = planRig();
    await (await world.admit('a/m')).settle({
      served: false,
      cost: 0,
      error: new GatewayError('quota_exhausted', 'Limit.'),
    });
    world.clock.now += (await failure(spend(world))).facts.retryAfterMs!;
    await spend(world);
  });
});

describe('money budgets', () => {
  // The scripted vendor reports 18 tokens a call, which at this price cost $0.18.
  const PRICE = priced(10_000);
  const statuses = async (count: number, call: () => Promise<{ status: number }>) => {
    const seen = [];
    while (seen.length < count) seen.push((await call()).status);
    return seen;
  };
  const short = { max_tokens: 12 };

  it('stop a provider before it overspends, and say when they reset', async () => {
    const { gateway } = await gatewayWith(
      { a: PRICE, b: PRICE },
      { wallet: { budgets: { providers: { a: { day: 0.4 } } } } },
    );
    assert.deepEqual(await statuses(3, () => ask(gateway, 'a/m', short)), [200, 200, 429]);
    assert.match((await ask(gateway, 'a/m', short)).error, /spent \$0\.36 of its budget of \$0\.40 a day.*resets in/);
    assert.equal((await ask(gateway, 'auto', short)).model, 'b/m');
    const [{ spent, limit, period }] = (await gateway.json('GET', '/api/dashboard/wallet')).budgets;
    assert.deepEqual([spent, limit, period], [0.36, 0.4, 'day']);
  });

  it('stop one caller and no other, also under concurrency', async () => {
    const { gateway, a } = await gatewayWith(
      { a: PRICE },
      { wallet: { budgets: { callers: { cline: { month: 1 } } } } },
    );
    const cline = await gateway.connect('cline');
    await Promise.all(Array.from({ length: 20 }, () => ask(cline, 'a/m', short)));
    assert.equal(a.requests.length, 5);
    assert.equal((await ask(gateway, 'a/m', short)).status, 200);
  });

  it('count what was spent before they were set', async () => {
    const { gateway } = await gatewayWith({ a: PRICE });
    await statuses(2, () => ask(gateway, 'a/m', short));
    const changes = [{ path: ['wallet', 'budgets', 'providers', 'a', 'month'], value: 0.4 }];
    await gateway.json('PATCH', '/api/dashboard/settings', { changes });
    assert.equal((await ask(gateway, 'a/m', short)).status, 429);
  });

  it('are not left idle in silence by a misspelt name', async () => {
    await assert.rejects(gatewayWith({}, { wallet: { budgets: { callers: { Cline: { day: 1 } } } } }), /small letters/);
    const { gateway } = await gatewayWith({ work: {} }, { wallet: { budgets: { providers: { wrok: { day: 1 } } } } });
    await ask(gateway, 'work/m');
    assert.match(gateway.logs.join(), /"wrok" names no provider. Did you mean "work"/);
  });

  it('refuse a call whose price is unknown', async () => {
    const { gateway } = await gatewayWith({ a: {} }, { wallet: { budgets: { providers: { a: { day: 9 } } } } });
    const { status, error } = await ask(gateway, 'a/m');
    assert.ok(status === 402 && /price of a\/m is unknown/.test(error), error);
  });

  it('count a call that was given up before its answer, which the vendor still bills', async () => {
    const model = { name: 'm', price: { input: 0, output: 1000 } };
    const world = rig([provider('a', [model])], { wallet: { budgets: { providers: { a: { day: 9 } } } } });
    const spent = [];
    for (const [kind, stream] of [['upstream'], ['cancelled', true], ['cancelled'], ['timeout']] as const) {
      const ticket = await world.admit('a/m', undefined, { maxTokens: 1000, stream });
      await ticket.settle({ served: false, cost: 0, error: new GatewayError(kind, 'No.') });
      spent.push((await world.wallet.view()).budgets[0]!.spent);
    }
    assert.deepEqual(spent, [0, 0, 1, 2]);
  });

  it('begin anew each day and each month', async () => {
    const budgets = { providers: { a: { day: 1, month: 2 } } };
    const world = rig([provider('a', [{ name: 'm', price: { input: 1, output: 1 } }])], { wallet: { budgets } });
    const spend = async () => (await world.admit('a/m')).settle({ served: true, cost: 1 });
    await spend();
    assert.equal((await failure(spend())).facts.retryAfterMs, 12 * HOUR);
    world.clock.now += DAY;
    await spend();
    world.clock.now += DAY;
    world.clock.now += (await failure(spend())).facts.retryAfterMs!;
    assert.equal(world.clock.now, Date.parse('2027-04-01'));
    await spend();
  });
});
