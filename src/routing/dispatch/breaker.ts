import { GatewayError } from '../../core/errors.ts';
import type { BreakerState } from '../contract.ts';
import { OUTAGES } from '../failures.ts';
import type { RoutingHost } from '../host.ts';
import { duration, HOUR, SECOND } from '../time.ts';

export interface Breaker {
  state(): BreakerState;
  /** Fails while the breaker is open. After that it lets one call through in each cool-down. */
  enter(): void;
  /** The model has begun to answer. Its failures are forgotten only once an answer ends well. */
  answering(): void;
  succeeded(): void;
  failed(error: GatewayError): void;
}

/** However long a vendor asks to be left alone, one call checks after this time. */
const LONGEST_PAUSE = HOUR;

export function createBreaker(model: string, { settings, now, log, changed }: RoutingHost): Breaker {
  let failures = 0;
  let pause: { until: number; readonly cause: GatewayError } | undefined;
  const cooldown = (): number => settings().routing.breaker.cooldownSeconds * SECOND;

  function open(ms: number, cause: GatewayError): void {
    pause = { until: now() + ms, cause };
    log('warn', `${model} is skipped for ${duration(ms)} (${cause.kind}).`);
    changed('routing');
  }

  function answering(): void {
    // An answer to an earlier call says nothing about a rate limit that was announced since.
    if (!pause || pause.cause.kind === 'rate_limited') return;
    pause = undefined;
    changed('routing');
  }

  return {
    answering,
    state() {
      if (!pause) return 'closed';
      if (now() < pause.until) return 'open';
      return pause.cause.kind === 'rate_limited' ? 'closed' : 'half-open';
    },
    enter() {
      if (!pause) return;
      const retryAfterMs = pause.until - now();
      const limited = pause.cause.kind === 'rate_limited';
      if (retryAfterMs > 0) {
        // The last failure may be another user's, so its own words are not passed on.
        const why = limited ? 'is rate-limited by its provider' : `has failed repeatedly (${pause.cause.kind})`;
        const message = `${model} ${why}. Try again in ${duration(retryAfterMs)}, or use another model.`;
        throw new GatewayError(limited ? 'rate_limited' : 'unavailable', message, { retryAfterMs });
      }
      if (limited) pause = undefined;
      else pause.until = now() + cooldown();
    },
    succeeded() {
      failures = 0;
      answering();
    },
    failed(error) {
      const { breaker, retries } = settings().routing;
      const asked = Math.min(error.facts.retryAfterMs ?? 0, LONGEST_PAUSE);
      const longWait = asked > retries.maxWaitSeconds * SECOND;
      if (OUTAGES.has(error.kind)) {
        if (++failures >= breaker.failures) open(Math.max(asked, cooldown()), error);
        else if (longWait) open(asked, error);
      } else if (error.kind === 'rate_limited' && longWait) open(asked, error);
      else if (error.kind !== 'cancelled') answering();
    },
  };
}
