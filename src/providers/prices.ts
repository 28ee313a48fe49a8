import { isDeepStrictEqual } from 'node:util';
import type { ModelPrice, Provider as PricedVendor } from '@pydantic/genai-prices';
import { LRUCache } from 'lru-cache';
import type { Usage } from '../core/events.ts';
import type { ModelInfo, Price } from '../core/provider.ts';
import { tokenCount } from '../dialects/fields.ts';

/** The published prices of one vendor's models. Whatever is unknown is undefined, never zero. */
export interface PriceList {
  /** Fills in the price and context window that the vendor's own list left out. */
  describe(model: ModelInfo): ModelInfo;
  /** In US dollars. A price that came from the user or the vendor's own list beats the published one. */
  cost(model: ModelInfo, usage: Usage): number | undefined;
}

interface Listing {
  readonly rates?: ModelPrice;
  readonly contextTokens?: number;
}

const MINUTE = 60_000;
/** The prices that `describe` filled in, as against those that were given. */
const published = new WeakSet<Price>();

/** A tier applies to the whole call once the prompt is longer than its start. */
function rate(rates: ModelPrice, key: string, promptTokens: number): number | undefined {
  const price = rates[key];
  if (typeof price !== 'object') return price;
  return price.tiers.findLast(({ start }) => promptTokens > start)?.price ?? price.base;
}

/** Anthropic charges more for what it keeps an hour. */
function hourLongWrites({ extra }: Usage): number {
  return tokenCount(extra?.cache_creation, 'ephemeral_1h_input_tokens') ?? 0;
}

/** The library's own sum takes a quarter of a short call's time, so it only finds the rates. */
function total(rates: ModelPrice, usage: Usage): number | undefined {
  const { inputTokens, outputTokens, cacheReadTokens = 0, cacheWriteTokens = 0, reasoningTokens = 0 } = usage;
  const input = rate(rates, 'input_mtok', inputTokens);
  const output = rate(rates, 'output_mtok', inputTokens) ?? (outputTokens ? undefined : 0);
  if (input === undefined || output === undefined) return undefined;
  const writeRate = rate(rates, 'cache_write_mtok', inputTokens) ?? input;
  const hourLong = hourLongWrites(usage);
  const millionths =
    Math.max(0, inputTokens - cacheReadTokens - cacheWriteTokens) * input +
    cacheReadTokens * (rate(rates, 'cache_read_mtok', inputTokens) ?? input) +
    (cacheWriteTokens - hourLong) * writeRate +
    hourLong * (rate(rates, 'cache_write_1h_mtok', inputTokens) ?? writeRate) +
    (outputTokens - reasoningTokens) * output +
    reasoningTokens * (rate(rates, 'output_reasoning_mtok', inputTokens) ?? output);
  return millionths / 1e6 + (rate(rates, 'requests_kcount', inputTokens) ?? 0) / 1000;
}

function audioCost(rates: ModelPrice, seconds: unknown): number | undefined {
  const hourly = rate(rates, 'audio_hours', 0);
  return hourly === undefined || typeof seconds !== 'number' ? undefined : (hourly * seconds) / 3600;
}

export function givenCost({ price }: ModelInfo, usage: Usage): number | undefined {
  return price && total({ input_mtok: price.input, output_mtok: price.output }, usage);
}

/** Loads the price data, which is large. The vendor at `url` is preferred to `vendor`, an id of genai-prices. */
export async function loadPriceList(vendor: string | undefined, url?: string): Promise<PriceList> {
  const { calcPrice, findProvider } = await import('@pydantic/genai-prices');
  const provider: PricedVendor | undefined =
    (url ? findProvider({ providerApiUrl: url }) : undefined) ??
    (vendor ? findProvider({ providerId: vendor }) : undefined);
  // Some rates change with the time of day.
  const listings = new LRUCache<string, Listing>({
    max: 2000,
    ttl: MINUTE,
    ttlResolution: 1000,
    memoMethod(name) {
      const found = provider && calcPrice({}, name, { providerId: provider.id });
      return { rates: found?.model_price, contextTokens: found?.model.context_window };
    },
  });

  return {
    describe(model) {
      const { rates = {}, contextTokens } = listings.memo(model.name);
      const input = rate(rates, 'input_mtok', 0);
      const price = input === undefined ? undefined : { input, output: rate(rates, 'output_mtok', 0) ?? 0 };
      if (price) published.add(price);
      // Where the two agree, the published one also knows the rates of cached tokens and long prompts.
      const given = isDeepStrictEqual(model.price, price) ? undefined : model.price;
      return { ...model, contextTokens: model.contextTokens ?? contextTokens, price: given ?? price };
    },
    cost(model, usage) {
      const seconds = usage.extra?.audioSeconds;
      if (seconds !== undefined) return audioCost(listings.memo(model.name).rates ?? {}, seconds);
      if (model.price && !published.has(model.price)) return givenCost(model, usage);
      const { rates } = listings.memo(model.name);
      return rates && total(rates, usage);
    },
  };
}
