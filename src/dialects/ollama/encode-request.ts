import type { JsonObject } from '../../core/json.ts';
import { type ChatRequest, type Message, type Part, textOf } from '../../core/request.ts';
import type { ConversationCodec, Destination, Limits } from '../codec.ts';
import { argumentsObject, type Content, isContent, promptAndSuffix, resultContent, unsupported } from '../content.ts';
import { openaiEffort } from '../effort.ts';
import { templateHistory } from '../history.ts';
import { safeName } from '../tool-names.ts';
import { contextWindow } from './context-window.ts';

/** The only family that takes a level of effort; the others think or do not. */
const TAKES_LEVEL = /gpt-oss/;
const LEVELS: Readonly<Record<string, string>> = { minimal: 'low', xhigh: 'high', max: 'high' };

function imageOf(part: Content): string[] {
  if (part.type === 'text' || part.type === 'native') return [];
  if (part.type !== 'image') throw unsupported(part.type === 'file' ? 'a file' : 'audio');
  if (part.source.type === 'url') throw unsupported('a link to an image, only the data itself');
  return [part.source.data];
}

function encodeContent(parts: readonly Content[], separator = '\n\n'): JsonObject {
  const images = parts.flatMap(imageOf);
  return { content: textOf(parts, separator), images: images.length ? images : undefined };
}

function encodeAssistant(parts: readonly Part[]): JsonObject {
  const thinking = parts.map((part) => (part.type === 'reasoning' ? part.text : '')).join('');
  const calls = parts
    .filter((part) => part.type === 'tool_call')
    .map((call) => ({
      id: call.id,
      function: { name: safeName(call.name), arguments: argumentsObject(call.arguments) },
    }));
  return {
    role: 'assistant',
    ...encodeContent(parts.filter(isContent), ''),
    thinking: thinking || undefined,
    tool_calls: calls.length ? calls : undefined,
  };
}

function encodeMessage({ role, parts }: Message, to: Destination): JsonObject[] {
  if (parts.some(({ cache }) => cache)) to.dropped.add('cache_control');
  if (role === 'assistant') return parts.length ? [encodeAssistant(parts)] : [];
  const results = parts
    .filter((part) => part.type === 'tool_result')
    .map((part) => ({ role: 'tool', ...encodeContent(resultContent(part)), tool_call_id: part.callId, ...part.extra }));
  const content = parts.filter(isContent);
  return content.length ? [...results, { role, ...encodeContent(content) }] : results;
}

/** Templates match a result to its call by the tool's name. */
function withToolNames(messages: readonly Message[]): Message[] {
  const names = new Map<string, string>();
  function named(part: Part): Part {
    if (part.type === 'tool_call') names.set(part.id, safeName(part.name));
    return part.type === 'tool_result' ? { ...part, extra: { tool_name: names.get(part.callId) } } : part;
  }
  return messages.map((message) => {
    const parts = message.parts.map(named);
    return parts[0]?.type === 'tool_result' ? { ...message, parts } : message;
  });
}

function prepare(request: ChatRequest, { dropped }: Destination): ChatRequest {
  const { toolChoice = 'auto', parallelToolCalls } = request;
  if (toolChoice === 'none') return { ...request, tools: [] };
  if (toolChoice !== 'auto') throw unsupported('a "tool_choice" that forces a call');
  if (parallelToolCalls === false) dropped.add('parallel_tool_calls');
  return request;
}

function encodeThink(request: ChatRequest): boolean | string | undefined {
  if (request.reasoning?.effort === 'none') return false;
  const effort = openaiEffort(request);
  return effort && (TAKES_LEVEL.test(request.model) ? (LEVELS[effort] ?? effort) : true);
}

function sharedFields(request: ChatRequest, { contextTokens }: Limits): JsonObject {
  const { model, stream = false, maxTokens, temperature, topP, stop, seed } = request;
  const num_ctx = contextWindow(request, contextTokens);
  return {
    model,
    stream,
    // Left to itself, Ollama forgets the start of what does not fit, and says nothing.
    truncate: false,
    shift: false,
    options: { num_ctx, num_predict: maxTokens, temperature, top_p: topP, stop: stop?.length ? stop : undefined, seed },
  };
}

export function chatParameters(request: ChatRequest, _to: Destination, limits: Limits): JsonObject {
  const { format } = request;
  return {
    ...sharedFields(request, limits),
    format: format?.type === 'schema' ? format.schema : format?.type,
    think: encodeThink(request),
  };
}

export function generateParameters(request: ChatRequest, _to: Destination, limits: Limits): JsonObject {
  const { prompt, suffix } = promptAndSuffix(request);
  // Without a suffix, Ollama would wrap the prompt as a chat message.
  return { ...sharedFields(request, limits), prompt, ...(suffix ? { suffix } : { raw: true }) };
}

export const conversation: ConversationCodec = {
  field: 'messages',
  prepare,
  history: (request) => withToolNames(templateHistory(request)),
  // Its own comes back from the gateway's memory; a client's may be any model's.
  accepts: () => false,
  message: encodeMessage,
  tools: (tools) =>
    tools.map(({ name, description, parameters }) => ({
      type: 'function',
      function: { name: safeName(name), description, parameters },
    })),
};
