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

/** A model to offer for a comparison: none of `used`, and if it can be, one that costs nothing extra, from another provider. */
export function suggestOther({ providers }: ModelsView, used: readonly string[]): string | undefined {
  const rank = ({ billing, models }: ProviderView): number =>
    2 * Number(billing === 'metered') + Number(models.some(({ id }) => used.includes(id)));
  return providers
    .filter(({ chosen }) => chosen)
    .toSorted((a, b) => rank(a) - rank(b))
    .flatMap(chatModels)
    .find(({ id }) => id !== 'echo' && !used.includes(id))?.id;
}
