import { type Savings, totalSaved } from '../core/call.ts';
import type { CallTotals } from '../core/storage.ts';
import { DAY, dateOf, endOf, startOfMonth } from '../routing/time.ts';
import type { OverviewView, UsageRow } from './api.ts';

/** The forecast extends the pace of this many days. */
const PACE_DAYS = 7;

type Measure = (row: CallTotals) => number;

const sum = (rows: readonly CallTotals[], measure: Measure): number =>
  rows.reduce((total, row) => total + measure(row), 0);
const calls: Measure = (row) => row.calls;
const cost: Measure = (row) => row.cost;
const redacted: Measure = (row) => row.redacted;
const tokens: Measure = (row) => row.inputTokens + row.outputTokens;
const saved: Measure = (row) => totalSaved(row.saved);

export function overviewOf(all: readonly CallTotals[], days: number, now: number): OverviewView {
  const span = Array.from({ length: days }, (_, at) => dateOf(now - (days - 1 - at) * DAY));
  const rows = since(all, now - (days - 1) * DAY);
  const byDay = grouped(rows, 'day');
  const savedBy = (kind: keyof Savings): number => sum(rows, (row) => row.saved[kind]);
  return {
    calls: sum(rows, calls),
    errors: sum(rows, (row) => row.errors),
    cacheHits: sum(rows, (row) => row.cacheHits),
    redacted: sum(rows, redacted),
    tokens: sum(rows, tokens),
    cost: sum(rows, cost),
    unpriced: sum(rows, (row) => row.unpriced),
    saved: {
      cache: savedBy('cache'),
      compression: savedBy('compression'),
      subscription: savedBy('subscription'),
      local: savedBy('local'),
      tokens: savedBy('tokens'),
    },
    month: monthOf(all, now),
    byDay: span.map((day) => byDay.find(({ key }) => key === day) ?? usageRow(day, [])),
    byModel: grouped(rows, 'model'),
    byCaller: grouped(rows, 'caller'),
    lifetime: {
      calls: sum(all, calls),
      saved: sum(all, saved),
      redacted: sum(all, redacted),
      models: new Set(all.filter((row) => row.calls > row.errors).map(({ model }) => model)).size,
      streakDays: streakOf(new Set(all.map(({ day }) => day)), now),
    },
  };
}

function since(rows: readonly CallTotals[], time: number): CallTotals[] {
  const first = dateOf(time);
  return rows.filter(({ day }) => day >= first);
}

function usageRow(key: string, rows: readonly CallTotals[]): UsageRow {
  return { key, calls: sum(rows, calls), tokens: sum(rows, tokens), cost: sum(rows, cost), saved: sum(rows, saved) };
}

function grouped(rows: readonly CallTotals[], by: 'day' | 'model' | 'caller'): UsageRow[] {
  const groups = new Map<string, CallTotals[]>();
  for (const row of rows) groups.get(row[by])?.push(row) ?? groups.set(row[by], [row]);
  return [...groups].map(([key, group]) => usageRow(key, group)).sort((a, b) => b.calls - a.calls);
}

/** The month so far, plus the recent daily mean for each day that is left. Days are UTC. */
function monthOf(all: readonly CallTotals[], now: number): OverviewView['month'] {
  const soFar = since(all, startOfMonth(now));
  const recent = since(all, now - (PACE_DAYS - 1) * DAY);
  const paceStart = Math.max(
    Date.parse(dateOf(now - (PACE_DAYS - 1) * DAY)),
    all.reduce((first, { day }) => Math.min(first, Date.parse(day)), now),
  );
  const share = (endOf('month', now) - now) / Math.max(now - paceStart, DAY);
  const forecast = (measure: Measure): number => sum(soFar, measure) + sum(recent, measure) * share;
  return {
    cost: sum(soFar, cost),
    saved: sum(soFar, saved),
    forecastCost: forecast(cost),
    forecastSaved: forecast(saved),
  };
}

/** Today does not break a streak before it is over. */
function streakOf(activeDays: ReadonlySet<string>, now: number): number {
  const last = activeDays.has(dateOf(now)) ? now : now - DAY;
  let streak = 0;
  while (activeDays.has(dateOf(last - streak * DAY))) streak++;
  return streak;
}
