import type { CallRecord } from '../core/call.ts';
import { GatewayError } from '../core/errors.ts';

const MAX_CALLS_IN_FLIGHT = 2048;

/** The calls under way. */
export interface Flights {
  /** Admits a call, which `signal` may cancel, and gives the function to call when it has ended. */
  takeOff(controller: AbortController, signal?: AbortSignal): (record?: CallRecord) => void;
  /** Refuses new calls, lets the others finish for a while, and ends the rest with an error that clients retry. */
  drain(graceMs: number): Promise<void>;
}

export function createFlights(onChange: (active: number, ended?: CallRecord) => void): Flights {
  const active = new Set<AbortController>();
  let onEmpty: (() => void) | undefined;
  let draining = false;
  const stopping = (): GatewayError =>
    new GatewayError('unavailable', 'The gateway is stopping. Try again.', { retryAfterMs: 1000 });

  function emptied(withinMs: number): Promise<void> {
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, active.size ? withinMs : 0);
      onEmpty = () => {
        clearTimeout(timer);
        resolve();
      };
    });
  }

  return {
    takeOff(controller, signal) {
      if (draining) throw stopping();
      if (active.size >= MAX_CALLS_IN_FLIGHT) {
        throw new GatewayError('rate_limited', `${MAX_CALLS_IN_FLIGHT} calls are already under way.`, {
          retryAfterMs: 1000,
        });
      }
      const cancel = (): void => controller.abort(new GatewayError('cancelled', 'The call was cancelled.'));
      if (signal?.aborted) cancel();
      signal?.addEventListener('abort', cancel);
      onChange(active.add(controller).size);
      return (record) => {
        signal?.removeEventListener('abort', cancel);
        active.delete(controller);
        onChange(active.size, record);
        if (!active.size) onEmpty?.();
      };
    },
    async drain(graceMs) {
      draining = true;
      await emptied(graceMs);
      for (const controller of active) controller.abort(stopping());
      // A client that has stopped reading must not hold the gateway open.
      await emptied(1000);
    },
  };
}
