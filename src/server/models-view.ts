import { type Caller, OWNER } from '../core/caller.ts';
import type { Listing, LiveCatalog } from '../pipeline/catalog.ts';
import { NO_PROVIDER } from '../routing/index.ts';
import type { ModelsView, ProviderView } from './api.ts';
import type { Services } from './services.ts';

/** Subscriptions serve their owner alone, so nobody else sees them. */
async function listingsFor({ user }: Caller, catalog: LiveCatalog): Promise<readonly Listing[]> {
  return (await catalog.listings()).filter(({ provider }) => user === OWNER || provider.billing !== 'subscription');
}

export async function modelsView(caller: Caller, { catalog, config }: Services): Promise<ModelsView> {
  const providers = (await listingsFor(caller, catalog)).map(providerView);
  const { defaultModel, clientModels } = config.current();
  return {
    providers,
    defaultModel,
    clientModels,
    advice: providers.some(({ name }) => name !== 'echo') ? undefined : NO_PROVIDER,
  };
}

function providerView({ provider, targets, error }: Listing): ProviderView {
  const { name, display, kind, location, billing, pool, chosen } = provider;
  const models = targets.map(({ id, model }) => ({ ...model, id, provider: name }));
  return { name, display, kind, location, billing, pool, chosen, problem: error?.message, models };
}
