import { defaultModelOf } from '../core/caller.ts';
import { canChat } from '../core/provider.ts';
import type { ModelsView } from '../server/api.ts';

export interface Limits {
  readonly contextTokens: number;
  readonly outputTokens: number;
  readonly images: boolean;
}

const USUAL_CONTEXT = 128_000;
const USUAL_OUTPUT = 32_000;

/** What `default` can do for a client now. Under `auto` that is the most of any model, since the router picks one that fits. */
export function limitsFor(client: string, { providers, ...defaults }: ModelsView): Limits {
  const wanted = defaultModelOf(defaults, client);
  const picked = providers.flatMap(({ models }) => models).filter(({ id, name }) => id === wanted || name === wanted);
  const routable = providers
    .filter(({ chosen, kind }) => chosen && kind !== 'echo')
    .flatMap(({ models }) => models)
    .filter(canChat);
  const models = picked.length ? picked : routable;
  const contextTokens = Math.max(0, ...models.map((model) => model.contextTokens ?? USUAL_CONTEXT)) || USUAL_CONTEXT;
  const longest = Math.max(0, ...models.map((model) => model.maxOutputTokens ?? USUAL_OUTPUT)) || USUAL_OUTPUT;
  return {
    contextTokens,
    // Clients take the room for the answer out of the context.
    outputTokens: Math.min(longest, USUAL_OUTPUT, Math.floor(contextTokens / 4)),
    images: !models.length || models.some(({ images }) => images ?? true),
  };
}
