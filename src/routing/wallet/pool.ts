/** One account's plan, as pure functions over the state that is stored for it. */
import type { GatewayError } from '../../core/errors.ts';
import type { QuotaReport, QuotaWindow } from '../../core/provider.ts';
import type { PoolView } from '../contract.ts';
import type { PoolSettings } from '../settings.ts';
import { duration, HOUR, MINUTE } from '../time.ts';

/** One caller's calls in one slot of the rolling window, so that the state stays small however many there are. */
interface Use {
  readonly slot: number;
  readonly caller: string;
  readonly calls: number;
  /** The time of the last, from which they all expire. */
  readonly at: number;
}

interface Reading {
  readonly at: number;
  readonly used: number;
}

interface TrackedWindow extends QuotaWindow {
  /** Readings of the last hour and the one before them, oldest first, for the pace. */
  readonly readings: readonly Reading[];
}

export interface Stop {
  readonly cause: 'limit' | 'charge';
  readonly reason: string;
  readonly until?: number;
}

export interface Pool {
  readonly uses: readonly Use[];
  readonly windows: readonly TrackedWindow[];
  readonly plan?: string;
  readonly chargesPastLimit?: boolean;
  readonly stop?: Stop & { readonly since: number };
}

export const EMPTY_POOL: Pool = { uses: [], windows: [] };

const SLOTS = 60;
/** How long a limit holds when the vendor does not say; then a call finds out. */
const UNKNOWN_RESET = 5 * MINUTE;
const READING_GAP = 5 * MINUTE;
const PACE_SPAN = HOUR;

function liveUses({ uses }: Pool, { hours }: PoolSettings, now: number): readonly Use[] {
  return uses.filter(({ at }) => at + hours * HOUR > now);
}

function callsIn(uses: readonly Use[]): number {
  return uses.reduce((sum, { calls }) => sum + calls, 0);
}

/** Counts a call made at `at`, or with -1 takes it back. */
export function withUse(pool: Pool, settings: PoolSettings, caller: string, at: number, calls: 1 | -1): Pool {
  const size = (settings.hours * HOUR) / SLOTS;
  const slot = at - (at % size);
  const live = liveUses(pool, settings, at);
  const earlier = live.find((use) => use.slot === slot && use.caller === caller);
  const use = { slot, caller, calls: (earlier?.calls ?? 0) + calls, at: Math.max(at, earlier?.at ?? 0) };
  const others = live.filter((each) => each !== earlier);
  return { ...pool, uses: use.calls > 0 ? [...others, use].sort((a, b) => a.at - b.at) : others };
}

/** A report may cover only some windows; the others stand until they reset. */
export function withReport(pool: Pool, settings: PoolSettings, report: QuotaReport, now: number): Pool {
  const windows = new Map(pool.windows.filter((old) => !isOver(old, now)).map((old) => [old.name, old]));
  for (const window of report.windows) windows.set(window.name, track(window, windows.get(window.name), now));
  const full = [...windows.values()].filter(({ used }) => used >= 1);
  const next: Pool = {
    ...pool,
    windows: report.windows.length ? [...windows.values()] : pool.windows,
    plan: report.plan ?? pool.plan,
    chargesPastLimit: report.chargesPastLimit ?? pool.chargesPastLimit,
  };
  if (report.charged && !settings.allowCharges && !(settings.allowPastLimit && full.length)) {
    // A charge for use past the plan ends with the window. Any other would recur, so it waits for the user.
    const until = full.length ? Math.max(...full.map(({ resetsAt = Infinity }) => resetsAt)) : Infinity;
    const reason = 'The vendor charged for a call outside the plan.';
    return { ...next, stop: { cause: 'charge', reason, since: now, ...(Number.isFinite(until) && { until }) } };
  }
  // Vendors also reset limits early. A report that comes with the refusal itself is no sign of that.
  const lifted =
    pool.stop?.cause === 'limit' && now - pool.stop.since > MINUTE && report.windows.length && !full.length;
  return lifted ? { ...next, stop: undefined } : next;
}

function track(window: QuotaWindow, before: TrackedWindow | undefined, now: number): TrackedWindow {
  const earlier = before && before.used <= window.used ? before.readings : [];
  const [last, beforeLast] = [earlier.at(-1), earlier.at(-2)];
  const spaced = last && beforeLast && last.at - beforeLast.at < READING_GAP ? earlier.slice(0, -1) : earlier;
  const oldest = spaced.findLastIndex(({ at }) => at <= now - PACE_SPAN);
  return { ...window, readings: [...spaced.slice(Math.max(0, oldest)), { at: now, used: window.used }] };
}

/** The vendor refused a call for want of quota. */
export function withRefusal(pool: Pool, error: GatewayError, now: number): Pool {
  if (pool.stop?.cause === 'charge') return pool;
  const resets = pool.windows.flatMap(({ used, resetsAt = 0 }) =>
    used >= 1 && resetsAt > now ? [resetsAt - now] : [],
  );
  const waitMs = error.facts.retryAfterMs ?? (resets.length ? Math.max(...resets) : UNKNOWN_RESET);
  const reason = 'The vendor says that the limit is reached.';
  return { ...pool, stop: { cause: 'limit', reason, since: now, until: now + waitMs } };
}

