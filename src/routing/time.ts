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
  const count = Math.max(1, Math.round(ms / size));
  return `${count} ${unit}${count === 1 ? '' : 's'}`;
}
