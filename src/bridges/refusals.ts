import { GatewayError } from '../core/errors.ts';
import type { ChatRequest, MediaPart, Part } from '../core/request.ts';
import type { Bridge } from './bridge.ts';

export function cannotTake({ display }: Bridge, what: string): GatewayError {
  return new GatewayError('unsupported', `${display} cannot take ${what}. Choose another model.`);
}

export function isMedia(part: Part): part is MediaPart {
  return 'source' in part;
}

/** Tool traffic in the history counts too: leaving it out would change what the model answers. */
export function refuseTools(bridge: Bridge, { tools, messages }: ChatRequest, reason: string): void {
  const called = messages.some(({ parts }) => parts.some(({ type }) => type === 'tool_call'));
  if (tools.length || called) throw cannotTake(bridge, `tools, since ${reason}`);
}

export function requireTextOnly(bridge: Bridge, request: ChatRequest, dropped: Set<string>): void {
  refuseTools(bridge, request, 'its bridge carries only text');
  const media = request.messages.flatMap(({ parts }) => parts).find(isMedia);
  if (media) throw cannotTake(bridge, `${media.type} input, since its bridge carries only text`);
  if (request.reasoning) dropped.add('reasoning_effort');
}

/** A CLI would fetch a link itself, from inside the user's network. */
export function inlineMedia(bridge: Bridge, { type, source }: MediaPart): { mediaType: string; data: string } {
  if (source.type === 'url') throw cannotTake(bridge, `${type} input by URL, only as data`);
  return source;
}

export function requireModel({ display }: Bridge, model: string, offered: readonly { name: string }[]): void {
  if (offered.some(({ name }) => name === model)) return;
  throw new GatewayError('not_found', `${display} has no model "${model}". GET /v1/models lists those that it has.`);
}
