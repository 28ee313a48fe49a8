import { GatewayError } from '../../core/errors.ts';
import { duration } from '../time.ts';

/** Watches over one try at an upstream. It counts only the time spent waiting, so a slow reader is no stall. */
export interface Watchdog {
  readonly signal: AbortSignal;
  /** Rejects on silence or cancellation, whether or not the upstream heeds the signal. */
  wait<Result>(pending: Promise<Result>): Promise<Result>;
  allowSilence(ms: number): void;
  abort(error: GatewayError): void;
  release(): void;
}

export function cancellation(): GatewayError {
  return new GatewayError('cancelled', 'The call was cancelled.');
}

export function startWatchdog(model: string, caller: AbortSignal, firstSilenceMs: number): Watchdog {
  const controller = new AbortController();
  let silenceMs = firstSilenceMs;
  let timer = setTimeout(onSilence, silenceMs);
  let interrupt: ((error: GatewayError) => void) | undefined;
  let failure: GatewayError | undefined;

  function onSilence(): void {
    if (interrupt) abort(new GatewayError('timeout', `${model} sent nothing for ${duration(silenceMs)}.`));
  }

  function onCancel(): void {
    abort(cancellation());
  }

  function release(): void {
    clearTimeout(timer);
    caller.removeEventListener('abort', onCancel);
  }

  function abort(error: GatewayError): void {
    failure ??= error;
    release();
    interrupt?.(failure);
    controller.abort();
  }

  caller.addEventListener('abort', onCancel);
  return {
    signal: controller.signal,
    abort,
    release,
    wait: (pending) =>
      new Promise((resolve, reject) => {
        interrupt = reject;
        if (failure) reject(failure);
        else timer.refresh();
        pending.then((result) => {
          interrupt = undefined;
          resolve(result);
        }, reject);
      }),
    allowSilence(ms) {
      if (ms === silenceMs || failure) return;
      clearTimeout(timer);
      silenceMs = ms;
      timer = setTimeout(onSilence, ms);
    },
  };
}
