import { counted } from '../core/counted.ts';

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

const UNITS = [
  ['day', DAY],
  ['hour', HOUR],
  ['minute', MINUTE],
] as const;

/** Such as `3 hours` or `90 minutes`. */
export function duration(ms: number): string {
  const [unit, size] = UNITS.find(([, size]) => ms >= 2 * size || ms === size) ?? ['second', SECOND];
  return counted(Math.max(1, Math.round(ms / size)), unit);
}

/** The UTC day, as `YYYY-MM-DD`. */
export function dateOf(time: number): string {
  return new Date(time).toISOString().slice(0, 10);
}

export function startOfMonth(time: number): number {
  return Date.parse(dateOf(time).slice(0, 7));
}

export function endOf(period: 'day' | 'month', time: number): number {
  const date = new Date(time);
  const [year, month] = [date.getUTCFullYear(), date.getUTCMonth()];
  return period === 'day' ? Date.UTC(year, month, date.getUTCDate() + 1) : Date.UTC(year, month + 1);
}
