import * as z from 'zod';
import { GatewayError } from '../../core/errors.ts';
import { promptRequest } from '../../core/request.ts';
import { startEmbedding } from '../../pipeline/embed.ts';
import { vectorNumbers } from '../../providers/embeddings.ts';
import { readInput } from '../body.ts';
import { callFrom, serveWhole } from '../serve-call.ts';
import type { App, Services } from '../services.ts';

const MAX_INPUTS = 2048;
const CL100K_TOKENS = 100_256;

const text = z.string().min(1, 'A text must not be empty.');
const tokens = z.array(z.int().nonnegative()).min(1, 'It must not be empty.');

const embeddingsInput = z.looseObject({
  model: z.string().min(1),
  input: z.union([text, z.array(text).min(1), tokens, z.array(tokens).min(1)], {
    error: 'Give a text, a list of texts or lists of tokens, none of them empty.',
  }),
  encoding_format: z.enum(['float', 'base64']).nullish(),
  dimensions: z.int().positive().nullish(),
});

function isTokens(input: readonly unknown[]): input is number[] {
  return typeof input[0] === 'number';
}

/** LangChain sends the tokens of OpenAI's embedding models. As text they can be redacted, and suit any model. */
async function textOf(input: string | readonly number[]): Promise<string> {
  if (typeof input === 'string') return input;
  if (input.some((token) => token >= CL100K_TOKENS)) {
    throw new GatewayError('invalid_request', 'input: tokens must be those of cl100k_base.', { param: 'input' });
  }
  const { decode } = await import('gpt-tokenizer/encoding/cl100k_base');
  return decode(input);
}

function encodeVector(vector: Float32Array, base64: boolean): string | number[] {
  return base64
    ? Buffer.from(vector.buffer, vector.byteOffset, vector.byteLength).toString('base64')
    : vectorNumbers(vector);
}

export function embeddingRoutes(app: App, { pipeline }: Services): void {
  app.post('/v1/embeddings', async (c) => {
    const { model, input, encoding_format, dimensions, ...extra } = await readInput(c, embeddingsInput);
    const batch = typeof input === 'string' || isTokens(input) ? [input] : input;
    if (batch.length > MAX_INPUTS) {
      throw new GatewayError('invalid_request', `input: at most ${MAX_INPUTS} in one call.`, { param: 'input' });
    }
    const request = { model, inputs: await Promise.all(batch.map(textOf)), dimensions: dimensions ?? undefined, extra };
    const { run, result } = startEmbedding(pipeline, callFrom(c, 'embeddings', promptRequest(model, '')), request);
    return serveWhole(c, run, () => {
      const { vectors, model, inputTokens } = result();
      const data = vectors.map((vector, index) => ({
        object: 'embedding',
        index,
        embedding: encodeVector(vector, encoding_format === 'base64'),
      }));
      return { object: 'list', data, model, usage: { prompt_tokens: inputTokens, total_tokens: inputTokens } };
    });
  });
}
