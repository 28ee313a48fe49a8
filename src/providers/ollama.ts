import * as z from 'zod';
import type { EmbeddingRequest, Embeddings, ModelInfo, Operation } from '../core/provider.ts';
import { type Endpoint, expectShape, jsonBody } from './endpoint.ts';
import { lenient } from './model-entry.ts';

const tags = z.object({ models: z.array(z.object({ name: z.string(), remote_host: lenient(z.string()) })) });

const details = z.object({
  capabilities: lenient(z.array(z.string())),
  model_info: lenient(z.record(z.string(), z.unknown())),
  remote_host: lenient(z.string()),
});

type Tag = z.output<typeof tags>['models'][number];

function describe(tag: Tag, { capabilities, model_info: info, remote_host }: z.output<typeof details>): ModelInfo {
  const name = tag.name.replace(/:latest$/, '');
  const context = info?.[`${info['general.architecture']}.context_length`];
  const operations: Operation[] = capabilities?.includes('embedding') ? ['embedding'] : ['chat', 'completion'];
  return {
    name,
    aliases: name === tag.name ? undefined : [tag.name],
    operations: capabilities && operations,
    contextTokens: typeof context === 'number' ? context : undefined,
    tools: capabilities?.includes('tools'),
    images: capabilities?.includes('vision'),
    reasoning: capabilities?.includes('thinking'),
    location: tag.remote_host || remote_host || /[:-]cloud$/.test(name) ? 'cloud' : undefined,
  };
}

export async function ollamaModels(endpoint: Endpoint, signal: AbortSignal): Promise<ModelInfo[]> {
  const { models } = expectShape(endpoint, tags, await endpoint.json({ path: '/api/tags', signal }));
  return Promise.all(
    models.map(async (tag) => {
      // One damaged model must not hide the others.
      const shown = await endpoint
        .json({ path: '/api/show', body: jsonBody({ model: tag.name }), signal })
        .catch(() => ({}));
      return describe(tag, expectShape(endpoint, details, shown));
    }),
  );
}

const embedded = z.object({ embeddings: z.array(z.array(z.number())), prompt_eval_count: lenient(z.int()) });

export async function ollamaEmbed(
  endpoint: Endpoint,
  request: EmbeddingRequest,
  signal: AbortSignal,
): Promise<Embeddings> {
  const { model, inputs: input, dimensions, extra } = request;
  // Left to itself, Ollama embeds the start of a long text and says nothing.
  const body = jsonBody({ truncate: false, ...extra, model, input, dimensions });
  const answer = expectShape(endpoint, embedded, await endpoint.json({ path: '/api/embed', body, signal }));
  const inputTokens = answer.prompt_eval_count;
  return {
    vectors: answer.embeddings.map((vector) => Float32Array.from(vector)),
    usage: inputTokens === undefined ? undefined : { inputTokens, outputTokens: 0 },
  };
}
