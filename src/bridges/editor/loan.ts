import { randomUUID } from 'node:crypto';
import { EventEmitter, on } from 'node:events';
import { GatewayError } from '../../core/errors.ts';
import type { ChatRequest } from '../../core/request.ts';
import type { Offer, Order, Report } from './protocol.ts';

/** This also ends the circle of another extension's model that is itself pointed at the gateway. */
export const MAX_CALLS = 16;

/** What one window lends, and the calls that it is serving. */
export interface Loan {
  readonly id: string;
  offer: Offer;
  ask(vendor: string, request: ChatRequest, signal: AbortSignal): AsyncIterable<Report>;
  /** A report for a call that has ended is dropped: it crossed the cancellation on its way. */
  report(callId: string, report: Report): void;
  close(): void;
}

export function createLoan(offer: Offer, send: (order: Order) => void): Loan {
  const calls = new Map<string, EventEmitter<{ report: [Report] }>>();

  async function* ask(vendor: string, request: ChatRequest, signal: AbortSignal): AsyncIterable<Report> {
    if (calls.size >= MAX_CALLS) {
      throw new GatewayError('rate_limited', `The editor is already serving ${MAX_CALLS} calls.`);
    }
    const id = randomUUID();
    const inbox = new EventEmitter<{ report: [Report] }>();
    const reports = on(inbox, 'report', { signal }) as AsyncIterable<[Report]>;
    calls.set(id, inbox);
    let ended = false;
    try {
      send({ type: 'call', id, vendor, request });
      for await (const [report] of reports) {
        ended = Boolean(report.done || report.error);
        yield report;
        if (ended) return;
      }
    } finally {
      calls.delete(id);
      if (!ended) send({ type: 'cancel', id });
    }
  }

  return {
    id: randomUUID(),
    offer,
    ask,
    report: (callId, report) => void calls.get(callId)?.emit('report', report),
    close() {
      const error = { kind: 'unavailable', message: 'The editor window that was serving this call closed.' } as const;
      for (const inbox of calls.values()) inbox.emit('report', { parts: [], error });
    },
  };
}
