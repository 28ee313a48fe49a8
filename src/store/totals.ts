import type { CallSummary } from '../core/call.ts';
import type { CallTotals } from '../core/storage.ts';

export const DAY_MS = 86_400_000;

export const MEASURES = [
  'calls',
  'errors',
  'cacheHits',
  'redacted',
  'inputTokens',
  'outputTokens',
  'cost',
  'unpriced',
  'durationMs',
  'savedCache',
  'savedCompression',
  'savedSubscription',
  'savedLocal',
  'savedTokens',
] as const;

export type Sums = Record<(typeof MEASURES)[number], number>;

export interface Group extends Pick<CallSummary, 'user' | 'model' | 'caller'> {
  /** Since 1970, in UTC. */
  readonly day: number;
  readonly sums: Sums;
}

export function dayOf(time: number): number {
  return Math.floor(time / DAY_MS);
}

export function measure(call: CallSummary): Sums {
  return {
    calls: 1,
    errors: Number(call.status === 'error'),
    cacheHits: Number(call.cache === 'hit' || call.cache === 'semantic'),
    redacted: call.redacted,
    inputTokens: call.inputTokens,
    outputTokens: call.outputTokens,
    cost: call.cost ?? 0,
    unpriced: Number(call.cost === null),
    durationMs: call.durationMs,
    savedCache: call.saved?.cache ?? 0,
    savedCompression: call.saved?.compression ?? 0,
    savedSubscription: call.saved?.subscription ?? 0,
    savedLocal: call.saved?.local ?? 0,
    savedTokens: call.saved?.tokens ?? 0,
  };
}

export function addSums(target: Sums, more: Sums): void {
  for (const name of MEASURES) target[name] += more[name];
}

/** Merges the groups that differ only in what totals do not tell apart. Oldest day first. */
export function totalsOf(groups: readonly Group[]): CallTotals[] {
  const merged = new Map<string, Group>();
  for (const { day, user, model, caller, sums } of groups) {
    const key = JSON.stringify([day, user, model, caller]);
    const known = merged.get(key);
    if (known) addSums(known.sums, sums);
    else merged.set(key, { day, user, model, caller, sums: { ...sums } });
  }
  return [...merged.values()].sort((a, b) => a.day - b.day).map(present);
}

function present({ day, user, model, caller, sums }: Group): CallTotals {
  const { savedCache, savedCompression, savedSubscription, savedLocal, savedTokens, ...counts } = sums;
  return {
    day: new Date(day * DAY_MS).toISOString().slice(0, 10),
    user,
    model,
    caller,
    ...counts,
    saved: {
      cache: savedCache,
      compression: savedCompression,
      subscription: savedSubscription,
      local: savedLocal,
      tokens: savedTokens,
    },
  };
}
