import { collect } from '../core/answer.ts';
import type { CallRecord } from '../core/call.ts';
import { GatewayError } from '../core/errors.ts';
import type { EmbeddingRequest } from '../core/provider.ts';
import { type ChatRequest, textOf } from '../core/request.ts';
import { estimateTokens } from '../core/tokens.ts';
import { type Job, type Origin, startJob } from './job.ts';
import { type Pipeline, recordOf } from './pipeline.ts';

export interface Embedded {
  readonly vectors: readonly Float32Array[];
  /** The gateway's id of the model that made them. */
  readonly model: string;
  readonly inputTokens: number;
}

export function startEmbedding(pipeline: Pipeline, origin: Origin, wanted: EmbeddingRequest): Job<Embedded> {
  const { model, inputs, dimensions, extra } = wanted;
  const parts = inputs.map((text) => ({ type: 'text', text }) as const);
  const request: ChatRequest = { model, system: [], messages: [{ role: 'user', parts }], tools: [], extra };
  // Another model's vectors would go into the caller's index unnoticed, and match nothing there.
  const call = { ...origin, request, operation: 'embedding', fallback: false } as const;

  return startJob(pipeline, call, async ({ id, provider }, { model, messages, extra }, context) => {
    if (!provider.embed) throw new GatewayError('unsupported', `${id} makes no embeddings.`);
    const parts = messages[0]?.parts ?? [];
    if (parts.length !== inputs.length) throw new GatewayError('blocked', 'A plugin changed the number of inputs.');
    const texts = parts.map((part) => textOf([part]));
    const { vectors, usage } = await provider.embed({ model, inputs: texts, dimensions, extra }, context);
    const inputTokens = usage?.inputTokens ?? estimateTokens.parts(parts);
    return {
      result: { vectors, model: id, inputTokens },
      text: `[Vectors: ${vectors.length} × ${vectors[0]?.length}]`,
      usage: { inputTokens, outputTokens: 0 },
    };
  });
}

/** Embeds texts through the guards and the audit. */
export async function embed(
  pipeline: Pipeline,
  origin: Origin,
  request: EmbeddingRequest,
): Promise<Embedded & { readonly record: CallRecord }> {
  const { run, result } = startEmbedding(pipeline, origin, request);
  await collect(run.events);
  return { ...result(), record: recordOf(run) };
}
