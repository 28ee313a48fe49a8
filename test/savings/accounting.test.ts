import assert from 'node:assert/strict';
import { account } from '../../src/savings/index.ts';
import { overviewOf } from '../../src/server/overview.ts';
import { LOCAL, PLAN, provider } from '../routing/support.ts';
import { gatewayForTest, vendorForTest } from '../support/fixture.ts';
import { ask } from './support.ts';

const NOTHING = { cache: 0, compression: 0, subscription: 0, local: 0, tokens: 0 };
const price = { input: 1e6, output: 5e6 };
const usage = { inputTokens: 10, outputTokens: 2 };

describe('savings', () => {
  const of = (fields: object, rest: object = {}, model: any = { name: 'm', price }) =>
    account({ target: { id: 'p/m', provider: provider('p', [], fields), model }, usage, cache: 'miss', ...rest });

  it('count each dollar once', () => {
    assert.deepEqual(of({}), { cost: 20 });
    assert.deepEqual(of(PLAN), { cost: 0, saved: { ...NOTHING, subscription: 20 } });
    assert.deepEqual(of(LOCAL), { cost: 0, saved: { ...NOTHING, local: 20 } });
    assert.deepEqual(of(PLAN, { cache: 'hit' }), { cost: 0, saved: { ...NOTHING, cache: 20, tokens: 12 } });
    assert.deepEqual(of({}, { compressedTokens: 7 }), { cost: 20, saved: { ...NOTHING, compression: 7, tokens: 7 } });
  });

  it('value compressed tokens at what this prompt really cost', () => {
    const listPrice = (_: unknown, { inputTokens, cacheReadTokens }: any) => inputTokens - 0.9 * cacheReadTokens;
    const cachedUsage = { ...usage, cacheReadTokens: 10 };
    assert.equal(of({ listPrice }, { usage: cachedUsage, compressedTokens: 70 }).saved!.compression, 7);
  });

  it('make up no price', () => {
    const unpriced = of({}, { compressedTokens: 7 }, { name: 'm' });
    assert.deepEqual(unpriced, { cost: null, saved: { ...NOTHING, tokens: 7 } });
  });

  it('add up in the overview', async () => {
    const work = {
      ...(await vendorForTest(() => ({ text: 'Hi.', usage: { input: 10, output: 2 } }))).work,
      overrides: { '*': { price } },
    };
    const { gateway } = await gatewayForTest({ providers: { work, here: { ...work, location: 'local' } } });
    for (const model of ['work/large', 'work/large', 'work/large', 'here/large']) await ask(gateway, 'Hi', { model });
    const { cost, saved, cacheHits, month } = await gateway.json('GET', '/api/dashboard/overview');
    assert.deepEqual([cost, cacheHits, saved], [20, 2, { ...NOTHING, cache: 40, local: 20, tokens: 24 }]);
    assert.equal(month.saved, 60);
  });
});

describe("the month's forecast", () => {
  const day = (day: string, cost: number): any => ({
    day,
    calls: 1,
    errors: 0,
    cost,
    saved: { ...NOTHING, cache: 2 * cost },
  });
  const monthAt = (now: string, rows: any[]) => overviewOf(rows, 30, Date.parse(now)).month;

  it('extends the pace of the last seven days', () => {
    const steady = Array.from({ length: 10 }, (_, at) => day(`2027-04-${String(at + 1).padStart(2, '0')}`, 1));
    const month = monthAt('2027-04-11T00:00Z', [day('2027-03-20', 500), ...steady]);
    assert.deepEqual(month, { cost: 10, saved: 20, forecastCost: 30, forecastSaved: 60 });
  });

  it("takes a new user's first hour for a day's use, not an hour's", () => {
    assert.equal(monthAt('2027-04-21T00:00Z', [day('2027-04-21', 1)]).forecastCost, 11);
    assert.equal(monthAt('2027-04-21T00:00Z', []).forecastCost, 0);
  });
});
