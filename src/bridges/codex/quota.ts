import { counted } from '../../core/counted.ts';
import type { QuotaReport, QuotaWindow } from '../../core/provider.ts';
import type { RateLimits, RateWindow } from './wire.ts';

function windowName(minutes: number | null): string {
  if (!minutes) return 'plan';
  const [size, unit] = minutes % 1440 === 0 ? [1440, 'day'] : minutes % 60 === 0 ? [60, 'hour'] : [1, 'minute'];
  return counted(minutes / size, unit);
}

function windowOf({ usedPercent, windowDurationMins, resetsAt }: RateWindow): QuotaWindow {
  return {
    name: windowName(windowDurationMins),
    used: Math.min(1, usedPercent / 100),
    resetsAt: resetsAt ? resetsAt * 1000 : undefined,
    durationMs: windowDurationMins ? windowDurationMins * 60_000 : undefined,
  };
}

/** Undefined for the limit of a single model, which must not stop the whole plan, and for an empty report. */
export function quotaReport({ limitId, planType, primary, secondary, credits }: RateLimits): QuotaReport | undefined {
  const windows = [primary, secondary].flatMap((window) => (window ? windowOf(window) : []));
  if (!windows.length || (limitId ?? 'codex') !== 'codex') return undefined;
  return { plan: planType ?? undefined, windows, chargesPastLimit: credits?.hasCredits };
}
