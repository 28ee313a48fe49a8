import { setTimeout as sleep } from 'node:timers/promises';
import { GatewayError, toGatewayError } from '../../core/errors.ts';
import { type EventStream, hasContent, type StreamEvent, untilContent } from '../../core/events.ts';
import type { Target } from '../../core/provider.ts';
import type { Dispatcher } from '../contract.ts';
import type { RoutingHost } from '../host.ts';
import type { RoutingSettings } from '../settings.ts';
import { duration, SECOND } from '../time.ts';
import { type Breaker, createBreaker } from './breaker.ts';
import { cancellation, startWatchdog, type Watchdog } from './watchdog.ts';

type Batch = readonly StreamEvent[];

interface Limits {
  readonly firstMs: number;
  readonly stallMs: number;
  readonly totalMs: number;
}

export interface Dispatch extends Dispatcher {
  isOpen(target: Target): boolean;
}

/** A client can send any name to a provider that takes any. */
const MAX_BREAKERS = 1000;

export function createDispatcher(host: RoutingHost): Dispatch {
  const breakers = new Map<string, Breaker>();

  function breakerOf({ id }: Target): Breaker {
    let breaker = breakers.get(id);
    if (!breaker) {
      if (breakers.size >= MAX_BREAKERS) breakers.delete(breakers.keys().next().value as string);
      breaker = createBreaker(id, host);
      breakers.set(id, breaker);
    }
    return breaker;
  }

  return {
    async send(target, signal, open, options) {
      const limits = limitsOf(host.settings().routing.timeouts, options?.stream);
      const breaker = breakerOf(target);
      breaker.enter();
      for (let tries = 1; ; tries++) {
        if (signal.aborted) throw cancellation();
        const watchdog = startWatchdog(target.id, signal, limits.firstMs);
        try {
          return await untilContent(supervise(open(watchdog.signal), target.id, watchdog, breaker, limits));
        } catch (thrown) {
          const error = toGatewayError(thrown);
          watchdog.abort(error);
          const waitMs = breaker.state() === 'closed' ? retryDelay(host, target, error, tries) : undefined;
          if (waitMs === undefined) {
            breaker.failed(error);
            throw error;
          }
          options?.onRetry?.(error);
          await sleep(waitMs, undefined, { signal }).catch(() => {});
        }
      }
    },
    isOpen: ({ id }) => breakers.get(id)?.state() === 'open',
    breakers: () => Object.fromEntries([...breakers].map(([id, breaker]) => [id, breaker.state()])),
  };
}

/** An answer that is not streamed says nothing until it is complete. */
function limitsOf(timeouts: RoutingSettings['routing']['timeouts'], stream = false): Limits {
  return {
    firstMs: (stream ? timeouts.firstTokenSeconds : timeouts.wholeAnswerSeconds) * SECOND,
    stallMs: (stream ? timeouts.stallSeconds : timeouts.wholeAnswerSeconds) * SECOND,
    totalMs: timeouts.totalSeconds * SECOND,
  };
}

/**
 * How long to wait before trying the same model again, if at all. A call that timed out may still be billed, and a
 * failed call on a subscription may have drawn on the plan, so neither is sent twice.
 */
function retryDelay(host: RoutingHost, target: Target, error: GatewayError, tries: number): number | undefined {
  const { count, backoffSeconds, maxWaitSeconds } = host.settings().routing.retries;
  const passing = error.kind === 'rate_limited' || error.kind === 'upstream' || error.kind === 'unavailable';
  if (!passing || tries > count || target.provider.billing === 'subscription') return undefined;
  const longest = maxWaitSeconds * SECOND;
  const asked = error.facts.retryAfterMs;
  if (asked !== undefined) return asked <= longest ? asked : undefined;
  return Math.min(longest, backoffSeconds * SECOND * 2 ** (tries - 1) * (0.5 + host.random() / 2));
}

/** Puts a stream under its time limits, and tells the breaker how it ends. */
function supervise(
  source: EventStream,
  model: string,
  watchdog: Watchdog,
  breaker: Breaker,
  { stallMs, totalMs }: Limits,
): EventStream {
  const iterator = source[Symbol.asyncIterator]();
  const deadline = Date.now() + totalMs;
  let phase: 'waiting' | 'answering' | 'finished' = 'waiting';

  function leave(error?: GatewayError): void {
    if (error) watchdog.abort(error);
    else watchdog.release();
    // Not awaited: a source that hangs would hold up the caller's error.
    iterator.return?.().catch(() => {});
  }

  function onBatch(next: IteratorResult<Batch>): IteratorResult<Batch> {
    if (next.done) {
      if (phase === 'finished') watchdog.release();
      else fail(new GatewayError('upstream', `${model} ended its answer before it was complete.`));
    } else if (next.value.at(-1)?.type === 'finish') {
      phase = 'finished';
      breaker.succeeded();
    } else if (Date.now() > deadline) {
      fail(new GatewayError('timeout', `${model} had not finished after ${duration(totalMs)}.`));
    } else if (phase === 'waiting' && hasContent(next.value)) {
      phase = 'answering';
      watchdog.allowSilence(stallMs);
      breaker.answering();
    }
    return next;
  }

  function fail(thrown: unknown): never {
    const error = toGatewayError(thrown);
    leave(error);
    // An earlier failure may yet be tried again, and a call counts against the breaker once.
    if (phase === 'answering') breaker.failed(error);
    throw error;
  }

  const supervised: AsyncIterator<Batch> = {
    next: () => watchdog.wait(iterator.next()).then(onBatch, fail),
    async return() {
      leave(phase === 'finished' ? undefined : cancellation());
      return { done: true, value: undefined };
    },
  };
  return { [Symbol.asyncIterator]: () => supervised };
}
