import { GatewayError } from '../core/errors.ts';
import type { BridgeSettings } from './settings.ts';

/** Resolves, when it is the call's turn, to the function that ends the turn. That must be called once. */
export type Gate = (signal: AbortSignal) => Promise<() => void>;

export function createGate(display: string, settings: () => Pick<BridgeSettings, 'concurrency' | 'queue'>): Gate {
  const queue = new Set<() => void>();
  let running = 0;

  function admit(): void {
    for (const enter of queue) {
      if (running >= settings().concurrency) return;
      queue.delete(enter);
      running++;
      enter();
    }
  }

  function leave(): void {
    running--;
    admit();
  }

  return (signal) =>
    new Promise((resolve, reject) => {
      signal.throwIfAborted();
      if (running >= settings().concurrency && queue.size >= settings().queue) {
        const message = `${display} is serving ${running} calls and ${queue.size} more are waiting. Try again shortly, or raise bridges.concurrency.`;
        throw new GatewayError('rate_limited', message, { retryAfterMs: 1000 });
      }
      function enter(): void {
        signal.removeEventListener('abort', giveUp);
        resolve(leave);
      }
      function giveUp(): void {
        queue.delete(enter);
        reject(signal.reason);
      }
      signal.addEventListener('abort', giveUp, { once: true });
      queue.add(enter);
      admit();
    });
}
