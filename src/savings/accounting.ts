import type { CacheOutcome, CallSummary } from '../core/call.ts';
import type { Usage } from '../core/events.ts';
import { isLocal, type Target } from '../core/provider.ts';

export interface Spending {
  readonly target: Target;
  readonly usage: Usage;
  readonly cache: CacheOutcome;
  /** How many tokens compression took out of the prompt. */
  readonly compressedTokens?: number;
}

/** What a call cost and saved. No dollar is counted twice, and an unknown price saves tokens but no money. */
export function account({ target, usage, cache, compressedTokens = 0 }: Spending): Pick<CallSummary, 'cost' | 'saved'> {
  const { provider, model } = target;
  const listPrice = provider.listPrice?.(model, usage);
  const cached = cache === 'hit' || cache === 'semantic';
  const billed = provider.billing === 'metered' && !cached;
  const cost = billed ? (listPrice ?? null) : 0;
  const spared = billed ? 0 : (listPrice ?? 0);
  const tokens = compressedTokens + (cached ? usage.inputTokens + usage.outputTokens : 0);
  if (!spared && !tokens) return { cost };
  const saved = { cache: 0, subscription: 0, local: 0, compression: 0, tokens };
  saved[cached ? 'cache' : isLocal(target) ? 'local' : 'subscription'] = spared;
  if (compressedTokens) saved.compression = compressedTokens * promptTokenPrice(target, usage);
  return { cost, saved };
}

/** The mean for this call, since most of an agent's prompt is read from the provider's cache at a tenth of the price. */
function promptTokenPrice({ provider, model }: Target, usage: Usage): number {
  const { inputTokens, cacheReadTokens, cacheWriteTokens } = usage;
  const prompt = provider.listPrice?.(model, { inputTokens, cacheReadTokens, cacheWriteTokens, outputTokens: 0 });
  return prompt && inputTokens ? prompt / inputTokens : 0;
}
