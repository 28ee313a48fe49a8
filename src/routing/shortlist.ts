import { memoize } from '../core/memo.ts';
import { isLocal, type Operation, type Target } from '../core/provider.ts';
import { performs } from './abilities.ts';

interface Range {
  readonly listed: readonly Target[];
  /** Cheapest first. Empty unless the list is too long to offer whole. */
  readonly byPrice: readonly Target[];
}

const LONG_LIST = 8;
const PRICE_POINTS = [0.5, 0.25, 0.75];

const rangesIn = memoize((_: readonly Target[]) => new Map<string, Range>());

function rangeOf(catalog: readonly Target[], provider: string, operation: Operation): Range {
  const listed = catalog.filter(
    (target) =>
      target.provider.name === provider &&
      performs(target, operation) &&
      // Who names a local server has not thereby chosen the models that it runs in a cloud.
      (target.provider.location === 'cloud' || isLocal(target)) &&
      // A model that does not say what it does is taken for a chat model.
      (operation === 'chat' || target.model.operations),
  );
  const priceOf = ({ model }: Target): number => (model.price ? model.price.input + model.price.output : 0);
  const long = listed.length > LONG_LIST && listed[0]?.provider.billing === 'metered';
  const priced = long ? listed.filter((target) => priceOf(target) > 0) : [];
  return { listed, byPrice: priced.sort((a, b) => priceOf(a) - priceOf(b)) };
}

/**
 * The models that stand for a provider when the user has named none of them. A long list is in no useful order and
 * may hold very dear models, so it is represented by three from the cheaper three quarters of its price range.
 */
export function shortlist(
  catalog: readonly Target[],
  provider: string,
  operation: Operation,
  usable: (target: Target) => boolean,
): Target[] {
  const ranges = rangesIn(catalog);
  const key = `${operation} ${provider}`;
  const range = ranges.get(key) ?? rangeOf(catalog, provider, operation);
  ranges.set(key, range);
  const { listed, byPrice } = range;
  if (!byPrice.length) return listed.filter(usable);
  return PRICE_POINTS.flatMap((share) => {
    const upTo = byPrice.slice(0, Math.ceil(share * byPrice.length));
    return upTo.findLast(usable) ?? byPrice.find(usable) ?? [];
  });
}
