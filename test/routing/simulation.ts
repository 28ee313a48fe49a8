/** Runs the real router, wallet, breakers and learner against five made-up models, on a simulated clock. */
import { answerStream, collect, textAnswer } from '../../src/core/answer.ts';
import { OWNER_CALLER } from '../../src/core/caller.ts';
import { GatewayError } from '../../src/core/errors.ts';
import type { Target } from '../../src/core/provider.ts';
import { promptRequest } from '../../src/core/request.ts';
import { LEARNING_INTERVAL } from '../../src/routing/learner/learner.ts';
import { MINUTE } from '../../src/routing/time.ts';
import { provider, rig, seededRandom, summary } from './support.ts';

export interface Model {
  name: string;
  /** The share of tries that go well. Half of the rest are errors, which cost nothing; half are answers cut short. */
  quality: number;
  degradesTo?: number;
  /** US dollars per million tokens in; output costs five times as much. */
  price: number;
  /** Calls in five hours, where quotas apply. */
  quota: number;
}

export const MODELS: Model[] = [
  { name: 'flagship', quality: 0.98, price: 5, quota: 60 },
  { name: 'workhorse', quality: 0.95, price: 3, quota: 150 },
  { name: 'compact', quality: 0.92, price: 1, quota: 120 },
  { name: 'bargain', quality: 0.93, degradesTo: 0.3, price: 0.6, quota: 200 },
  { name: 'weak', quality: 0.5, price: 0.8, quota: 300 },
];

export interface Scenario {
  seed: number;
  /** `auto`, `chain` (the models in order, each falling back to the next), or the one model to use. */
  strategy: string;
  calls: number;
  quotas?: boolean;
  models?: Model[];
  learner?: object;
}

export interface Outcome {
  /** The model that answered, if any. */
  model?: string;
  good: boolean;
  cost: number;
  /** The chance that this model's answer was good, which is `good` without the luck. */
  chance: number;
  /** The most success per dollar that any of the models offered at the time. */
  best: number;
}

export const DEGRADES_AT = 250;

const qualityOf = (model: Model, call: number) => (call >= DEGRADES_AT && model.degradesTo) || model.quality;
const chanceOf = (model: Model, call: number) => qualityOf(model, call) / (0.5 + qualityOf(model, call) / 2);
const costOf = ({ price }: Model) => (price * (1000 + 5 * 300)) / 1e6;

export async function simulate({ seed, strategy, calls, quotas, models = MODELS, learner }: Scenario) {
  const luck = seededRandom(seed);
  const ids = models.map(({ name }) => `${name}/model`);
  const world = rig(
    models.map(({ name, price }) =>
      provider(name, [{ name: 'model', price: { input: price, output: 5 * price } }], {
        billing: quotas ? 'subscription' : 'metered',
      }),
    ),
    {
      routing: { aliases: { chain: ids }, retries: { backoffSeconds: 0.001 }, learner },
      wallet: { pools: Object.fromEntries(models.map(({ name, quota }) => [name, { messages: quota, hours: 5 }])) },
    },
    { random: seededRandom(seed + 1e6) },
  );

  async function attempt(target: Target, quality: number) {
    const ticket = await world.wallet.admit(target, OWNER_CALLER, promptRequest(target.id, 'Hello'));
    let roll = 0;
    try {
      const events = await world.dispatcher.send(target, new AbortController().signal, () => {
        roll = luck();
        if (roll > (1 + quality) / 2) throw new GatewayError('upstream', 'Internal error.');
        return answerStream(textAnswer('Hello.'));
      });
      await collect(events);
      await ticket.settle({ served: true, cost: 0 });
      return roll < quality;
    } catch (error) {
      await ticket.settle({ served: false, cost: 0 });
      throw error;
    }
  }

  async function serve(call: number): Promise<Outcome> {
    const best = Math.max(...models.map((model) => chanceOf(model, call) / costOf(model)));
    const { targets } = await world.route(['auto', 'chain'].includes(strategy) ? strategy : `${strategy}/model`);
    const failedModels: string[] = [];
    for (const target of targets) {
      const model = models[ids.indexOf(target.id)]!;
      try {
        const good = await attempt(target, qualityOf(model, call));
        const finishReason = good ? 'stop' : 'length';
        world.history.push(summary({ time: world.clock.now, model: target.id, failedModels, finishReason }));
        return { model: model.name, good, cost: costOf(model), chance: chanceOf(model, call), best };
      } catch (error) {
        if ((error as GatewayError).kind !== 'quota_exhausted') failedModels.push(target.id);
      }
    }
    world.history.push(summary({ time: world.clock.now, failedModels, status: 'error' }));
    return { good: false, cost: 0, chance: 0, best };
  }

  const outcomes: Outcome[] = [];
  for (let call = 0; call < calls; call++) {
    if ((call * MINUTE) % LEARNING_INTERVAL === 0) await world.learn();
    outcomes.push(await serve(call));
    world.clock.now += MINUTE;
  }
  world.close();
  return outcomes;
}

export const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);

/** Success per dollar, as a share of what always taking the best model would have given. */
export function shareOfBest(outcomes: Outcome[]) {
  return sum(outcomes.map(({ chance }) => chance)) / sum(outcomes.map(({ cost, best }) => cost * best));
}

/** Calls that ended in an error or with a bad answer. */
export const failed = (outcomes: Outcome[]) => outcomes.filter(({ good }) => !good).length;
export const errors = (outcomes: Outcome[]) => outcomes.filter(({ model }) => !model).length;
