// Content blocks, which are the same in a request and in an answer.
import type { ContentBlockParam } from '@anthropic-ai/sdk/resources/messages';
import type { AnswerPart } from '../../core/events.ts';
import type { JsonObject } from '../../core/json.ts';
import type { MediaPart, MediaSource, Part } from '../../core/request.ts';
import {
  annotated,
  argumentsObject,
  type Content,
  cacheControl,
  decodeContent,
  decodeUrl,
  plainText,
  unsupported,
} from '../content.ts';
import { defined, type Known, known, merge } from '../extras.ts';
import { inside, invalid, optional, required } from '../fields.ts';
import { safeName } from '../tool-names.ts';

export const cacheable = (fields: string): Known => known(fields, { cache_control: known('type ttl') });

const TEXT = cacheable('type text');
const MEDIA = cacheable('type source title');
const THINKING = cacheable('type thinking signature');
const REDACTED = cacheable('type data');
const TOOL_USE = cacheable('type id name input');
const TOOL_RESULT = cacheable('type tool_use_id content is_error');

function decodeSource(wire: JsonObject): MediaSource | undefined {
  if (wire.type === 'url') return decodeUrl(wire, 'url');
  if (wire.type !== 'base64') return undefined;
  return { type: 'base64', mediaType: required(wire, 'media_type', 'name'), data: required(wire, 'data', 'string') };
}

export function decodeText(block: JsonObject): Content & AnswerPart {
  if (required(block, 'type', 'name') !== 'text') return { type: 'native', block };
  return annotated({ type: 'text', text: required(block, 'text', 'string') }, block, TEXT);
}

export function decodeContentBlock(block: JsonObject): Content {
  const source = (block.type === 'image' || block.type === 'document') && inside(block, 'source', decodeSource);
  if (!source) return decodeText(block);
  const name = optional(block, 'title', 'string');
  return annotated(defined({ type: block.type === 'image' ? 'image' : 'file', source, name }), block, MEDIA);
}

export function decodeAnswerBlock(block: JsonObject): AnswerPart {
  switch (block.type) {
    case 'tool_use': {
      const [id, name] = [required(block, 'id', 'name'), required(block, 'name', 'name')];
      const input = JSON.stringify(optional(block, 'input', 'object') ?? {});
      return annotated({ type: 'tool_call', id, name, arguments: input }, block, TOOL_USE);
    }
    case 'thinking': {
      const data = optional(block, 'signature', 'string');
      const seal = data ? ({ issuer: 'anthropic', data } as const) : undefined;
      return annotated(
        defined({ type: 'reasoning', text: optional(block, 'thinking', 'string') ?? '', seal }),
        block,
        THINKING,
      );
    }
    case 'redacted_thinking': {
      const seal = { issuer: 'anthropic', data: required(block, 'data', 'string'), encrypted: true } as const;
      return annotated({ type: 'reasoning', text: '', seal }, block, REDACTED);
    }
    case 'tool_result':
      throw invalid('type', "a tool_result belongs in a user's message");
    default:
      return decodeText(block);
  }
}

export function decodeUserBlock(block: JsonObject): Part {
  if (block.type === 'tool_use') throw invalid('type', "a tool_use belongs in an assistant's message");
  if (block.type !== 'tool_result') return decodeContentBlock(block);
  const result = defined({
    type: 'tool_result',
    callId: required(block, 'tool_use_id', 'name'),
    content: decodeContent(block, 'content', decodeContentBlock),
    isError: optional(block, 'is_error', 'boolean'),
  });
  return annotated(result, block, TOOL_RESULT);
}

type Block = JsonObject & { readonly type: ContentBlockParam['type'] };

function mediaBlock({ type, source, name }: MediaPart): Block {
  if (type === 'audio') throw unsupported('audio');
  // OpenAI lets the misspelling pass, so its clients have it.
  const wire =
    source.type === 'url'
      ? source
      : { type: 'base64', media_type: source.mediaType.replace('/jpg', '/jpeg'), data: source.data };
  return type === 'image' ? { type, source: wire } : { type: 'document', source: wire, title: name };
}

function blockOf(part: Exclude<Part, { type: 'native' }>): Block {
  switch (part.type) {
    case 'text':
      return { type: 'text', text: part.text };
    case 'tool_call':
      return { type: 'tool_use', id: safeName(part.id), name: part.name, input: argumentsObject(part.arguments) };
    case 'tool_result': {
      const content = encodeContent(part.content);
      return {
        type: 'tool_result',
        tool_use_id: safeName(part.callId),
        content: content.length ? content : undefined,
        is_error: part.isError,
      };
    }
    case 'reasoning': {
      const seal = part.seal?.issuer === 'anthropic' ? part.seal : undefined;
      if (seal?.encrypted) return { type: 'redacted_thinking', data: seal.data };
      return { type: 'thinking', thinking: part.text, signature: seal?.data ?? '' };
    }
    default:
      return mediaBlock(part);
  }
}

export function encodeBlock(part: Part): JsonObject {
  if (part.type === 'native') return merge(part.block, part.extra);
  return merge(defined({ ...blockOf(part), cache_control: cacheControl(part) }), part.extra);
}

/** Anthropic refuses a text block that is blank. */
export function encodeBlocks(parts: readonly Part[]): JsonObject[] {
  return parts.filter((part) => part.type !== 'text' || /\S/.test(part.text)).map(encodeBlock);
}

export function encodeContent(parts: readonly Part[]): string | JsonObject[] {
  const text = plainText(parts);
  return text && /\S/.test(text) ? text : encodeBlocks(parts);
}
