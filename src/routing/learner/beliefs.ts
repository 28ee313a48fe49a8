import type { Price, Target } from '../../core/provider.ts';
import type { Tally, TaskEvidence } from './evidence.ts';

/** What other gateways say of a model at a task, and how many calls of our own that is worth. */
export interface Hearsay {
  readonly success: number;
  readonly weight: number;
}

export interface Belief {
  readonly target: Target;
  readonly calls: number;
  readonly peerWeight: number;
  readonly success: number;
  /** How good the model may yet be, going by our own calls alone, so that no peer can talk us out of trying it. */
  readonly hope: number;
  /** There is enough evidence to act on. */
  readonly known: boolean;
  readonly cost: number;
}

/** A model is first taken to be decent, as firmly as if it had made this many calls. */
const PRIOR = { success: 0.8, weight: 2 };
const KNOWN_WEIGHT = 4;
const HOPE_DEVIATIONS = 2;
/** Hearsay fades as our own calls add up, and is gone at this weight. */
const SELF_RELIANT_WEIGHT = 15;
const REFUTING_GAP = 0.5;

/** An unknown price is taken as that of a large model, never as zero. */
const ASSUMED_PRICE: Price = { input: 3, output: 15 };
/** A model that charges nothing still takes the machine's time. */
const LEAST_PRICE: Price = { input: 0.02, output: 0.08 };
/** What a call on an untouched plan is worth, as a share of its list price. It doubles as the quota halves. */
const PLAN_SHARE = 0.1;

function costOf({ provider, model }: Target, left: number, task: TaskEvidence | undefined): number {
  const input = task?.inputTokens ? task.inputTokens / task.answered : 1000;
  const output = task?.outputTokens ? task.outputTokens / task.answered : 300;
  const at = (price: Price): number => (input * price.input + output * price.output) / 1e6;
  if (provider.billing === 'free') return at(LEAST_PRICE);
  const listed = Math.max(at(model.price ?? ASSUMED_PRICE), at(LEAST_PRICE));
  return provider.billing === 'subscription' ? (listed * PLAN_SHARE) / left : listed;
}

export function believe(target: Target, left: number, task: TaskEvidence | undefined, hearsay?: Hearsay): Belief {
  const own: Omit<Tally, 'successes'> = task?.models.get(target.id) ?? { calls: 0, weight: 0, weightedSuccesses: 0 };
  const weight = PRIOR.weight + own.weight;
  const successes = PRIOR.weight * PRIOR.success + own.weightedSuccesses;
  const mean = successes / weight;
  const peerWeight = (hearsay?.weight ?? 0) * Math.max(0, 1 - own.weight / SELF_RELIANT_WEIGHT);
  return {
    target,
    calls: own.calls,
    peerWeight,
    success: (successes + peerWeight * (hearsay?.success ?? 0)) / (weight + peerWeight),
    hope: Math.min(1, mean + HOPE_DEVIATIONS * Math.sqrt((mean * (1 - mean)) / (weight + 1))),
    known: own.weight + peerWeight >= KNOWN_WEIGHT,
    cost: costOf(target, left, task),
  };
}

/** Whether our own calls show that what peers say of a model is far from true. */
export function refutes(own: Tally | undefined, hearsay: Hearsay | undefined): boolean {
  if (!own || !hearsay || own.weight < KNOWN_WEIGHT) return false;
  return Math.abs(own.weightedSuccesses / own.weight - hearsay.success) > REFUTING_GAP;
}

export function paretoFront(beliefs: readonly Belief[]): Belief[] {
  const beats = (a: Belief, b: Belief): boolean =>
    a.success >= b.success && a.cost <= b.cost && (a.success > b.success || a.cost < b.cost);
  return beliefs.filter((belief) => !beliefs.some((other) => beats(other, belief)));
}

/** The least chance of success that is acceptable, since by price alone a cheap model that mostly fails would win. */
function standard(beliefs: readonly Belief[], tolerance: number): number {
  return (1 - tolerance) * Math.max(...beliefs.map(({ success }) => success));
}

function highest(beliefs: readonly Belief[], score: (belief: Belief) => number): Belief | undefined {
  return beliefs.reduce<Belief | undefined>(
    (best, each) => (best && score(best) >= score(each) ? best : each),
    undefined,
  );
}

/** The most success per cost among the acceptable models of the front. Untried models serve if the known are poor. */
export function bestBet(beliefs: readonly Belief[], tolerance: number): Belief | undefined {
  const least = standard(beliefs, tolerance);
  const acceptable = beliefs.filter(({ success }) => success >= least);
  const known = acceptable.filter(({ known }) => known);
  return highest(paretoFront(known.length ? known : acceptable), ({ success, cost }) => success / cost);
}

/** The best of the other known models, for when the chosen one fails. */
export function runnerUp(beliefs: readonly Belief[], chosen: Belief, tolerance: number): Belief | undefined {
  const next = bestBet(
    beliefs.filter((belief) => belief !== chosen),
    tolerance,
  );
  return next?.known ? next : undefined;
}

/**
 * A model that would displace the best bet if it were as good as it may be. Prices are known beforehand, so no call
 * is spent on a model that is too dear to win even if it never failed.
 */
export function challenger(
  beliefs: readonly Belief[],
  best: Belief,
  tolerance: number,
  dice: number,
): Belief | undefined {
  const least = standard([best, ...beliefs], tolerance);
  const hopefuls = beliefs.filter(
    (each) => each !== best && each.hope >= least && each.hope / each.cost > best.success / best.cost,
  );
  // One new model at a time, the most promising first, reaches a verdict sooner than a little of each.
  const untried = hopefuls.filter(({ calls }) => calls <= KNOWN_WEIGHT);
  return highest(untried, ({ hope, cost }) => hope / cost) ?? hopefuls[Math.floor(dice * hopefuls.length)];
}
