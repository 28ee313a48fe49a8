import * as z from 'zod';
import { GatewayError } from '../core/errors.ts';
import type { JsonObject } from '../core/json.ts';
import { type ChatRequest, systemText, textOf } from '../core/request.ts';
import { lenient } from './model-entry.ts';

const inputs = z.record(z.string(), z.object({ default: z.unknown().optional(), maximum: lenient(z.number()) }));
const version = z.object({
  openapi_schema: z.object({
    components: z.object({ schemas: z.object({ Input: z.object({ properties: inputs }) }) }),
  }),
});

/** The inputs that a model declares. */
export type Inputs = z.output<typeof inputs>;

/** What nearly every language model there takes. */
const USUAL_INPUTS: Inputs = { prompt: {}, max_tokens: {}, temperature: {}, top_p: {} };
const MAX_TOKENS_NAMES = ['max_tokens', 'max_new_tokens', 'max_completion_tokens', 'max_output_tokens'];

/** From the page of a model or of one version. */
export function readInputs(page: unknown): Inputs {
  const latest = z.object({ latest_version: version }).safeParse(page).data?.latest_version;
  const schema = (latest ?? version.safeParse(page).data)?.openapi_schema;
  return schema?.components.schemas.Input.properties ?? USUAL_INPUTS;
}

function beyondText({ tools, format, choices = 1, messages }: ChatRequest): string | undefined {
  if (tools.length) return 'tools';
  if (format) return 'a response format';
  if (choices > 1) return 'n above 1';
  const part = messages.flatMap(({ parts }) => parts).find(({ type }) => type !== 'text' && type !== 'reasoning');
  return part && `${part.type} content`;
}

/** A model there takes one prompt, so earlier turns become a transcript. */
function promptOf({ messages }: ChatRequest): string {
  if (messages.length === 1) return textOf(messages[0]?.parts ?? []);
  return `${messages.map(({ role, parts }) => `${role}: ${textOf(parts)}\n\n`).join('')}assistant:`;
}

export function predictionInput(
  request: ChatRequest,
  declared: Inputs,
  dropped: Set<string>,
): { input: JsonObject; maxTokens?: number } {
  const obstacle = beyondText(request);
  if (obstacle) throw new GatewayError('unsupported', `Models on Replicate take plain text, not ${obstacle}.`);
  if (!declared.prompt) throw new GatewayError('unsupported', `${request.model} takes no prompt.`);

  const limitName = MAX_TOKENS_NAMES.find((name) => declared[name]) ?? 'max_tokens';
  const limit = declared[limitName];
  const maxTokens = request.maxTokens && Math.min(request.maxTokens, limit?.maximum ?? request.maxTokens);
  const system = systemText(request);
  const wanted = {
    prompt: system && !declared.system_prompt ? `${system}\n\n${promptOf(request)}` : promptOf(request),
    system_prompt: (declared.system_prompt && system) || undefined,
    [limitName]: maxTokens,
    temperature: request.temperature,
    top_p: request.topP,
    seed: request.seed,
    stop_sequences: request.stop?.join(','),
    reasoning_effort: request.reasoning?.effort,
  };
  const input: Record<string, unknown> = {};
  for (const [name, value] of Object.entries({ ...request.extra, ...wanted })) {
    if (value === undefined) continue;
    // The list of stop sequences is parted by commas, so none can hold one.
    const fits = name !== 'stop_sequences' || !request.stop?.some((each) => each.includes(','));
    if (Object.hasOwn(declared, name) && fits) input[name] = value;
    else dropped.add(name);
  }
  return { input, maxTokens: maxTokens ?? (typeof limit?.default === 'number' ? limit.default : undefined) };
}
