export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

const numbers = (options: Intl.NumberFormatOptions): ((value: number) => string) =>
  new Intl.NumberFormat('en', options).format;
const dates = (options: Intl.DateTimeFormatOptions): ((time: number) => string) =>
  new Intl.DateTimeFormat(undefined, options).format;

export const count = numbers({ maximumFractionDigits: 0 });
export const compact = numbers({ notation: 'compact', maximumFractionDigits: 1 });
export const percent = numbers({ style: 'percent' });
export const signedPercent = numbers({ style: 'percent', signDisplay: 'exceptZero' });
const dollars = numbers({ style: 'currency', currency: 'USD' });
const fractionOfCent = numbers({ style: 'currency', currency: 'USD', maximumSignificantDigits: 2 });

export const dateTime = dates({ dateStyle: 'medium', timeStyle: 'medium' });
export const utcDay = dates({ month: 'short', day: 'numeric', timeZone: 'UTC' });
const clock = dates({ timeStyle: 'short' });
const dayAndClock = dates({ month: 'short', day: 'numeric', hour: 'numeric', minute: '2-digit' });

export function plural(amount: number, noun: string): string {
  return `${count(amount)} ${noun}${amount === 1 ? '' : 's'}`;
}

/** An unknown price is never shown as zero, nor is a small one. */
export function money(amount: number | null): string {
  if (amount === null) return 'Unknown';
  return amount !== 0 && Math.abs(amount) < 0.01 ? fractionOfCent(amount) : dollars(amount);
}

export function bytes(amount: number): string {
  const units = ['B', 'KB', 'MB', 'GB', 'TB'];
  const power = Math.min(units.length - 1, Math.floor(Math.log2(Math.max(amount, 1)) / 10));
  return `${Number((amount / 1024 ** power).toFixed(1))} ${units[power]}`;
}

export function latency(ms: number): string {
  if (ms < 1000) return `${count(ms)} ms`;
  return ms < MINUTE ? `${(ms / 1000).toFixed(1)} s` : span(ms);
}

/** The two largest units of a length of time. */
export function span(ms: number): string {
  const steps = [
    [Math.floor(ms / DAY), 'd'],
    [Math.floor(ms / HOUR) % 24, 'h'],
    [Math.floor(ms / MINUTE) % 60, 'min'],
    [Math.floor(ms / 1000) % 60, 's'],
  ] as const;
  const first = steps.findIndex(([amount]) => amount > 0);
  if (ms < 1000) return '0 s';
  const shown = steps.slice(first, first + 2).filter(([amount]) => amount > 0);
  return shown.map((step) => step.join(' ')).join(' ');
}

/** The same in whole minutes, for a time that is not known to the second. */
export function roughSpan(ms: number): string {
  return span(Math.max(1, Math.floor(ms / MINUTE)) * MINUTE);
}

export function ago(time: number, now: number): string {
  return now - time < MINUTE ? 'just now' : `${roughSpan(now - time)} ago`;
}

/** The time of day, with the date unless that is today's. */
export function moment(time: number): string {
  return new Date(time).toDateString() === new Date().toDateString() ? clock(time) : dayAndClock(time);
}

/** Turns a name such as `tool_calls` into words. */
export function words(name: string): string {
  return name.charAt(0).toUpperCase() + name.slice(1).replaceAll('_', ' ');
}
