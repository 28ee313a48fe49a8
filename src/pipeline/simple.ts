import * as z from 'zod';
import type { Answer } from '../core/answer.ts';
import { type CallRecord, TASK_TYPES } from '../core/call.ts';
import { promptRequest, textOf } from '../core/request.ts';
import type { Call } from './call.ts';

/** The gateway's own simple API, over HTTP and as an MCP tool. */
export const simpleInput = z.strictObject({
  input: z.string().min(1).describe('The prompt.'),
  system: z.string().optional().describe('A system prompt.'),
  model: z.string().min(1).default('default').describe('provider/model, "auto" or "default".'),
  caller: z.string().optional().describe('A label for the history.'),
  task_type: z.enum(TASK_TYPES).optional().describe('For routing. Left out: guessed from the prompt.'),
  options: z
    .strictObject({
      compression: z.string().optional(),
      temperature: z.number().min(0).max(2).optional(),
      max_tokens: z.int().positive().optional(),
    })
    .default({}),
});

export const simpleOutput = z.object({
  id: z.string(),
  output: z.string(),
  model: z.string(),
  task_type: z.string(),
  finish_reason: z.string(),
  usage: z.object({ input_tokens: z.number(), output_tokens: z.number() }),
  cost: z.number().nullable().describe('US dollars; null when the price is unknown.'),
  cache: z.string(),
});

export function simpleCall({
  input,
  system,
  model,
  caller,
  task_type,
  options,
}: z.output<typeof simpleInput>): Omit<Call, 'caller' | 'entry'> {
  return {
    request: {
      ...promptRequest(model, input, system),
      temperature: options.temperature,
      maxTokens: options.max_tokens,
    },
    label: caller,
    ...(task_type && { task: task_type }),
    ...(options.compression && { compression: options.compression }),
  };
}

export function simpleResult(
  { parts, finish }: Answer,
  { id, model, task, inputTokens, outputTokens, cost, cache }: CallRecord,
): z.output<typeof simpleOutput> {
  const usage = { input_tokens: inputTokens, output_tokens: outputTokens };
  return { id, output: textOf(parts, ''), model, task_type: task, finish_reason: finish.reason, usage, cost, cache };
}
