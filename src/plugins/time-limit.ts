/** Stops waiting for a plugin's code at the limit. Its signal also aborts when `outer` does. */
export async function inTime<Result>(
  seconds: number,
  work: (signal: AbortSignal) => Result | Promise<Result>,
  outer?: AbortSignal,
): Promise<Result> {
  const limit = new AbortController();
  const abort = (): void => limit.abort();
  const timer = setTimeout(() => limit.abort(new Error(`It took more than ${seconds} s.`)), seconds * 1000);
  const ended = new Promise<never>((_, reject) =>
    limit.signal.addEventListener('abort', () => reject(limit.signal.reason)),
  );
  outer?.addEventListener('abort', abort);
  try {
    return await Promise.race([ended, work(limit.signal)]);
  } finally {
    clearTimeout(timer);
    outer?.removeEventListener('abort', abort);
  }
}
