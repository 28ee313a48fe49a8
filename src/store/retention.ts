import type { CallLog } from '../core/storage.ts';
import { keepBytes, type StoreSettings } from './settings.ts';
import { DAY_MS } from './totals.ts';

/** A run of calls that is kept or dropped whole. */
export interface SegmentSize {
  readonly segment: number;
  readonly calls: number;
  readonly bytes: number;
  readonly oldest: number;
  readonly newest: number;
}

/** Drops the segments that are too old or over the cap, and gives the size of the rest. The cap spares the newest. */
export async function retain(
  segments: readonly SegmentSize[],
  settings: StoreSettings,
  drop: (segment: number) => Promise<unknown>,
): ReturnType<CallLog['size']> {
  const cutoff = Date.now() - settings.keepDays * DAY_MS;
  const kept: { calls: number; bytes: number; oldest?: number } = { calls: 0, bytes: 0 };
  let full = false;
  for (const { segment, calls, bytes, oldest, newest } of segments.toSorted((a, b) => b.newest - a.newest)) {
    full ||= kept.calls > 0 && kept.bytes + bytes > keepBytes(settings);
    if (full || newest < cutoff) {
      await drop(segment);
      continue;
    }
    kept.calls += calls;
    kept.bytes += bytes;
    if (calls) kept.oldest = Math.min(oldest, kept.oldest ?? oldest);
  }
  return kept;
}
