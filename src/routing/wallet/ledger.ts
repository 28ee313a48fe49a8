/** What one provider or caller has spent and reserved, as pure functions over the state that is stored for it. */
import type { BudgetView } from '../contract.ts';
import { dateOf } from '../time.ts';

export type Period = BudgetView['period'];

export const PERIODS: readonly Period[] = ['day', 'month'];

/** Money set aside for a call in flight. It lapses unless its gateway lives to renew it. */
export interface Hold {
  readonly id: string;
  readonly amount: number;
  readonly until: number;
}

export interface Ledger {
  /** The UTC day that the figures are for, as `YYYY-MM-DD`. */
  readonly date: string;
  readonly day: number;
  readonly month: number;
  readonly holds: readonly Hold[];
}

/** Brings a ledger up to date. It never goes back, so a gateway whose clock lags at midnight erases nothing. */
export function ledgerAt(ledger: Ledger | undefined, now: number): Ledger {
  const date = dateOf(now);
  if (!ledger) return { date, day: 0, month: 0, holds: [] };
  const holds = ledger.holds.filter(({ until }) => until > now);
  if (ledger.date >= date) return { ...ledger, holds };
  return { date, day: 0, month: ledger.date.slice(0, 7) === date.slice(0, 7) ? ledger.month : 0, holds };
}

/**
 * Raises the figures to what the history shows, which includes what was spent before the budget was set. Not while
 * calls are in flight: the history may have one whose cost is still to be entered here.
 */
export function withHistory(ledger: Ledger, history: Ledger): Ledger {
  if (ledger.holds.length) return ledger;
  return { ...ledger, day: Math.max(ledger.day, history.day), month: Math.max(ledger.month, history.month) };
}

export function settled(ledger: Ledger, id: string, cost: number): Ledger {
  const holds = ledger.holds.filter((hold) => hold.id !== id);
  return { ...ledger, day: ledger.day + cost, month: ledger.month + cost, holds };
}

export function withHold(ledger: Ledger, hold: Hold): Ledger {
  return { ...ledger, holds: [...ledger.holds.filter(({ id }) => id !== hold.id), hold] };
}
