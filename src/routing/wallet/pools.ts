import { type Caller, OWNER } from '../../core/caller.ts';
import { GatewayError, toGatewayError } from '../../core/errors.ts';
import type { Provider, QuotaReport } from '../../core/provider.ts';
import type { PoolView, Ticket } from '../contract.ts';
import { wasAbandoned } from '../failures.ts';
import type { RoutingHost } from '../host.ts';
import { DEFAULT_POOL, entryOf, type PoolSettings } from '../settings.ts';
import { duration, MINUTE } from '../time.ts';
import {
  EMPTY_POOL,
  type Pool,
  reportedAt,
  type Stop,
  stopOf,
  viewOf,
  withRefusal,
  withReport,
  withUse,
} from './pool.ts';

export interface Pools {
  admit(name: string, provider: Provider, caller: Caller): Promise<Ticket>;
  report(name: string, report: QuotaReport): Promise<void>;
  resume(name: string): Promise<void>;
  /** Asks every vendor that can say. */
  refresh(): Promise<void>;
  view(): Promise<PoolView[]>;
}

/** What ChatGPT Plus allows in three hours. */
const OPENAI_MESSAGES = 80;
const POLL_INTERVAL = 5 * MINUTE;

export function poolOf({ pool, billing, name }: Provider): string | undefined {
  return billing === 'subscription' ? (pool ?? name) : undefined;
}

export function createPools(host: RoutingHost): Pools {
  const { now } = host;
  const stored = host.storage.state.collection<Pool>('pools');
  const polledAt = new Map<string, number>();

  function settingsOf(name: string): PoolSettings {
    const settings = entryOf(host.settings().wallet.pools, name) ?? DEFAULT_POOL;
    return name === 'openai' ? { ...settings, messages: settings.messages ?? OPENAI_MESSAGES } : settings;
  }

  async function update(name: string, change: (pool: Pool) => Pool): Promise<Pool> {
    const pool = await stored.update(OWNER, name, (current) => change(current ?? EMPTY_POOL));
    host.changed('wallet');
    return pool;
  }

  async function report(name: string, report: QuotaReport): Promise<void> {
    await update(name, (pool) => withReport(pool, settingsOf(name), report, now()));
  }

  async function poll(name: string, provider: Provider): Promise<void> {
    polledAt.set(name, now());
    try {
      const figures = await provider.quota?.();
      if (figures) await report(name, figures);
    } catch (error) {
      host.log('warn', `${provider.name} did not say what is left of its plan (${toGatewayError(error).kind}).`);
    }
  }

  function pollIfDue(name: string, provider: Provider, pool: Pool): void {
    if (now() - Math.max(reportedAt(pool), polledAt.get(name) ?? 0) >= POLL_INTERVAL) void poll(name, provider);
  }

  function members(): Map<string, Provider[]> {
    const pools = new Map<string, Provider[]>();
    for (const provider of host.catalog.providers()) {
      const name = poolOf(provider);
      if (name) pools.set(name, [...(pools.get(name) ?? []), provider]);
    }
    return pools;
  }

  return {
    report,
    async admit(name, provider, caller) {
      const at = now();
      const settings = settingsOf(name);
      const admitted = await update(name, (pool) => {
        const stop = stopOf(pool, settings, at);
        if (!stop) return withUse(pool, settings, caller.name, at, 1);
        // The limit may have been raised or reset early, and no call will bring the news.
        if (stop.cause === 'limit') pollIfDue(name, provider, pool);
        throw refusal(name, stop, at);
      });
      return {
        async settle({ served, error }) {
          if (served || wasAbandoned(error)) {
            // The CLI is running now, so asking it costs little.
            if (provider.quota) pollIfDue(name, provider, (await stored.get(OWNER, name)) ?? admitted);
          } else await update(name, (pool) => withUse(pool, settings, caller.name, at, -1));
          if (error?.kind === 'quota_exhausted') await update(name, (pool) => withRefusal(pool, error, now()));
        },
      };
    },
    async resume(name) {
      if (!members().has(name)) throw new GatewayError('not_found', `There is no pool "${name}".`);
      await update(name, (pool) => ({ ...pool, stop: undefined }));
    },
    async refresh() {
      await Promise.all(
        [...members()].map(([name, providers]) => {
          const provider = providers.find(({ quota }) => quota);
          return provider && poll(name, provider);
        }),
      );
    },
    view: () =>
      Promise.all(
        [...members()].map(async ([name, providers]) => ({
          name,
          providers: providers.map((provider) => provider.name),
          ...viewOf((await stored.get(OWNER, name)) ?? EMPTY_POOL, settingsOf(name), now()),
        })),
      ),
  };
}

function refusal(name: string, { cause, reason, until }: Stop, now: number): GatewayError {
  const retryAfterMs = until && until - now;
  const message = [
    `The ${name} pool is stopped. ${reason}`,
    ...(retryAfterMs ? [`It opens again in ${duration(retryAfterMs)}.`] : []),
    ...(cause === 'charge' ? [`To go on, resume it in the wallet or set wallet.pools.${name}.allowCharges.`] : []),
  ].join(' ');
  return new GatewayError(retryAfterMs ? 'quota_exhausted' : 'payment_required', message, { retryAfterMs });
}
