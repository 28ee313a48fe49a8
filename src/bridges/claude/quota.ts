import type { QuotaReport, QuotaWindow } from '../../core/provider.ts';
import type { PlanUsage, RateLimits } from './wire.ts';

const HOUR_MS = 3_600_000;

/** The windows of single models are left out: one that is used up must not stop the whole plan. */
const WINDOWS = {
  five_hour: { name: '5 hours', durationMs: 5 * HOUR_MS },
  seven_day: { name: '7 days', durationMs: 7 * 24 * HOUR_MS },
};

function windows(read: (key: string) => { used?: number | null; resetsAt?: number }): QuotaWindow[] {
  return Object.entries(WINDOWS).flatMap(([key, window]) => {
    const { used, resetsAt } = read(key);
    return typeof used === 'number' ? { ...window, used: Math.min(1, used), resetsAt } : [];
  });
}

/** What came with an answer. */
export function limitsReport(limits: RateLimits): QuotaReport {
  const utilization = limits.status === 'rejected' ? 1 : limits.utilization;
  return {
    chargesPastLimit: limits.overageStatus?.startsWith('allowed'),
    charged: limits.isUsingOverage,
    windows: windows((key) => {
      const named = key === limits.rateLimitType ? { ...limits, utilization } : undefined;
      const window = limits.unifiedWindows?.[key] ?? named;
      return { used: window?.utilization, resetsAt: window?.resetsAt && window.resetsAt * 1000 };
    }),
  };
}

/** What the CLI says when it is asked. */
export function usageReport({ subscription_type, rate_limits }: PlanUsage): QuotaReport | undefined {
  if (!rate_limits) return undefined;
  return {
    plan: subscription_type ?? undefined,
    chargesPastLimit: rate_limits.extra_usage?.is_enabled,
    windows: windows((key) => {
      const { utilization, resets_at } = rate_limits[key] ?? {};
      return { used: utilization && utilization / 100, resetsAt: resets_at ? Date.parse(resets_at) : undefined };
    }),
  };
}
