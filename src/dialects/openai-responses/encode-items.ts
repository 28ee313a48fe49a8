import type { AnswerPart } from '../../core/events.ts';
import type { JsonObject } from '../../core/json.ts';
import {
  type Extensible,
  type Message,
  type Part,
  type ReasoningPart,
  type TextPart,
  type ToolCallPart,
  type ToolResultPart,
  textOf,
} from '../../core/request.ts';
import type { Destination } from '../codec.ts';
import { argumentsObject, type Content, isContent, plainText, resultContent, unsupported, urlOf } from '../content.ts';
import { objectAt } from '../extras.ts';
import { freeformInput } from '../freeform.ts';
import { safeName, shortId } from '../tool-names.ts';
import { PARAGRAPH } from './decode-items.ts';

/** The unknown fields, without the decoder's own notes. */
function fieldsOf({ extra }: Extensible): JsonObject | undefined {
  if (!extra) return undefined;
  const { origin, field, part, ...fields } = extra;
  return fields;
}

export function saidBlock({ text, extra }: TextPart): JsonObject {
  const block = extra?.field === 'refusal' ? { type: 'refusal', refusal: text } : { type: 'output_text', text };
  return { ...block, ...objectAt(extra, 'part') };
}

function paragraphs({ text, extra }: ReasoningPart): string[] {
  const lengths = objectAt(extra, 'part')?.lengths;
  if (!Array.isArray(lengths)) return text ? [text] : [];
  let at = 0;
  const pieces = lengths.map((length) => {
    at += length + PARAGRAPH.length;
    return text.slice(at - length - PARAGRAPH.length, at - PARAGRAPH.length);
  });
  return pieces.join(PARAGRAPH) === text ? pieces : [text];
}

function reasoningItem(part: ReasoningPart): JsonObject {
  const [field, type] = part.extra?.field === 'content' ? ['content', 'reasoning_text'] : ['summary', 'summary_text'];
  return {
    type: 'reasoning',
    summary: [],
    ...fieldsOf(part),
    [field]: paragraphs(part).map((text) => ({ type, text })),
    encrypted_content: part.seal?.issuer === 'openai' ? part.seal.data : undefined,
  };
}

function callItem(call: ToolCallPart): JsonObject {
  const { id, name, arguments: text, extra } = call;
  if (extra?.type === 'tool_search_call') return { call_id: id, arguments: argumentsObject(text), ...fieldsOf(call) };
  const body = extra?.type === 'custom_tool_call' ? { input: freeformInput(text) } : { arguments: text };
  return { type: 'function_call', call_id: id, name, ...objectAt(extra, 'origin'), ...body, ...fieldsOf(call) };
}

export function outputItem(part: AnswerPart): JsonObject {
  if (part.type === 'native') return part.block;
  if (part.type === 'tool_call') return callItem(part);
  if (part.type === 'reasoning') return reasoningItem(part);
  return { type: 'message', role: 'assistant', content: [saidBlock(part)], ...fieldsOf(part) };
}

const wireId = (id: string, { same }: Destination): string => (same ? id : shortId(id));

function assistantItems(parts: readonly Part[], to: Destination): JsonObject[] {
  const items: JsonObject[] = [];
  for (const part of parts) {
    const content = items.at(-1)?.type === 'message' && items.at(-1)?.content;
    if (part.type === 'text' && part.extra?.origin && Array.isArray(content)) content.push(saidBlock(part));
    else if (part.type === 'tool_call')
      items.push(callItem({ ...part, id: wireId(part.id, to), name: safeName(part.name) }));
    else if (part.type === 'text' || part.type === 'reasoning' || part.type === 'native') items.push(outputItem(part));
    else throw unsupported(`${part.type} content in an assistant's turn`);
  }
  return items;
}

function inputBlock(part: Content): JsonObject {
  if (part.type === 'native') return part.block;
  if (part.type === 'text') return { type: 'input_text', text: part.text, ...part.extra };
  if (part.type === 'audio') throw unsupported('audio');
  const { source, name, extra } = part;
  if (part.type === 'image') return { type: 'input_image', image_url: urlOf(source), detail: 'auto', ...extra };
  if (source.type === 'url') return { type: 'input_file', file_url: source.url, filename: name, ...extra };
  return { type: 'input_file', file_data: urlOf(source), filename: name ?? 'document.pdf', ...extra };
}

function resultItem(result: ToolResultPart, to: Destination): JsonObject {
  const { callId, extra } = result;
  if (extra?.type === 'tool_search_output') return { call_id: callId, ...fieldsOf(result), ...objectAt(extra, 'part') };
  const content = resultContent(result);
  const joins = !to.same && content.every(({ type }) => type === 'text');
  const output = joins ? textOf(content, PARAGRAPH) : (plainText(content) ?? content.map(inputBlock));
  return { type: 'function_call_output', call_id: wireId(callId, to), output, ...fieldsOf(result) };
}

export function encodeMessage(message: Message, to: Destination): JsonObject[] {
  const { role, parts, extra } = message;
  if (parts.some(({ cache }) => cache)) to.dropped.add('cache_control');
  if (role === 'assistant') return assistantItems(parts, to);
  const content = parts.filter(isContent).map(inputBlock);
  if (extra?.origin === 'item') return content;
  const results = parts.filter((part) => part.type === 'tool_result').map((part) => resultItem(part, to));
  if (results.length && !content.length) return results;
  const named = role === 'system' && to.quirks.developerRole ? 'developer' : role;
  return [...results, { type: 'message', role: named, content, ...fieldsOf(message) }];
}
