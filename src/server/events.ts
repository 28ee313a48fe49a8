import type { CallRecord, CallSummary } from '../core/call.ts';
import { summaryOf } from '../store/packing.ts';
import type { GatewayEvent, Subject } from './api.ts';

type Listener = (event: GatewayEvent) => void;

/** Tells panels and status bars what happened. */
export interface EventHub {
  changed(subject: Subject): void;
  calls(active: number, ended?: CallRecord): void;
  /** A listener with a `user` hears of that user's calls alone. Gives the function that unsubscribes. */
  subscribe(listener: Listener, user?: string): () => void;
}

interface Subscriber {
  readonly listener: Listener;
  readonly user?: string;
  last?: CallSummary;
}

/** Events are gathered for this long, so that a busy gateway does not flood its windows. */
const GATHER_MS = 100;

export function createEventHub(): EventHub {
  const subscribers = new Set<Subscriber>();
  const pending = new Set<Subject | 'calls'>();
  let active = 0;

  function flush(): void {
    const subjects = [...pending];
    pending.clear();
    for (const { listener, last } of subscribers) {
      for (const subject of subjects)
        listener(subject === 'calls' ? { type: 'calls', active, last } : { type: 'changed', subject });
    }
  }

  function announce(subject: Subject | 'calls'): void {
    if (!subscribers.size) return;
    if (!pending.size) setTimeout(flush, GATHER_MS).unref();
    pending.add(subject);
  }

  return {
    changed: announce,
    calls(count, ended) {
      active = count;
      for (const subscriber of subscribers) {
        if (ended && (subscriber.user ?? ended.user) === ended.user) subscriber.last = summaryOf(ended);
      }
      announce('calls');
    },
    subscribe(listener, user) {
      const subscriber = { listener, user };
      subscribers.add(subscriber);
      listener({ type: 'calls', active });
      return () => subscribers.delete(subscriber);
    },
  };
}
