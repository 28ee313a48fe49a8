import { setTimeout as sleep } from 'node:timers/promises';
import { type Answer, createCollector } from '../../core/answer.ts';
import { toGatewayError } from '../../core/errors.ts';
import type { EventStream } from '../../core/events.ts';

/** Lets identical calls in flight share one upstream call: the first streams, and the others get its whole answer. */
export interface SharedCalls<Result> {
  isUnderWay(key: string): boolean;
  /** Fails as the first call does. Gives nothing if that was cancelled, so that a waiting call can take its place. */
  join(key: string, signal: AbortSignal): Promise<Result | undefined>;
  /** Calls that come while `keep` is still at work get its result too. */
  lead(
    key: string,
    signal: AbortSignal,
    ask: () => Promise<EventStream>,
    keep: (answer: Answer) => Promise<Result>,
  ): Promise<EventStream>;
}

/** The first call moves at its own client's pace, and that client may have stopped reading. */
const LONGEST_WAIT_MS = 300_000;

export function createSharedCalls<Result>(): SharedCalls<Result> {
  const underWay = new Map<string, Promise<Result | undefined>>();

  return {
    isUnderWay: (key) => underWay.has(key),

    async join(key, signal) {
      const first = underWay.get(key);
      const settled = new AbortController();
      const patience = sleep(LONGEST_WAIT_MS, undefined, {
        signal: AbortSignal.any([signal, settled.signal]),
        ref: false,
      });
      // A timer left running would keep the answer in memory for all that time.
      const result = await Promise.race([first, patience]).finally(() => settled.abort());
      if (underWay.get(key) === first) underWay.delete(key);
      return result;
    },

    async lead(key, signal, ask, keep) {
      let settle: (result?: Promise<Result>) => void;
      let fail: (thrown: unknown) => void = () => {};
      const ended = new Promise<Result | undefined>((resolve, reject) => {
        settle = resolve;
        fail = (thrown) => (toGatewayError(thrown).kind === 'cancelled' ? resolve(undefined) : reject(thrown));
      });
      const forget = (): unknown => underWay.get(key) === ended && underWay.delete(key);
      ended.then(forget, forget);
      underWay.set(key, ended);
      signal.addEventListener('abort', () => settle(), { once: true });

      async function* watch(events: EventStream): EventStream {
        const collector = createCollector();
        try {
          for await (const batch of events) {
            collector.push(batch);
            if (batch.at(-1)?.type === 'finish') settle(keep(collector.answer()));
            yield batch;
          }
        } catch (error) {
          fail(error);
          throw error;
        } finally {
          settle();
        }
      }

      return ask().then(watch, (error: unknown) => {
        fail(error);
        throw error;
      });
    },
  };
}
