import type { ResponseCreateParams } from 'openai/resources/responses/responses';
import type { JsonObject } from '../../core/json.ts';
import { type ChatRequest, type OutputFormat, textOf } from '../../core/request.ts';
import type { ConversationCodec, Destination } from '../codec.ts';
import { openaiEffort } from '../effort.ts';
import { merge, unlessEmpty } from '../extras.ts';
import { repairHistory, withDistinctCallIds } from '../history.ts';
import { OPENAI_REASONING_MODEL } from '../known-models.ts';
import { schemaFormat } from '../openai-chat/encode-request.ts';
import { safeName } from '../tool-names.ts';
import { isInstructions } from './decode-request.ts';
import { encodeMessage } from './encode-items.ts';
import { encodeTools, originOf } from './tools.ts';

/** OpenAI refuses a lower limit, which other APIs' clients use to probe a model. */
const MIN_OUTPUT_TOKENS = 16;

type Fields = Partial<Record<keyof ResponseCreateParams, unknown>>;

export function instructionsOf({ system }: ChatRequest): string | undefined {
  return textOf(system.filter(isInstructions).flatMap(({ parts }) => parts)) || undefined;
}

export function encodeToolChoice({ toolChoice, tools }: ChatRequest): JsonObject | string | undefined {
  if (typeof toolChoice !== 'object') return toolChoice;
  const tool = tools.find(({ name }) => name === toolChoice.name);
  const { name = safeName(toolChoice.name), namespace } = tool ? originOf(tool) : {};
  return { type: tool?.extra?.type === 'custom' ? 'custom' : 'function', name, namespace: namespace?.name };
}

function encodeFormat(format: OutputFormat, to: Destination): JsonObject {
  return format.type === 'json' ? { type: 'json_object' } : { type: 'json_schema', ...schemaFormat(format, to) };
}

/** A client of another API expects nothing to be kept at the vendor, so the reasoning has to travel with the history. */
function statelessFields({ model, reasoning, maxTokens, seed }: ChatRequest, to: Destination): Fields {
  if (seed !== undefined) to.dropped.add('seed');
  return {
    store: false,
    include: reasoning || OPENAI_REASONING_MODEL.test(model) ? ['reasoning.encrypted_content'] : undefined,
    max_output_tokens: maxTokens && Math.max(maxTokens, MIN_OUTPUT_TOKENS),
  };
}

export function parameters(request: ChatRequest, to: Destination): JsonObject {
  const { model, stream, temperature, format } = request;
  const fields: Fields = {
    model,
    stream,
    temperature,
    top_p: request.topP,
    max_output_tokens: request.maxTokens,
    tool_choice: encodeToolChoice(request),
    parallel_tool_calls: request.parallelToolCalls,
    reasoning: unlessEmpty({ effort: openaiEffort(request) }),
    text: format && { format: encodeFormat(format, to) },
    instructions: instructionsOf(request),
    ...(!to.same && statelessFields(request, to)),
  };
  // The id is the gateway's own, and the history that it stands for is already in the request.
  return { ...merge(fields, request.extra), previous_response_id: undefined };
}

export const conversation: ConversationCodec = {
  field: 'input',
  history({ system, messages }, to) {
    const turns = repairHistory(messages);
    return [...system.filter((message) => !isInstructions(message)), ...(to.same ? turns : withDistinctCallIds(turns))];
  },
  // Unsealed reasoning is the upstream's own if it has the upstream's id, or is an open model's whole text.
  accepts: ({ type, seal, extra }, { same }) =>
    type === 'reasoning' && (seal ? seal.issuer === 'openai' : same && Boolean(extra?.id ?? extra?.field)),
  message: encodeMessage,
  tools: encodeTools,
};
