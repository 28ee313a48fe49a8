import { setImmediate } from 'node:timers/promises';
import { messageOf } from '../core/errors.ts';
import type { Log } from '../core/provider.ts';

/** Runs tasks one at a time, in the order given. */
export type Turns = <Result>(task: () => Result | Promise<Result>) => Promise<Result>;

export function takeTurns(): Turns {
  let last: Promise<unknown> = Promise.resolve();
  return (task) => {
    const result = last.then(task);
    last = result.catch(() => {});
    return result;
  };
}

export const MAX_GROUP = 100;

/** Whatever arrives while one commit is under way goes into the next, so the cost of a commit is shared under load. */
export function groupCommits<Item>(
  inTurn: Turns,
  commit: (items: readonly Item[]) => Promise<void>,
): (item: Item) => Promise<void> {
  let open: { readonly items: Item[]; readonly committed: Promise<void> } | undefined;
  return (item) => {
    if (!open || open.items.length >= MAX_GROUP) {
      const items: Item[] = [];
      const committed = inTurn(async () => {
        await setImmediate();
        if (open?.items === items) open = undefined;
        await commit(items);
      });
      open = { items, committed };
    }
    open.items.push(item);
    return open.committed;
  };
}

/** Repeats a chore without keeping the process alive. The function returned stops it, and waits for a run under way. */
export function repeat(intervalMs: number, log: Log, chore: () => Promise<unknown>): () => Promise<void> {
  let running: Promise<void> | undefined;
  let lastProblem: string | undefined;
  async function runOnce(): Promise<void> {
    const problem = await chore().then(() => undefined, messageOf);
    if (problem && problem !== lastProblem) log('warn', problem);
    lastProblem = problem;
    running = undefined;
  }
  const timer = setInterval(() => {
    running ??= runOnce();
  }, intervalMs).unref();
  return async () => {
    clearInterval(timer);
    await running;
  };
}
