import { discover } from './discovery.ts';
import type { ProviderFactory, ProviderHost } from './factory.ts';
import { httpProvider } from './http-provider.ts';
import { PRESETS } from './presets.ts';

/** Every provider that is not a bridge. */
export function httpProviders(host: ProviderHost): ProviderFactory {
  return {
    kinds: Object.keys(PRESETS),
    create: (name, entry, { chosen }) => httpProvider(name, entry, chosen, host),
    discover: () => discover(host),
  };
}
