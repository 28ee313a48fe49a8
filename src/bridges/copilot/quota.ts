import type { QuotaReport } from '../../core/provider.ts';
import type { QuotaSnapshots } from './wire.ts';

export function quotaReport(snapshots: QuotaSnapshots): QuotaReport {
  // Completions in the editor have a quota of their own, which no call here draws on.
  const limited = Object.entries(snapshots).filter(
    ([name, each]) => name !== 'completions' && !each.isUnlimitedEntitlement && each.entitlementRequests > 0,
  );
  // GitHub resets on the first of the month. The CLI gives no date, or merely the time at which it asked.
  const now = new Date();
  const resetsAt = Date.UTC(now.getUTCFullYear(), now.getUTCMonth() + 1);
  return {
    chargesPastLimit: limited.some(([, each]) => each.overageAllowedWithExhaustedQuota),
    windows: limited.map(([name, { remainingPercentage }]) => ({
      name: `month (${name.replaceAll('_', ' ')})`,
      used: Math.min(1, 1 - remainingPercentage / 100),
      resetsAt,
    })),
  };
}
