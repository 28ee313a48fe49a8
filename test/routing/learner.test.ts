import assert from 'node:assert/strict';
import { mock } from 'node:test';
import type { CallSummary } from '../../src/core/call.ts';
import { gatherEvidence } from '../../src/routing/learner/evidence.ts';
import { DAY, MINUTE } from '../../src/routing/time.ts';
import { eventually } from '../support/gateway.ts';
import { errors, MODELS, type Scenario, shareOfBest, simulate, sum } from './simulation.ts';
import { PLAN, provider, rig, START, summary } from './support.ts';

const at = (dollars: number) => [{ name: 'm', price: { input: dollars, output: dollars } }];
const calls = (count: number, model: string, fields: Partial<CallSummary> = {}) =>
  Array.from({ length: count }, () => summary({ model, ...fields }));
const CUT_OFF = { finishReason: 'length' } as const;

describe('what counts as success', () => {
  /** Takes calls oldest first. */
  function score(...history: Partial<CallSummary>[]) {
    const tally = gatherEvidence(history.map(summary).reverse(), START, DAY).get('chat')?.models.get('work/large');
    return `${tally?.successes ?? 0}/${tally?.calls ?? 0}`;
  }

  it('is no error, refusal, cut-off, invalid tool call or thumb down', () => {
    assert.equal(score({}, { ...CUT_OFF, rating: 1 }), '2/2');
    const faults: Partial<CallSummary>[] = [
      { status: 'error', errorKind: 'upstream' },
      { finishReason: 'refusal' },
      CUT_OFF,
      { invalidToolCall: true },
      { rating: -1 },
      { model: 'other/m', failedModels: ['work/large'] },
    ];
    assert.equal(score(...faults), '0/6');
  });

  it("leaves out the caller's mistakes, empty quotas, cancelled calls and the cache", () => {
    const error = (errorKind: any) => ({ status: 'error', errorKind }) as const;
    assert.equal(
      score(error('invalid_request'), error('quota_exhausted'), { status: 'cancelled' }, { cache: 'hit' }),
      '0/0',
    );
  });

  it('takes an immediate retry for a failure, but not a later, parallel, replayed or cached one', () => {
    const again = (fields: Partial<CallSummary>) =>
      score({ fingerprint: 'same' }, { fingerprint: 'same', time: START + 5000, ...fields });
    assert.equal(again({}), '1/2');
    for (const fields of [{ time: START + 10 * MINUTE }, { time: START }, { entry: 'replay' }])
      assert.equal(again(fields), '2/2');
    assert.equal(again({ cache: 'hit' }), '1/1');
  });
});

describe('the learner', () => {
  const pair = (learner = { explore: 0 }) =>
    rig([provider('dear', at(9)), provider('cheap', at(1))], { routing: { learner } });

  it('does not act on a small sample', async () => {
    const world = pair();
    world.history.push(...calls(20, 'dear/m'), ...calls(2, 'cheap/m'));
    assert.equal(await world.first('auto'), 'dear/m');
    world.history.push(...calls(4, 'cheap/m'));
    await world.learn();
    assert.equal(await world.first('auto'), 'cheap/m');
  });

  it('forgets old calls', async () => {
    const world = pair();
    world.history.push(...calls(20, 'cheap/m', CUT_OFF), ...calls(5, 'cheap/m'), ...calls(20, 'dear/m'));
    assert.equal(await world.first('auto'), 'dear/m');
    world.clock.now += 27 * DAY;
    world.history.push(...['cheap/m', 'dear/m'].flatMap((model) => calls(5, model, { time: world.clock.now })));
    await world.learn();
    assert.equal(await world.first('auto'), 'cheap/m');
  });

  it('explores a little, and only models that could win', async () => {
    const world = rig([provider('known', at(3)), provider('cheap', at(1)), provider('dear', at(9))]);
    world.history.push(...calls(20, 'known/m'));
    const picks: string[] = [];
    for (let call = 0; call < 1000; call++) picks.push(await world.first('auto'));
    const trials = picks.filter((id) => id !== 'known/m');
    assert.deepEqual([...new Set(trials)], ['cheap/m']);
    assert.ok(trials.length > 60 && trials.length < 140, `${trials.length} trials`);
  });

  it('prices a plan by how scarce its quota is', async () => {
    const world = rig([provider('plan', at(3), PLAN), provider('key', at(1))], {
      routing: { learner: { explore: 0 } },
    });
    world.history.push(...calls(20, 'plan/m'), ...calls(20, 'key/m'));
    assert.equal(await world.first('auto'), 'plan/m');
    await world.wallet.report('plan', { windows: [{ name: '5 hours', used: 0.9 }] });
    assert.equal(await world.first('auto'), 'key/m');
  });

  it('reads the history every 15 minutes', async () => {
    mock.timers.enable({ apis: ['setInterval'] });
    try {
      const world = pair();
      assert.equal(await world.first('auto'), 'dear/m');
      world.history.push(...calls(20, 'cheap/m'));
      mock.timers.tick(15 * MINUTE - 1);
      assert.equal(await world.first('auto'), 'dear/m');
      mock.timers.tick(1);
      await eventually(async () => (await world.first('auto')) === 'cheap/m');
    } finally {
      mock.timers.reset();
    }
  });
});

describe('the simulation of five models, one of which degrades', () => {
  const runs = (scenario: Omit<Scenario, 'seed'>) =>
    Promise.all([1, 2, 3, 4, 5].map((seed) => simulate({ ...scenario, seed })));

  it('comes within 5% of the best success per cost after 500 calls', async () => {
    const later = (await runs({ strategy: 'auto', calls: 1000 })).flatMap((run) => run.slice(500));
    assert.ok(shareOfBest(later) >= 0.95, `${shareOfBest(later)}`);
  });

  it('fails at most a tenth as many calls under quotas as any fixed choice', async () => {
    const failures = async (strategy: string) => sum((await runs({ strategy, calls: 500, quotas: true })).map(errors));
    const auto = await failures('auto');
    for (const { name } of MODELS) assert.ok(auto * 10 <= (await failures(name)), `${auto} against ${name}`);
  });
});
