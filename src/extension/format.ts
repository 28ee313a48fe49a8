import type { Price } from '../core/provider.ts';
import type { PoolView, WalletView } from '../routing/contract.ts';
import type { ModelsView, ModelView, ProviderView } from '../server/api.ts';

/** Keeps foreign text from becoming a link in a notification, or an icon in a label. */
export function inert(text: string): string {
  return text.replaceAll('](', '] (').replaceAll('$(', '$ (');
}

export function dotted(...facts: readonly (string | false | undefined)[]): string {
  return facts.filter(Boolean).join(' · ');
}

export function timeUntil(time: number, now: number): string {
  const minutes = Math.max(1, Math.ceil((time - now) / 60_000));
  if (minutes < 60) return `${minutes} min`;
  if (minutes >= 48 * 60) return `${Math.round(minutes / (24 * 60))} days`;
  return `${Math.floor(minutes / 60)} h${minutes % 60 ? ` ${minutes % 60} min` : ''}`;
}

export function poolOf(wallet: WalletView | undefined, provider: string | undefined): PoolView | undefined {
  return wallet?.pools.find(({ providers }) => providers.some((name) => name === provider));
}

/** Such as `62%`, with a tilde where the gateway counted because the vendor does not say. */
export function shareLeft({ left, source, stopped }: PoolView): string | undefined {
  if (stopped) return '0%';
  if (left === undefined) return undefined;
  // A plan that still answers never reads as empty.
  return `${source === 'estimate' ? '~' : ''}${left > 0 ? Math.max(1, Math.round(left * 100)) : 0}%`;
}

export function quotaText(pool: PoolView): string | undefined {
  const share = shareLeft(pool);
  return share && `${share} left`;
}

/** When the pool has room again, or else when its tightest window starts afresh. */
export function resetText({ stopped, windows }: PoolView, now: number): string | undefined {
  const time = stopped ? stopped.until : windows.toSorted((a, b) => b.used - a.used)[0]?.resetsAt;
  return time && time > now ? `resets in ${timeUntil(time, now)}` : undefined;
}

function priceText({ input, output }: Price): string {
  const dollars = (amount: number): string => `$${amount.toLocaleString('en', { maximumSignificantDigits: 3 })}`;
  return `${dollars(input)} in, ${dollars(output)} out per M`;
}

/** What a model costs and what it can do. */
export function modelFacts(provider: ProviderView, model: ModelView, wallet?: WalletView): string {
  const pool = poolOf(wallet, provider.name);
  const cost = {
    subscription: (pool && quotaText(pool)) ?? 'in your plan',
    metered: model.price ? priceText(model.price) : 'billed by use',
    free: 'free',
  };
  return dotted(
    cost[provider.billing],
    (model.location ?? provider.location) === 'local' && 'local',
    !!model.contextTokens && `${model.contextTokens.toLocaleString('en', { notation: 'compact' })} context`,
    model.tools && 'tools',
    model.images && 'images',
    model.reasoning && 'reasoning',
  );
}

export function findModel(view: ModelsView, id: string): ModelView | undefined {
  return view.providers.flatMap(({ models }) => models).find((model) => model.id === id);
}
