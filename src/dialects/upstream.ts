import type { EventFilter } from '../core/events.ts';
import type { JsonObject } from '../core/json.ts';
import type { ModelInfo } from '../core/provider.ts';
import type { ChatRequest } from '../core/request.ts';
import { decodeWhole, streamDecoder } from './answer-decoder.ts';
import type { Destination, UpstreamCodec } from './codec.ts';
import { unsupported } from './content.ts';
import type { Exchange, UpstreamDialect, UpstreamOptions } from './dialect.ts';
import { openaiEffort } from './effort.ts';
import { invalid } from './fields.ts';
import { OPENAI_REASONING_MODEL, withKnownTraits } from './known-models.ts';
import { portableRequest } from './portable.ts';
import { reasoningRecorder } from './reasoning-memory.ts';
import { conversationBody, wellFormedJson } from './request-body.ts';
import { hasHiddenTools } from './request-checks.ts';
import { stopFilter } from './stop-sequences.ts';
import { nameRestorer } from './tool-names.ts';
import { decodeErrorBody } from './upstream-errors.ts';

function changesMeaning(field: string, value: unknown): boolean {
  if (field === 'n') return value !== 1;
  return field === 'response_format' || field === 'suffix' || (field === 'tool_choice' && value !== 'auto');
}

function applyQuirks(parameters: JsonObject, { quirks, dropped }: Destination): JsonObject {
  const { omit = [], rename = {} } = quirks;
  if (!quirks.omit && !quirks.rename) return parameters;
  const fields = Object.entries(parameters).flatMap(([field, value]) => {
    if (value === undefined) return [];
    if (!omit.includes(field)) return [[Object.hasOwn(rename, field) ? rename[field] : field, value]];
    if (changesMeaning(field, value)) throw unsupported(`"${field}"`);
    // The gateway adds this one itself.
    if (field !== 'stream_options') dropped.add(field);
    return [];
  });
  return Object.fromEntries(fields);
}

function withoutReasoning(request: ChatRequest, dropped: Set<string>): ChatRequest {
  const { thinking, reasoning, ...extra } = request.extra ?? {};
  if (!request.reasoning && !thinking && !reasoning) return request;
  if (request.reasoning?.effort !== 'none') dropped.add('reasoning');
  return { ...request, reasoning: undefined, extra };
}

function withoutSampling(request: ChatRequest, dropped: Set<string>): ChatRequest {
  // OpenAI's models take them again once told not to reason.
  if (openaiEffort(request) === 'none' && OPENAI_REASONING_MODEL.test(request.model)) return request;
  if ((request.temperature ?? 1) !== 1) dropped.add('temperature');
  if (request.topP !== undefined) dropped.add('top_p');
  return { ...request, temperature: undefined, topP: undefined };
}

/**
 * Clients set these as a matter of course, and a model that has no use for one refuses the whole call. That holds
 * within one dialect too: a client that asks for `default` cannot know the model.
 */
function fitModel(given: ChatRequest, model: ModelInfo, dropped: Set<string>): ChatRequest {
  let request = model.reasoning === false ? withoutReasoning(given, dropped) : given;
  if (model.temperature === false) request = withoutSampling(request, dropped);
  if (!request.tools.length && !hasHiddenTools(request)) {
    request = { ...request, toolChoice: undefined, parallelToolCalls: undefined };
  }
  const ceiling = model.maxOutputTokens;
  return ceiling && (request.maxTokens ?? 0) > ceiling ? { ...request, maxTokens: ceiling } : request;
}

function fit(codec: UpstreamCodec, given: ChatRequest, to: Destination, model: ModelInfo): ChatRequest {
  if ((given.choices ?? 1) > 1 && !codec.severalChoices) throw unsupported('a request for several choices ("n")');
  const portable = to.same ? given : portableRequest(given, to.dropped);
  if (!codec.conversation) return { ...portable, messages: given.messages };
  if (!portable.messages.length && !portable.system.length && !to.same) {
    throw invalid(to.from === 'openai-responses' ? 'input' : 'messages', 'every message is empty');
  }
  const request = fitModel(portable, model, to.dropped);
  return codec.conversation.prepare?.(request, to) ?? request;
}

function exchange(codec: UpstreamCodec, given: ChatRequest, options: UpstreamOptions): Exchange {
  const { quirks, dropped } = options;
  const model = withKnownTraits(options.model ?? { name: given.model });
  const to: Destination = { from: given.dialect, same: given.dialect === codec.name, quirks, dropped };
  const request = fit(codec, given, to, model);
  const scope = `${options.scope}\n${codec.name}\n${request.model}`;
  const { stop, tools } = request;
  const ownStop = stop?.length && (quirks.omit?.includes('stop') || (!to.same && codec.refusesStop?.(stop)));
  const sent = ownStop ? { ...request, stop: undefined } : request;
  const parameters = applyQuirks(codec.parameters(sent, to, model), to);

  function filters(): EventFilter[] {
    return [
      tools.length > 0 && nameRestorer(tools),
      ownStop && stopFilter(stop),
      tools.length > 0 && reasoningRecorder(scope),
    ].filter((filter) => typeof filter === 'function');
  }

  return {
    body: codec.conversation
      ? conversationBody(codec.conversation, parameters, request, to, scope)
      : [Buffer.from(wellFormedJson(parameters))],
    headers: codec.headers?.(request) ?? {},
    decodeAnswer: (body) => decodeWhole(codec, body, filters()),
    streamDecoder: () => streamDecoder(codec, filters()),
  };
}

export function upstreamDialect(codec: UpstreamCodec): UpstreamDialect {
  return {
    name: codec.name,
    path: codec.path,
    exchange: (request, options) => exchange(codec, request, options),
    decodeError: (status, body) => decodeErrorBody(codec.name, status, body),
  };
}
