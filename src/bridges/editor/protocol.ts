/** What an editor window and the gateway's owner say to each other. Only a window can reach its keys and models. */
import * as z from 'zod';
import type { ChatRequest } from '../../core/request.ts';

export const offerSchema = z.object({
  /** From the editor's secret storage, by provider name. */
  keys: z.record(z.string(), z.string()),
  models: z.array(
    z.object({
      vendor: z.string(),
      name: z.string(),
      display: z.string(),
      contextTokens: z.number(),
      tools: z.boolean().optional(),
      images: z.boolean().optional(),
    }),
  ),
});

export type Offer = z.output<typeof offerSchema>;
export type LentModel = Offer['models'][number];

/** The owner sends these, as server-sent events, for as long as a loan lasts. */
export type Order =
  | { readonly type: 'call'; readonly id: string; readonly vendor: string; readonly request: ChatRequest }
  | { readonly type: 'cancel'; readonly id: string };

/** The next stretch of a model's answer: fragments of text, and whole tool calls. */
export const reportSchema = z.object({
  parts: z.array(
    z.discriminatedUnion('type', [
      z.object({ type: z.literal('text'), text: z.string() }),
      z.object({ type: z.literal('tool_call'), id: z.string(), name: z.string(), arguments: z.string() }),
    ]),
  ),
  done: z.boolean().optional(),
  error: z
    .object({
      kind: z.enum(['refused', 'rate_limited', 'not_found', 'unsupported', 'unavailable', 'upstream']),
      message: z.string(),
    })
    .optional(),
});

export type Report = z.output<typeof reportSchema>;
