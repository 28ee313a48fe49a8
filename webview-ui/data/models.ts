import { canChat } from '../../src/core/provider.ts';
import type { ModelsView, ModelView, ProviderView } from '../../src/server/api.ts';
import { type Resource, useResource } from './live.ts';

export const MODELS = '/api/dashboard/models';

export function useModels(): Resource<ModelsView> {
  return useResource(MODELS, ['providers', 'settings']);
}

export function chatModels(provider: ProviderView): readonly ModelView[] {
  return provider.models.filter(canChat);
}

/** A model to offer for a comparison: none of `used`, and one that costs nothing extra if there is one. */
export function suggestOther({ providers }: ModelsView, used: readonly string[]): string | undefined {
  return providers
    .filter(({ chosen }) => chosen)
    .toSorted((a, b) => Number(a.billing === 'metered') - Number(b.billing === 'metered'))
    .flatMap(chatModels)
    .find(({ id }) => id !== 'echo' && !used.includes(id))?.id;
}
