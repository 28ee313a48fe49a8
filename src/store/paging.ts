import type { CallSummary } from '../core/call.ts';
import { GatewayError } from '../core/errors.ts';
import type { CallFilter, CallPage } from '../core/storage.ts';

/** A place in the history that stays put while calls come and go. */
export interface Position {
  readonly time: number;
  readonly seq: number;
}

export interface Hit extends Position {
  readonly call: CallSummary;
}

export function parseCursor(cursor: string | undefined): Position | undefined {
  if (cursor === undefined) return undefined;
  const match = /^(\d{1,16}(?:\.\d+)?)_(\d{1,16})$/.exec(cursor);
  if (match) return { time: Number(match[1]), seq: Number(match[2]) };
  throw new GatewayError('invalid_request', 'cursor: Expected the `next` of an earlier page.', { param: 'cursor' });
}

export function searchesText({ q, reasoning }: CallFilter): boolean {
  return Boolean(q || reasoning);
}

/** `hits` are newest first, and run past the limit if there is another page. */
export function pageOf(hits: readonly Hit[], limit: number, total: number, partial: boolean): CallPage {
  const last = hits.length > limit ? hits[limit - 1] : undefined;
  return {
    calls: hits.slice(0, limit).map((hit) => hit.call),
    total,
    ...(partial && { partial }),
    ...(last && { next: `${last.time}_${last.seq}` }),
  };
}
