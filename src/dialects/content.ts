// What the dialects' message contents have in common.
import { randomUUID } from 'node:crypto';
import { GatewayError } from '../core/errors.ts';
import { isObject, type JsonObject, tryParseJson } from '../core/json.ts';
import type { Cacheable, ChatRequest, MediaSource, Message, Part, TextPart, ToolResultPart } from '../core/request.ts';
import { defined, type Known, unknownFields, withExtra } from './extras.ts';
import { each, insideOptional, invalid, optional, required } from './fields.ts';

export type Content = ToolResultPart['content'][number];

export const NO_PARAMETERS: JsonObject = { type: 'object', properties: {} };

export function unsupported(what: string): GatewayError {
  return new GatewayError('unsupported', `This model's API cannot take ${what}. Choose another model.`);
}

/** Content is a string or an array of blocks in every dialect. */
export function decodeContent<Block>(
  wire: JsonObject,
  key: string,
  decodeBlock: (block: JsonObject) => Block,
): (Block | TextPart)[] {
  const content = wire[key];
  if (typeof content === 'string') return [{ type: 'text', text: content }];
  if (content != null && !Array.isArray(content)) throw invalid(key, 'expected a string or an array');
  return each(wire, key, decodeBlock);
}

/** The text of content that a string can stand for. */
export function plainText(parts: readonly Part[]): string | undefined {
  const [only] = parts;
  return parts.length === 1 && only?.type === 'text' && !only.extra && !only.cache ? only.text : undefined;
}

/** Adds a block's cache marker and unknown fields to what was read from it. */
export function annotated<const Value extends object>(
  value: Value,
  wire: JsonObject,
  fields: Known,
): Value & Cacheable {
  const cache = insideOptional(wire, 'cache_control', (marker) => defined({ ttl: optional(marker, 'ttl', 'string') }));
  return withExtra(cache ? { ...value, cache } : value, unknownFields(wire, fields));
}

export function cacheControl({ cache }: Cacheable): JsonObject | undefined {
  return cache && { type: 'ephemeral', ...cache };
}

export function isTextFile(mediaType: string): boolean {
  return /^text\/|[/+-](json|xml|yaml|javascript)$/.test(mediaType);
}

function sourceOfUrl(url: string): MediaSource {
  const [head, mediaType] = /^data:([^;,]+)[^,]*;base64,/i.exec(url.slice(0, 256)) ?? [];
  return head && mediaType ? { type: 'base64', mediaType, data: url.slice(head.length) } : { type: 'url', url };
}

export function decodeUrl(wire: JsonObject, key: string): MediaSource {
  const url = required(wire, key, 'name');
  if (!/^[a-z][\w+.-]+:/i.test(url.slice(0, 32))) throw invalid(key, 'expected a link or a data URL');
  return sourceOfUrl(url);
}

/** OpenAI takes a file as a data URL or as the bare base64 of a PDF. */
export function sourceOfFile(data: string): MediaSource {
  return data.startsWith('data:') ? sourceOfUrl(data) : { type: 'base64', mediaType: 'application/pdf', data };
}

export function urlOf(source: MediaSource): string {
  return source.type === 'url' ? source.url : `data:${source.mediaType};base64,${source.data}`;
}

/** For dialects whose arguments are an object. What a model wrote is kept even when it is not one. */
export function argumentsObject(text: string): JsonObject {
  const parsed = text.trim() ? tryParseJson(text) : {};
  return isObject(parsed) ? parsed : { INVALID_JSON: text };
}

export function newCallId(): string {
  return `call_${randomUUID().replaceAll('-', '').slice(0, 24)}`;
}

/** For dialects that have no flag for a failed tool. */
export function resultContent({ content, isError }: ToolResultPart): readonly Content[] {
  return isError ? [{ type: 'text', text: 'The tool failed.' }, ...content] : content;
}

/** Splits off the instructions that open a conversation. */
export function splitSystem(all: readonly Message[]): { system: Message[]; messages: Message[] } {
  const first = all.findIndex(({ role }) => role !== 'system');
  const count = first === -1 ? all.length : first;
  return { system: all.slice(0, count), messages: all.slice(count) };
}

/** Joins each run of messages that `continues` says are one turn. */
export function joinTurns(
  messages: readonly Message[],
  continues: (previous: Message, next: Message) => boolean,
): Message[] {
  const runs: [Message, ...Message[]][] = [];
  for (const message of messages) {
    const run = runs.at(-1);
    if (run && continues(run[0], message)) run.push(message);
    else runs.push([message]);
  }
  return runs.map((run) => (run.length === 1 ? run[0] : { ...run[0], parts: run.flatMap(({ parts }) => parts) }));
}

export function bothResults(previous: Message, next: Message): boolean {
  return previous.parts[0]?.type === 'tool_result' && next.parts[0]?.type === 'tool_result';
}

/** The text to continue, and the text that follows the gap. */
export function promptAndSuffix({ messages }: ChatRequest): { prompt: string; suffix?: string } {
  const [prompt = '', suffix] = (messages[0]?.parts ?? []).map((part) => (part.type === 'text' ? part.text : ''));
  return { prompt, suffix };
}

export function isContent(part: Part): part is Content {
  return part.type !== 'tool_call' && part.type !== 'tool_result' && part.type !== 'reasoning';
}
