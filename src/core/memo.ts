import { hash } from 'node:crypto';

/**
 * Remembers a result for as long as its argument lives. The pipeline interns messages and tool lists, so a history
 * that an agent resends arrives as the same objects, and work memoized on them is done once.
 */
export function memoize<Key extends object, Result>(compute: (key: Key) => Result): (key: Key) => Result {
  const results = new WeakMap<Key, Result>();
  return (key) => {
    let result = results.get(key);
    if (result === undefined) {
      result = compute(key);
      results.set(key, result);
    }
    return result;
  };
}

export function digest(text: string): string {
  return hash('sha256', text, 'base64url').slice(0, 22);
}

/** The content's identity, for a message, a tool list or any other value that is never changed. */
export const digestOf: (value: object) => string = memoize((value) => digest(JSON.stringify(value)));
