import type { CallSummary, TaskType } from '../../core/call.ts';
import { messageOf } from '../../core/errors.ts';
import type { Target } from '../../core/provider.ts';
import type { BeliefView } from '../contract.ts';
import type { RoutingHost } from '../host.ts';
import { DAY, MINUTE } from '../time.ts';
import type { Room } from '../wallet/wallet.ts';
import { type Belief, believe, bestBet, challenger, type Hearsay, paretoFront, refutes, runnerUp } from './beliefs.ts';
import { type Evidence, gatherEvidence } from './evidence.ts';

export const LEARNING_INTERVAL = 15 * MINUTE;

export type HearsayOf = (task: TaskType, target: Target) => Hearsay | undefined;

export interface Question {
  readonly task: TaskType;
  readonly targets: readonly Target[];
  /** Those of the targets that this call may be used to try out. */
  readonly explorable: readonly Target[];
  readonly room: Room;
}

export interface Choice {
  /** The first choice, and perhaps a second. */
  readonly targets: readonly Target[];
  readonly reason: string;
}

export interface Lessons {
  readonly evidence: Evidence;
  readonly hearsay: HearsayOf;
  readonly learnedAt?: number;
}

export interface Learner {
  /** Reads the history. */
  learn(): Promise<Lessons>;
  /** Takes in what peers have reported since. */
  listen(): Promise<void>;
  /** What was last read, reading first if that never happened. */
  lessons(): Promise<Lessons>;
  /** Gives nothing until there is evidence, which leaves the choice to the rules. */
  choose(question: Question): Promise<Choice | undefined>;
  explain(question: Omit<Question, 'explorable'>): Promise<BeliefView[]>;
}

const MAX_CALLS = 5000;
/** Small enough that taking in a page does not hold up calls. */
const PAGE = 500;
const HALF_LIVES_READ = 4;
/** Own calls of a task before the learner overrules the user's order, unless peers have told it more. */
const WARM_UP_CALLS = 10;

export function createLearner(host: RoutingHost, listen: () => Promise<HearsayOf>): Learner {
  let latest: Lessons | undefined;
  let first: Promise<Lessons> | undefined;

  async function recentCalls(since: number): Promise<CallSummary[]> {
    const calls: CallSummary[] = [];
    let cursor: string | undefined;
    do {
      const page = await host.storage.calls.list({ since, limit: PAGE, cursor });
      calls.push(...page.calls);
      cursor = page.next;
    } while (cursor && calls.length < MAX_CALLS);
    return calls;
  }

  async function learn(): Promise<Lessons> {
    const now = host.now();
    const halfLifeMs = host.settings().routing.learner.halfLifeDays * DAY;
    try {
      const evidence = gatherEvidence(await recentCalls(now - HALF_LIVES_READ * halfLifeMs), now, halfLifeMs);
      latest = { evidence, hearsay: await listen(), learnedAt: now };
      host.changed('routing');
    } catch (error) {
      host.log('warn', `The learner could not read the history: ${messageOf(error)}`);
      latest ??= { evidence: new Map(), hearsay: () => undefined };
    }
    return latest;
  }

  async function lessons(): Promise<Lessons> {
    if (latest) return latest;
    first ??= learn();
    return first;
  }

  async function weigh({ task, targets, room }: Omit<Question, 'explorable'>): Promise<[Belief[], Belief?]> {
    const { evidence, hearsay } = await lessons();
    const own = evidence.get(task);
    // Peers who are that wrong about one model are not believed about the ones that we have yet to try.
    const credible = !targets.some((target) => refutes(own?.models.get(target.id), hearsay(task, target)));
    const beliefs = targets.map((target) =>
      believe(target, room(target), own, credible ? hearsay(task, target) : undefined),
    );
    const calls = beliefs.reduce((sum, belief) => sum + belief.calls, 0);
    const informed = calls >= WARM_UP_CALLS || beliefs.some(({ peerWeight }) => peerWeight > 0);
    const { enabled, tolerance } = host.settings().routing.learner;
    return [
      beliefs,
      enabled && informed && beliefs.some(({ known }) => known) ? bestBet(beliefs, tolerance) : undefined,
    ];
  }

  return {
    learn,
    lessons,
    async listen() {
      const hearsay = await listen();
      latest &&= { ...latest, hearsay };
      host.changed('routing');
    },
    async choose(question) {
      const { enabled, explore, tolerance } = host.settings().routing.learner;
      if (!enabled) return undefined;
      const [beliefs, best] = await weigh(question);
      if (!best) return undefined;
      const open = beliefs.filter(({ target }) => question.explorable.includes(target));
      const trial = host.random() < explore ? challenger(open, best, tolerance, host.random()) : undefined;
      const { target, success, calls, peerWeight, cost } = trial ?? best;
      const basis = `${calls} calls${peerWeight ? " and peers' reports" : ''}`;
      const figures = `${Math.round(success * 100)}% success by ${basis}, $${cost.toPrecision(2)} a call`;
      const reason = trial
        ? `The learner tried a model that may beat ${best.target.id} at ${question.task} (${figures}).`
        : `The learner chose the most success per cost at ${question.task} (${figures}).`;
      const second = trial ? best : runnerUp(beliefs, best, tolerance);
      return { targets: second ? [target, second.target] : [target], reason };
    },
    async explain(question) {
      const [beliefs, best] = await weigh(question);
      const front = paretoFront(beliefs.filter((belief) => belief.known || belief === best));
      return beliefs
        .filter((belief) => belief.calls || belief.peerWeight || belief === best)
        .sort((a, b) => a.cost - b.cost)
        .map((belief) => {
          const { target, calls, peerWeight, success, cost } = belief;
          return {
            model: target.id,
            calls,
            peerWeight,
            success,
            cost,
            front: front.includes(belief),
            chosen: belief === best,
          };
        });
    },
  };
}
