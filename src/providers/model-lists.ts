import * as z from 'zod';
import { isObject } from '../core/json.ts';
import type { ModelInfo } from '../core/provider.ts';
import { type Endpoint, expectShape } from './endpoint.ts';
import { describeEntry, lenient, modelEntry, operationsOf } from './model-entry.ts';
import { ollamaModels } from './ollama.ts';

export type ModelList = (endpoint: Endpoint, signal: AbortSignal) => Promise<readonly ModelInfo[]>;

const MOST_PAGES = 50;

const modelPage = z.object({ data: z.array(modelEntry), has_more: lenient(z.boolean()) });

async function pagedModels(
  endpoint: Endpoint,
  signal: AbortSignal,
  route: { path: string; cursor: string; query?: Record<string, string>; headers?: Record<string, string> },
): Promise<ModelInfo[]> {
  const models = new Map<string, ModelInfo>();
  let { query } = route;
  for (let pages = 0; pages < MOST_PAGES; pages++) {
    const body = await endpoint.json({ path: route.path, headers: route.headers, query, signal });
    // Together answers with a bare array.
    const { data, has_more } = expectShape(endpoint, modelPage, isObject(body) ? body : { data: body });
    const last = data.at(-1)?.id;
    const isNew = last !== undefined && !models.has(last);
    for (const entry of data) models.set(entry.id, describeEntry(entry));
    if (!has_more || !isNew) break;
    query = { ...query, [route.cursor]: last };
  }
  return [...models.values()];
}

async function anthropicModels(endpoint: Endpoint, signal: AbortSignal): Promise<ModelInfo[]> {
  const models = await pagedModels(endpoint, signal, {
    path: '/v1/models',
    cursor: 'after_id',
    query: { limit: '1000' },
    headers: { 'anthropic-version': '2023-06-01' },
  });
  // A name without its date means the newest such model, but is not listed.
  return models.map((model) => ({ ...model, aliases: /^(.+)-\d{8}$/.exec(model.name)?.slice(1) }));
}

async function openRouterModels(endpoint: Endpoint, signal: AbortSignal): Promise<ModelInfo[]> {
  const [chat, embedding] = await Promise.all([
    pagedModels(endpoint, signal, { path: '/models', cursor: 'after' }),
    pagedModels(endpoint, signal, { path: '/embeddings/models', cursor: 'after' }).catch(() => []),
  ]);
  return [...chat, ...embedding.map((model): ModelInfo => ({ ...model, operations: ['embedding'] }))];
}

const CLOUDFLARE_PAGE = 50;
const cloudflarePage = z.object({
  result: z.array(
    z.object({
      name: z.string(),
      task: lenient(z.object({ name: z.string() })),
      properties: lenient(z.array(z.object({ property_id: z.string(), value: z.unknown() }))),
    }),
  ),
});

async function cloudflareModels(endpoint: Endpoint, signal: AbortSignal): Promise<ModelInfo[]> {
  const models: ModelInfo[] = [];
  for (let page = 1; page <= MOST_PAGES; page++) {
    const query = { page: String(page), per_page: String(CLOUDFLARE_PAGE) };
    const body = await endpoint.json({ path: '/../models/search', query, signal });
    const { result } = expectShape(endpoint, cloudflarePage, body);
    for (const { name, task, properties } of result) {
      const property = (id: string): unknown => properties?.find((each) => each.property_id === id)?.value;
      models.push({
        name,
        // Its other tasks have no OpenAI-compatible route.
        operations: task?.name === 'Text Generation' ? ['chat'] : task?.name === 'Text Embeddings' ? ['embedding'] : [],
        contextTokens: Number(property('context_window')) || undefined,
        tools: property('function_calling') === 'true' || undefined,
      });
    }
    if (result.length < CLOUDFLARE_PAGE) break;
  }
  return models;
}

const lmStudioList = z.object({
  data: z.array(
    z.object({
      id: z.string(),
      type: z.string(),
      max_context_length: lenient(z.int()),
      loaded_context_length: lenient(z.int()),
    }),
  ),
});

/** Its own API, which also tells it apart from any other server on its port. */
async function lmStudioModels(endpoint: Endpoint, signal: AbortSignal): Promise<ModelInfo[]> {
  const { data } = expectShape(endpoint, lmStudioList, await endpoint.json({ path: '/../api/v0/models', signal }));
  return data.map((model) => ({
    name: model.id,
    operations: operationsOf(model.type),
    contextTokens: model.loaded_context_length ?? model.max_context_length,
    images: model.type === 'vlm',
  }));
}

const replicateCollection = z.object({ models: z.array(z.object({ owner: z.string(), name: z.string() })) });

async function replicateModels(endpoint: Endpoint, signal: AbortSignal): Promise<ModelInfo[]> {
  const body = await endpoint.json({ path: '/collections/language-models', signal });
  const { models } = expectShape(endpoint, replicateCollection, body);
  return models.map(({ owner, name }) => ({ name: `${owner}/${name}`, tools: false }));
}

export const MODEL_LISTS = {
  openai: (endpoint, signal) => pagedModels(endpoint, signal, { path: '/models', cursor: 'after' }),
  anthropic: anthropicModels,
  cloudflare: cloudflareModels,
  lmstudio: lmStudioModels,
  ollama: ollamaModels,
  openrouter: openRouterModels,
  replicate: replicateModels,
} satisfies Record<string, ModelList>;

export type ListName = keyof typeof MODEL_LISTS;
