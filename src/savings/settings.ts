import * as z from 'zod';
import { callerName } from '../core/caller-name.ts';

/** Each includes the ones before it. */
export const COMPRESSION_MODES = ['off', 'dedupe', 'output', 'outline', 'budget'] as const;
export type CompressionMode = (typeof COMPRESSION_MODES)[number];

const cache = z.strictObject({
  exact: z.boolean().default(true).meta({
    description: 'Answer a repeated call from the cache, where its temperature is 0 or the caller asks.',
  }),
  semantic: z.boolean().default(false).meta({
    description: 'Do the same for a single question in other words.',
    env: 'SEMANTIC_CACHE_ENABLED',
  }),
  embeddingModel: z.string().min(1).default('auto').meta({
    description: 'The model that compares questions. With `auto`, a question to a local model stays on this machine.',
    env: 'SEMANTIC_CACHE_MODEL',
  }),
  similarity: z.number().min(0).max(1).default(0.9).meta({
    description: 'The least cosine similarity of two questions that mean the same.',
    env: 'SEMANTIC_CACHE_THRESHOLD',
  }),
  lifetimeSeconds: z.number().positive().default(3600).meta({ description: 'How long an answer is kept.' }),
  markers: z.boolean().default(true).meta({ description: 'Add Anthropic cache markers for clients that send none.' }),
});

const mode = z.enum(COMPRESSION_MODES);

const compression = z.strictObject({
  mode: mode.default('off').meta({ description: 'For all callers. Each mode includes the ones before it.' }),
  callers: z.record(callerName, mode).default({}).meta({ description: 'By client: its mode, in place of `mode`.' }),
  minTokens: z.int().nonnegative().default(700).meta({
    description: 'A prompt of up to this many tokens is left alone.',
    env: 'LLM_GATEWAY_MIN_TOKENS',
  }),
  budgetTokens: z.int().positive().optional().meta({
    description: "What `budget` fits a prompt into. Left out: three quarters of the model's context window.",
  }),
});

/** Fields at the top level of `workspace.yaml`. */
export const savingsShape = { cache: cache.prefault({}), compression: compression.prefault({}) };

export type SavingsSettings = z.output<z.ZodObject<typeof savingsShape>>;
export type CacheSettings = z.output<typeof cache>;
export type CompressionSettings = z.output<typeof compression>;
