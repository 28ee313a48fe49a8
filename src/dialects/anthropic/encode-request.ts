import type { MessageCreateParams } from '@anthropic-ai/sdk/resources/messages';
import type { JsonObject } from '../../core/json.ts';
import { type ChatRequest, type Message, type Tool, textMessage } from '../../core/request.ts';
import type { ConversationCodec, Destination, Limits } from '../codec.ts';
import { cacheControl } from '../content.ts';
import { merge, unlessEmpty } from '../extras.ts';
import { repairHistory, withDistinctCallIds, withoutLateSystem } from '../history.ts';
import { CLAUDE_SINCE, claudeVersion } from '../known-models.ts';
import { safeName } from '../tool-names.ts';
import { encodeContent } from './blocks.ts';
import { limitCacheMarkers } from './cache-markers.ts';
import { encodeThinking } from './thinking.ts';

/** The API needs a limit. This one is for a client that set none and a model whose own is unknown. */
const DEFAULT_MAX_TOKENS = 8192;
/** The API has a mode for a schema, but none for any JSON. */
const JSON_INSTRUCTION = textMessage(
  'system',
  'Answer with one JSON object and nothing else: no prose, no code fence.',
);

type Fields = Partial<Record<keyof MessageCreateParams, unknown>>;

function encodeMessage({ role, parts, extra }: Message): JsonObject[] {
  const content = encodeContent(
    parts.map((part) => (part.type === 'tool_call' ? { ...part, name: safeName(part.name) } : part)),
  );
  return content.length || extra ? [merge({ role, content }, extra)] : [];
}

function encodeTool(tool: Tool): JsonObject {
  const { name, description, parameters, strict } = tool;
  const input_schema = parameters.type ? parameters : { type: 'object', ...parameters };
  return (
    tool.native ??
    merge({ name: safeName(name), description, input_schema, strict, cache_control: cacheControl(tool) }, tool.extra)
  );
}

function encodeToolChoice({ toolChoice, parallelToolCalls }: ChatRequest): JsonObject | undefined {
  if (toolChoice === 'none') return { type: 'none' };
  if (!toolChoice && parallelToolCalls !== false) return undefined;
  const disable_parallel_tool_use = parallelToolCalls === undefined ? undefined : !parallelToolCalls;
  if (typeof toolChoice === 'object')
    return { type: 'tool', name: safeName(toolChoice.name), disable_parallel_tool_use };
  return { type: toolChoice === 'required' ? 'any' : 'auto', disable_parallel_tool_use };
}

/** Claude takes a temperature up to 1 or a top_p, not both, and neither while it thinks. */
function encodeSampling({ temperature, topP, seed }: ChatRequest, thinks: boolean, to: Destination): JsonObject {
  if (to.same) return { temperature, top_p: topP };
  const kept = {
    temperature: thinks || temperature === undefined ? undefined : Math.min(temperature, 1),
    top_p: thinks || temperature !== undefined ? undefined : topP,
  };
  if (kept.temperature !== temperature) to.dropped.add('temperature');
  if (kept.top_p !== topP) to.dropped.add('top_p');
  if (seed !== undefined) to.dropped.add('seed');
  return kept;
}

export function parameters(request: ChatRequest, to: Destination, limits: Limits): JsonObject {
  const { model, stream, stop, format } = request;
  const maxTokens = request.maxTokens ?? limits.maxOutputTokens ?? DEFAULT_MAX_TOKENS;
  const { thinking, effort } = encodeThinking(request, maxTokens, to);
  const instructions = format?.type === 'json' ? [...request.system, JSON_INSTRUCTION] : request.system;
  const system = encodeContent(instructions.flatMap(({ parts }) => parts));
  const fields: Fields = {
    model,
    max_tokens: maxTokens,
    stream,
    ...encodeSampling(request, thinking !== undefined, to),
    stop_sequences: stop?.length ? stop : undefined,
    tool_choice: encodeToolChoice(request),
    output_config: unlessEmpty({
      effort,
      format: format?.type === 'schema' ? { type: 'json_schema', schema: format.schema } : undefined,
    }),
    system: system.length ? system : undefined,
  };
  return { ...merge(fields, request.extra), thinking };
}

export function headers({ betas }: ChatRequest): Record<string, string> {
  return { 'anthropic-version': '2023-06-01', ...(betas?.length && { 'anthropic-beta': betas.join(',') }) };
}

function prepare(request: ChatRequest, to: Destination): ChatRequest {
  // The API needs a turn to answer, where OpenAI's answer instructions alone.
  const moved = request.messages.length ? request : { ...request, system: [], messages: request.system };
  const repaired = withDistinctCallIds(repairHistory(moved.messages));
  const takesLateSystem = to.same && claudeVersion(request.model) >= CLAUDE_SINCE.lateSystem;
  const messages = takesLateSystem ? repaired : withoutLateSystem(repaired, to.dropped);
  return limitCacheMarkers({ ...moved, messages }, to.dropped);
}

export const conversation: ConversationCodec = {
  field: 'messages',
  prepare,
  history: ({ messages }) => messages,
  accepts: ({ seal }) => seal?.issuer === 'anthropic',
  message: encodeMessage,
  tools: (tools) => tools.map(encodeTool),
};
