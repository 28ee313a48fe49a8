import type { CallSummary, TaskType } from '../../core/call.ts';
import { callerKey } from '../../core/caller.ts';
import { isModelFault } from '../failures.ts';
import { MINUTE } from '../time.ts';

/** How one model has done at one task. */
export interface Tally {
  calls: number;
  successes: number;
  /** The same with each call weighted by how recent and how telling it is. */
  weight: number;
  weightedSuccesses: number;
}

export interface TaskEvidence {
  readonly models: Map<string, Tally>;
  /** Over the calls that were answered, for the size of a typical one. */
  answered: number;
  inputTokens: number;
  outputTokens: number;
}

export type Evidence = ReadonlyMap<TaskType, TaskEvidence>;

/** The same conversation sent again this soon after its answer means that the answer would not do. */
const RETRY_WINDOW = 2 * MINUTE;
/** A person's verdict says more than the absence of an error. */
const RATING_WEIGHT = 3;
/** Each newer call to a model discounts those before it, so a model that degrades is noticed however busy it was. */
const DISCOUNT = 0.97;
/** These repeat a conversation on purpose. */
const REPEATING_ENTRIES: ReadonlySet<string> = new Set(['race', 'replay', 'batch', 'judge']);

/** Whether the model did well; undefined when the call says nothing about the model. */
function succeeded(call: CallSummary, retried: boolean): boolean | undefined {
  if (call.rating) return call.rating > 0;
  if (call.status === 'error' && isModelFault(call.errorKind)) return false;
  if (call.status !== 'ok') return undefined;
  return !retried && !call.invalidToolCall && call.finishReason !== 'length' && call.finishReason !== 'refusal';
}

/** Takes calls newest first. */
export function gatherEvidence(calls: readonly CallSummary[], now: number, halfLifeMs: number): Evidence {
  const evidence = new Map<TaskType, TaskEvidence>();
  const sentNextAt = new Map<string, number>();

  for (const call of calls) {
    // An answer from the cache says nothing new of the model, and asking for it is no retry.
    if (call.operation !== 'chat' || call.cache === 'hit' || call.cache === 'semantic') continue;
    const task = evidence.get(call.task) ?? { models: new Map(), answered: 0, inputTokens: 0, outputTokens: 0 };
    evidence.set(call.task, task);

    let retried = false;
    if (!REPEATING_ENTRIES.has(call.entry)) {
      const key = `${callerKey({ user: call.user, name: call.caller })} ${call.fingerprint}`;
      // A second call that began before the first had ended is a parallel sample, not a retry.
      const gap = (sentNextAt.get(key) ?? Infinity) - (call.time + call.durationMs);
      retried = gap >= -1 && gap <= RETRY_WINDOW;
      sentNextAt.set(key, call.time);
    }

    const freshness = 0.5 ** (Math.max(0, now - call.time) / halfLifeMs);
    const success = succeeded(call, retried);
    if (success !== undefined) count(task, call.model, success, freshness * (call.rating ? RATING_WEIGHT : 1));
    for (const model of call.failedModels ?? []) count(task, model, false, freshness);
    if (call.status === 'ok') {
      task.answered++;
      task.inputTokens += call.inputTokens;
      task.outputTokens += call.outputTokens;
    }
  }
  return evidence;
}

function count({ models }: TaskEvidence, model: string, success: boolean, importance: number): void {
  const tally = models.get(model) ?? { calls: 0, successes: 0, weight: 0, weightedSuccesses: 0 };
  models.set(model, tally);
  const weight = importance * DISCOUNT ** tally.calls;
  tally.calls++;
  tally.weight += weight;
  if (!success) return;
  tally.successes++;
  tally.weightedSuccesses += weight;
}
