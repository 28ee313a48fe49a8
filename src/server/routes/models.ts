import { defaultModelOf } from '../../core/caller.ts';
import { GatewayError } from '../../core/errors.ts';
import type { JsonObject } from '../../core/json.ts';
import { didYouMean } from '../../core/near.ts';
import type { ModelView } from '../api.ts';
import { modelsView } from '../models-view.ts';
import { speaksAnthropic } from '../respond.ts';
import type { App, Ctx, Services } from '../services.ts';

export function modelRoutes(app: App, services: Services): void {
  async function modelsFor(c: Ctx): Promise<ModelView[]> {
    const caller = c.get('caller');
    const { providers, ...defaults } = await modelsView(caller, services);
    const models = providers.flatMap((provider) => provider.models);
    const chosen = models.find(({ id }) => id === defaultModelOf(defaults, caller.name));
    return [
      { ...chosen, id: 'default', name: 'default', provider: 'gateway', display: 'The model picked in the status bar' },
      { id: 'auto', name: 'auto', provider: 'gateway', display: "The router's choice" },
      ...models,
    ];
  }

  app.get('/v1/models', async (c) => {
    const models = await modelsFor(c);
    if (!speaksAnthropic(c)) return c.json({ object: 'list', data: models.map(openaiModel) });
    return c.json({
      data: models.map(anthropicModel),
      has_more: false,
      first_id: models[0]?.id,
      last_id: models.at(-1)?.id,
    });
  });

  app.get('/v1/models/:id{.+}', async (c) => {
    const [models, wanted] = [await modelsFor(c), c.req.param('id')];
    const model = models.find(({ id }) => id === wanted);
    if (model) return c.json(speaksAnthropic(c) ? anthropicModel(model) : openaiModel(model));
    const ids = models.map(({ id }) => id);
    throw new GatewayError('not_found', `There is no model "${wanted}".${didYouMean(wanted, ids)}`);
  });

  app.get('/api/dashboard/models', async (c) => c.json(await modelsView(c.get('caller'), services)));
}

function traits({ tools, images, reasoning, operations, price }: ModelView): JsonObject {
  return { abilities: { tools, images, reasoning, operations }, price };
}

function openaiModel(model: ModelView): JsonObject {
  const { id, provider, contextTokens, maxOutputTokens } = model;
  return {
    id,
    object: 'model',
    created: 0,
    owned_by: provider,
    context_length: contextTokens,
    max_output_tokens: maxOutputTokens,
    ...traits(model),
  };
}

function anthropicModel(model: ModelView): JsonObject {
  return {
    id: model.id,
    type: 'model',
    display_name: model.display ?? model.id,
    created_at: new Date(0).toISOString(),
    max_input_tokens: model.contextTokens ?? null,
    max_tokens: model.maxOutputTokens ?? null,
    capabilities: null,
    ...traits(model),
  };
}
