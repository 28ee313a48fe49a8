import * as z from 'zod';
import { GatewayError } from '../core/errors.ts';
import type { EmbeddingRequest, Embeddings } from '../core/provider.ts';
import { malformed } from '../dialects/upstream-errors.ts';
import { type Endpoint, expectShape, jsonBody } from './endpoint.ts';
import { lenient } from './model-entry.ts';
import type { EmbeddingQuirks } from './presets.ts';

const embedded = z.object({
  data: z.array(z.object({ index: lenient(z.int()), embedding: z.union([z.string(), z.array(z.number())]) })),
  usage: lenient(z.object({ prompt_tokens: lenient(z.int()), total_tokens: lenient(z.int()) })),
});

/** Goes by what came, since some servers send floats when asked for base64. */
function toVector(embedding: string | number[]): Float32Array {
  if (typeof embedding !== 'string') return Float32Array.from(embedding);
  const bytes = Uint8Array.from(Buffer.from(embedding, 'base64'));
  if (bytes.length % Float32Array.BYTES_PER_ELEMENT) throw malformed('a vector is not made of 32-bit floats.');
  return new Float32Array(bytes.buffer);
}

/** Widened as it is, the upstream's 0.1 would be written 0.10000000149011612, in twice the bytes. */
function shortest(float: number): number {
  for (let scale = 1e6; scale < 1e16; scale *= 10) {
    const rounded = Math.round(float * scale) / scale;
    if (Math.fround(rounded) === float) return rounded;
  }
  return float;
}

/** A vector as numbers for JSON, each of which reads back as the same 32-bit float. */
export function vectorNumbers(vector: Float32Array): number[] {
  return [...vector].map(shortest);
}

export async function openaiEmbed(
  endpoint: Endpoint,
  { base64, dimensionsField = 'dimensions' }: EmbeddingQuirks,
  { model, inputs: input, dimensions, extra }: EmbeddingRequest,
  signal: AbortSignal,
): Promise<Embeddings> {
  const format = base64 ? 'base64' : undefined;
  const body = jsonBody({ ...extra, model, input, [dimensionsField]: dimensions, encoding_format: format });
  const { data, usage } = expectShape(endpoint, embedded, await endpoint.json({ path: '/embeddings', body, signal }));
  const inputTokens = usage?.prompt_tokens ?? usage?.total_tokens;
  return {
    vectors: data.toSorted((a, b) => (a.index ?? 0) - (b.index ?? 0)).map(({ embedding }) => toVector(embedding)),
    usage: inputTokens === undefined ? undefined : { inputTokens, outputTokens: 0 },
  };
}

/** Sends as many inputs at a time as the vendor takes, and checks that each got the vector that was asked for. */
export async function embedInBatches(
  request: EmbeddingRequest,
  size: number,
  embed: (request: EmbeddingRequest) => Promise<Embeddings>,
): Promise<Embeddings> {
  const { model, dimensions } = request;
  const vectors: Float32Array[] = [];
  let inputTokens = 0;
  for (let from = 0; from < request.inputs.length; from += size) {
    const inputs = request.inputs.slice(from, from + size);
    const batch = await embed({ ...request, inputs });
    if (batch.vectors.length !== inputs.length) {
      throw new GatewayError('upstream', `${model} gave ${batch.vectors.length} vectors for ${inputs.length} inputs.`);
    }
    const odd = dimensions && batch.vectors.find(({ length }) => length !== dimensions);
    if (odd) {
      const message = `dimensions: ${model} gave vectors of ${odd.length} dimensions, not ${dimensions}.`;
      throw new GatewayError('unsupported', message, { param: 'dimensions' });
    }
    vectors.push(...batch.vectors);
    inputTokens += batch.usage?.inputTokens ?? Number.NaN;
  }
  return { vectors, usage: Number.isNaN(inputTokens) ? undefined : { inputTokens, outputTokens: 0 } };
}