function readAt({ readings }: TrackedWindow): number {
  return readings.at(-1)?.at ?? 0;
}

function endOf(window: TrackedWindow): number {
  return window.resetsAt ?? readAt(window) + (window.used >= 1 ? UNKNOWN_RESET : (window.durationMs ?? Infinity));
}

function isOver(window: TrackedWindow, now: number): boolean {
  return endOf(window) <= now;
}

/** When the vendor last gave figures. */
export function reportedAt({ windows }: Pool): number {
  return Math.max(0, ...windows.map(readAt));
}

/** Why the pool takes no call now, if so. */
export function stopOf(pool: Pool, settings: PoolSettings, now: number): Stop | undefined {
  const { stop } = pool;
  const full = pool.windows.filter((window) => window.used >= 1 && !isOver(window, now));
  const allowed = stop?.cause === 'charge' && (settings.allowCharges || (settings.allowPastLimit && full.length > 0));
  if (stop && !allowed && (stop.until ?? Infinity) > now) return stop;
  if (settings.allowPastLimit && pool.chargesPastLimit !== false) return undefined;

  if (full.length) {
    const last = full.reduce((a, b) => (endOf(b) > endOf(a) ? b : a));
    const charge = pool.chargesPastLimit ? ', and the vendor would charge for more' : '';
    return { cause: 'limit', reason: `The plan's limit (${last.name}) is used up${charge}.`, until: endOf(last) };
  }
  const { messages, hours } = settings;
  if (pool.windows.length || messages === undefined) return undefined;
  const uses = liveUses(pool, settings, now);
  let excess = callsIn(uses) - messages;
  if (excess < 0) return undefined;
  const freeing = uses.find(({ calls }) => {
    excess -= calls;
    return excess < 0;
  });
  const reason = `By the gateway's own count, its ${messages} messages in ${duration(hours * HOUR)} are used up.`;
  return { cause: 'limit', reason, until: (freeing?.at ?? now) + hours * HOUR };
}

type WindowView = PoolView['windows'][number];

function vendorWindow(window: TrackedWindow, now: number): WindowView {
  const { readings, ...shown } = window;
  if (isOver(window, now)) return { ...shown, used: 0, resetsAt: undefined };
  const { used, resetsAt, durationMs } = window;
  // Until two readings lie far enough apart, the pace is the mean since the window began.
  const [first] = readings;
  const began = resetsAt && durationMs ? { at: resetsAt - durationMs, used: 0 } : undefined;
  const from = first && now - first.at >= READING_GAP && readings.length > 1 ? first : began;
  if (!from || used >= 1 || used <= from.used || now <= from.at) return shown;
  const runsDryAt = Math.round(now + ((1 - used) * (now - from.at)) / (used - from.used));
  return runsDryAt < (resetsAt ?? Infinity) ? { ...shown, runsDryAt } : shown;
}

function countedWindow(uses: readonly Use[], messages: number, durationMs: number, now: number): WindowView {
  const [oldest] = uses;
  const window = { name: duration(durationMs), used: Math.min(1, callsIn(uses) / messages), durationMs };
  if (!oldest) return window;
  const span = Math.min(PACE_SPAN, durationMs, Math.max(READING_GAP, now - oldest.at));
  const msPerCall = span / callsIn(uses.filter(({ at }) => at >= now - span));
  // Each call that leaves the rolling window before it is full makes room for one more.
  let runsDryAt = now + (messages - callsIn(uses)) * msPerCall;
  for (const { at, calls } of uses) if (at + durationMs <= runsDryAt) runsDryAt += calls * msPerCall;
  const runsDry = window.used < 1 && runsDryAt < now + durationMs;
  return { ...window, resetsAt: oldest.at + durationMs, ...(runsDry && { runsDryAt: Math.round(runsDryAt) }) };
}

export function viewOf(pool: Pool, settings: PoolSettings, now: number): Omit<PoolView, 'name' | 'providers'> {
  const uses = liveUses(pool, settings, now);
  const callers = [...new Set(uses.map(({ caller }) => caller))]
    .map((name) => ({ name, calls: callsIn(uses.filter(({ caller }) => caller === name)) }))
    .sort((a, b) => b.calls - a.calls);
  const stop = stopOf(pool, settings, now);
  const common = { plan: pool.plan, callers, stopped: stop && { reason: stop.reason, until: stop.until } };
  const leftIn = (windows: readonly WindowView[]): number =>
    stop?.cause === 'limit' ? 0 : Math.max(0, 1 - Math.max(...windows.map(({ used }) => used)));

  if (pool.windows.length) {
    const windows = pool.windows.map((window) => vendorWindow(window, now));
    return { ...common, source: 'vendor', asOf: reportedAt(pool), left: leftIn(windows), windows };
  }
  if (settings.messages === undefined) return { ...common, source: 'unknown', windows: [] };
  const windows = [countedWindow(uses, settings.messages, settings.hours * HOUR, now)];
  return { ...common, source: 'estimate', asOf: now, left: leftIn(windows), windows };
}
