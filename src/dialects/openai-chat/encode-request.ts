import type { ChatCompletionCreateParams } from 'openai/resources/chat/completions';
import type { JsonObject } from '../../core/json.ts';
import {
  type Cacheable,
  type ChatRequest,
  type Message,
  type OutputFormat,
  type ReasoningPart,
  type Tool,
  type ToolCallPart,
  type ToolResultPart,
  textMessage,
  textOf,
} from '../../core/request.ts';
import type { ConversationCodec, Destination } from '../codec.ts';
import { type Content, cacheControl, isContent, plainText, resultContent, unsupported, urlOf } from '../content.ts';
import { openaiEffort } from '../effort.ts';
import { merge } from '../extras.ts';
import { freeformInput, isFreeform } from '../freeform.ts';
import { repairHistory, templateHistory } from '../history.ts';
import { OPENAI_REASONING_MODEL } from '../known-models.ts';
import { fitsStrictMode, geminiSchema } from '../schemas.ts';
import { nineAlphanumerics, safeName, shortId } from '../tool-names.ts';

/** What Google documents for a call that Gemini did not make, as after a change of model. */
const NO_SIGNATURE = 'skip_thought_signature_validator';
const ACKNOWLEDGEMENT = textMessage('assistant', 'Noted.');

/** A vendor that is known to reject some fields rejects these too. Any other server gets what its client sent. */
const takesMarkers = ({ quirks, same }: Destination): boolean => quirks.cacheMarkers ?? (same && !quirks.omit);

function annotate(wire: JsonObject, source: Cacheable, to: Destination): JsonObject {
  if (takesMarkers(to)) return merge({ ...wire, cache_control: cacheControl(source) }, source.extra);
  if (source.cache || source.extra?.cache_control) to.dropped.add('cache_control');
  return merge(wire, source.extra && { ...source.extra, cache_control: undefined });
}

function blockOf(part: Content): JsonObject {
  if (part.type === 'native') return part.block;
  if (part.type === 'text') return { type: 'text', text: part.text };
  const { source } = part;
  if (part.type === 'image') return { type: 'image_url', image_url: { url: urlOf(source) } };
  if (source.type === 'url')
    throw unsupported(`a link to ${part.type === 'file' ? 'a file' : 'audio'}, only the data itself`);
  if (part.type === 'file')
    return { type: 'file', file: { file_data: urlOf(source), filename: part.name ?? 'document.pdf' } };
  const format = source.mediaType.replace('audio/', '').replace('mpeg', 'mp3');
  return { type: 'input_audio', input_audio: { data: source.data, format } };
}

/** Many servers take only a string, so text from another dialect is joined into one. */
function encodeContent(parts: readonly Content[], to: Destination, separator = '\n\n'): string | JsonObject[] {
  const text = plainText(parts);
  if (text !== undefined) return text;
  const blocks = parts.map((part) => annotate(blockOf(part), part, to));
  const joins = !to.same && blocks.every((block) => block.type === 'text' && !block.cache_control);
  return joins || !parts.length ? textOf(parts, separator) : blocks;
}

function wireId(id: string, { quirks, same }: Destination): string {
  if (quirks.toolIds) return nineAlphanumerics(id);
  return same ? id : shortId(id);
}

/** A call as both a request's history and an answer spell it. */
export function callOf({ id, name, arguments: text, seal, extra }: ToolCallPart): JsonObject {
  const body =
    extra?.type === 'custom'
      ? { custom: { name, input: freeformInput(text) } }
      : { function: { name, arguments: text } };
  const signature = seal?.issuer === 'google' ? { google: { thought_signature: seal.data } } : undefined;
  return merge({ id, type: 'function', ...body, extra_content: signature }, extra);
}

export function reasoningField(extra: JsonObject | undefined): string {
  return extra?.field === 'reasoning' ? 'reasoning' : 'reasoning_content';
}

/** The SDKs hand an answer back with `refusal: null` and `annotations: []`. */
function withoutBlanks(extra: JsonObject): JsonObject {
  const isBlank = (value: unknown): boolean => value === null || (Array.isArray(value) && !value.length);
  return Object.fromEntries(Object.entries(extra).filter(([, value]) => !isBlank(value)));
}

/** Reasoning goes back in the form that the vendor wants, or else in the one that it came in. */
function reasoningFields(thoughts: readonly ReasoningPart[], content: readonly Content[], to: Destination): JsonObject {
  const text = thoughts.map((thought) => thought.text).join('');
  const extra = thoughts[0]?.extra;
  if (extra?.field !== 'content') return { [to.quirks.reasoningField ?? reasoningField(extra)]: text };
  return { content: [{ type: 'thinking', thinking: [{ type: 'text', text }] }, ...content.map(blockOf)] };
}

function encodeAssistant({ parts, extra }: Message, to: Destination): JsonObject[] {
  const content = parts.filter(isContent);
  const thoughts = parts.filter((part) => part.type === 'reasoning');
  const calls = parts
    .filter((part) => part.type === 'tool_call')
    .map((call, at) => {
      const unsigned =
        at === 0 && to.quirks.thoughtSignatures ? ({ issuer: 'google', data: NO_SIGNATURE } as const) : undefined;
      return callOf({ ...call, id: wireId(call.id, to), name: safeName(call.name), seal: call.seal ?? unsigned });
    });
  if (!content.length && !calls.length && !extra) return [];
  // DeepSeek refuses a tool turn without the field, even where there was no reasoning.
  const reasons = thoughts.length > 0 || (calls.length > 0 && to.quirks.reasoningField === 'reasoning_content');
  const wire = {
    role: 'assistant',
    content: content.length ? encodeContent(content, to, '') : null,
    ...(reasons && reasoningFields(thoughts, content, to)),
    tool_calls: calls.length ? calls : undefined,
  };
  return [annotate(wire, { extra: extra && to.quirks.strictMessages ? withoutBlanks(extra) : extra }, to)];
}

/** A tool message holds only text, so its images and files follow in a user message. */
function encodeResult(result: ToolResultPart, to: Destination): { wire: JsonObject; media: Content[] } {
  const all = resultContent(result);
  const media = to.same ? [] : all.filter(({ type }) => type !== 'text');
  const kept: readonly Content[] = media.length
    ? [
        ...all.filter(({ type }) => type === 'text'),
        { type: 'text', text: 'The attachments follow in the next message.' },
      ]
    : all;
  const wire = { role: 'tool', tool_call_id: wireId(result.callId, to), content: encodeContent(kept, to) };
  return { wire: annotate(wire, result, to), media };
}

function encodeMessage(message: Message, to: Destination): JsonObject[] {
  if (message.role === 'assistant') return encodeAssistant(message, to);
  const results = message.parts.filter((part) => part.type === 'tool_result').map((part) => encodeResult(part, to));
  const content = [...results.flatMap(({ media }) => media), ...message.parts.filter(isContent)];
  const wires = results.map(({ wire }) => wire);
  if (results.length && !content.length) return wires;
  const wire = annotate({ role: message.role, content: encodeContent(content, to) }, message, to);
  return [
    ...wires,
    ...(wires.length && to.quirks.turnAfterResults ? encodeAssistant(ACKNOWLEDGEMENT, to) : []),
    wire.role === 'developer' && to.quirks.developerRole === false ? { ...wire, role: 'system' } : wire,
  ];
}

export function strictness(
  strict: boolean | undefined,
  schema: JsonObject,
  { from }: Destination,
): boolean | undefined {
  return strict && from === 'anthropic' ? fitsStrictMode(schema) : strict;
}

function encodeTool(tool: Tool, to: Destination): JsonObject {
  if (tool.native) return tool.native;
  const { name, description } = tool;
  if (tool.extra?.type === 'custom') return merge({ custom: { name: safeName(name), description } }, tool.extra);
  const parameters = to.quirks.toolSchemas ? geminiSchema(tool.parameters, to.dropped) : tool.parameters;
  const strict = strictness(tool.strict, parameters, to);
  return annotate({ type: 'function', function: { name: safeName(name), description, parameters, strict } }, tool, to);
}

export function schemaFormat(
  { name = 'output', schema, strict }: OutputFormat & { type: 'schema' },
  to: Destination,
): JsonObject {
  return { name, schema, strict: strictness(strict, schema, to) };
}

function encodeFormat(format: OutputFormat, to: Destination): JsonObject {
  return format.type === 'json'
    ? { type: 'json_object' }
    : { type: 'json_schema', json_schema: schemaFormat(format, to) };
}

function encodeToolChoice({ toolChoice, tools }: ChatRequest): JsonObject | string | undefined {
  if (typeof toolChoice !== 'object') return toolChoice;
  const type = isFreeform(tools, toolChoice.name) ? 'custom' : 'function';
  return { type, [type]: { name: safeName(toolChoice.name) } };
}

type Fields = Partial<Record<keyof ChatCompletionCreateParams, unknown>>;

/** The settings that chat and legacy completions share, with the request's unknown fields. */
export function withSampling(request: ChatRequest, fields: JsonObject): JsonObject {
  const { model, temperature, topP, stop, seed, choices, stream } = request;
  const sampling: Fields = {
    model,
    temperature,
    top_p: topP,
    stop: stop?.length ? stop : undefined,
    seed,
    n: choices,
    stream,
  };
  const wire = merge({ ...sampling, ...fields }, request.extra);
  // The gateway needs the usage whether or not the client does.
  return merge(wire, { stream_options: stream ? { include_usage: true } : undefined });
}

export function parameters(request: ChatRequest, to: Destination): JsonObject {
  const { format, extra } = request;
  const usesNewField = extra?.max_completion_tokens != null || OPENAI_REASONING_MODEL.test(request.model);
  const limitField = to.quirks.maxTokensField ?? (usesNewField ? 'max_completion_tokens' : 'max_tokens');
  const fields: Fields = {
    tool_choice: encodeToolChoice(request),
    parallel_tool_calls: request.parallelToolCalls,
    response_format: format && encodeFormat(format, to),
    reasoning_effort: openaiEffort(request),
  };
  return { ...withSampling(request, fields), max_completion_tokens: undefined, [limitField]: request.maxTokens };
}

function history(request: ChatRequest, { same, quirks }: Destination): readonly Message[] {
  const messages = same ? [...request.system, ...repairHistory(request.messages)] : templateHistory(request);
  if (!quirks.turnAfterResults) return messages;
  return messages.flatMap((message, at) => {
    const afterResult = message.role !== 'assistant' && messages[at - 1]?.parts.at(-1)?.type === 'tool_result';
    return afterResult && message.parts[0]?.type !== 'tool_result' ? [ACKNOWLEDGEMENT, message] : [message];
  });
}

export const conversation: ConversationCodec = {
  field: 'messages',
  history,
  accepts(part, { quirks, same }) {
    const takesAnything = same && !quirks.strictMessages;
    if (part.type === 'tool_call') return quirks.thoughtSignatures ?? takesAnything;
    return !part.seal && (takesAnything || quirks.reasoningField !== undefined);
  },
  message: encodeMessage,
  tools: (tools, to) => tools.map((tool) => encodeTool(tool, to)),
};
