// Items, which are the same in a request's input and in an answer's output.
import type { AnswerPart } from '../../core/events.ts';
import type { JsonObject } from '../../core/json.ts';
import type { Message, ReasoningPart, TextPart, ToolCallPart } from '../../core/request.ts';
import { type Content, decodeContent, decodeUrl, sourceOfFile } from '../content.ts';
import { defined, type Known, known, unknownFields, unlessEmpty, withExtra } from '../extras.ts';
import { each, invalid, oneOf, optional, required } from '../fields.ts';
import { freeformArguments } from '../freeform.ts';
import { safeName } from '../tool-names.ts';
import { decodeTools, flatName, isToolSearch, TOOL_SEARCH } from './tools.ts';

const TEXT = known('type text refusal');
const MEDIA = known('type image_url file_data file_url filename');
const MESSAGE = known('type role content');
const REASONING = {
  summary: known('type summary encrypted_content'),
  content: known('type content encrypted_content'),
};
const CALL = known('type call_id name arguments input namespace');
const FOUND = known('call_id tools');
const RESULT = known('type call_id output');

/** The items of unknown types that a model would have to read, unlike those that only record what it did. */
const FROM_USER = /_output$|^compaction|^mcp_approval_response$|^item_reference$/;

export const PARAGRAPH = '\n\n';
/** Marks the ids that the gateway gives to items, which mean nothing to any upstream. */
export const OWN_ID = '_gw';

function itemFields(item: JsonObject, fields: Known): JsonObject | undefined {
  const isOwn = optional(item, 'id', 'string')?.includes(OWN_ID);
  return unknownFields(isOwn ? { ...item, id: undefined } : item, fields);
}

function decodeBlock(block: JsonObject): Content {
  const type = required(block, 'type', 'name');
  if (type === 'input_text' || type === 'output_text' || type === 'text') {
    return withExtra({ type: 'text', text: required(block, 'text', 'string') }, unknownFields(block, TEXT));
  }
  if ((type !== 'input_image' && type !== 'input_file') || block.file_id) return { type: 'native', block };
  const link = type === 'input_image' ? 'image_url' : block.file_url != null && 'file_url';
  const media = defined({
    type: type === 'input_image' ? 'image' : 'file',
    source: link ? decodeUrl(block, link) : sourceOfFile(required(block, 'file_data', 'name')),
    name: optional(block, 'filename', 'string'),
  });
  return withExtra(media, unknownFields(block, MEDIA));
}

function decodeSaid(block: JsonObject): TextPart {
  const refused = oneOf(block, 'type', ['output_text', 'refusal', 'input_text', 'text']) === 'refusal';
  const text = required(block, refused ? 'refusal' : 'text', 'string');
  const extra = unlessEmpty({ field: refused ? 'refusal' : undefined, part: unknownFields(block, TEXT) });
  return withExtra({ type: 'text', text }, extra);
}

/** The first text holds the item's own fields, and the others say that they continue it. */
export function inItem(part: TextPart, item: JsonObject, index: number): TextPart {
  const fields = index ? { origin: 'continued' } : itemFields(item, MESSAGE);
  return fields ? { ...part, extra: { ...fields, ...part.extra } } : part;
}

/** Open models give their reasoning itself as `content`; OpenAI's give a `summary` of it. */
export function decodeReasoning(item: JsonObject, given?: 'summary' | 'content'): ReasoningPart {
  const textsIn = (key: string): string[] => each(item, key, (block) => required(block, 'text', 'string'));
  const both = { summary: textsIn('summary'), content: textsIn('content') };
  const field = given ?? (both.content.length ? 'content' : 'summary');
  const texts = both[field];
  const text = texts.join(PARAGRAPH);
  const data = optional(item, 'encrypted_content', 'string');
  const seal = data ? defined({ issuer: 'openai', data, encrypted: text ? undefined : true }) : undefined;
  const extra = unlessEmpty({
    ...itemFields(item, REASONING[field]),
    field: field === 'content' ? field : undefined,
    part: texts.length > 1 ? { lengths: texts.map(({ length }) => length) } : undefined,
  });
  return withExtra(defined({ type: 'reasoning', text, seal }), extra);
}

export function decodeCall(item: JsonObject): ToolCallPart {
  const custom = item.type === 'custom_tool_call';
  const [name, namespace] = [required(item, 'name', 'name'), optional(item, 'namespace', 'string')];
  const text = optional(item, custom ? 'input' : 'arguments', 'string') ?? '';
  const call = {
    type: 'tool_call',
    id: required(item, 'call_id', 'name'),
    name: flatName(name, namespace),
    arguments: custom ? freeformArguments(text) : text,
  } as const;
  const origin = namespace ? { name, namespace } : undefined;
  return withExtra(call, unlessEmpty({ ...itemFields(item, CALL), type: custom ? item.type : undefined, origin }));
}

export function decodeOutput(item: JsonObject): AnswerPart[] {
  if (item.type === 'function_call' || item.type === 'custom_tool_call') return [decodeCall(item)];
  if (isToolSearch(item, '_call')) {
    const call = decodeCall({ ...item, name: TOOL_SEARCH, arguments: JSON.stringify(item.arguments ?? {}) });
    return [{ ...call, extra: { ...call.extra, type: item.type } }];
  }
  if (item.type === 'reasoning') return [decodeReasoning(item)];
  if ((optional(item, 'type', 'name') ?? 'message') !== 'message') return [{ type: 'native', block: item }];
  return decodeContent(item, 'content', decodeSaid).map((part, index) => inItem(part, item, index));
}

function decodeResult(item: JsonObject): Message {
  if (item.output == null) throw invalid('output', 'expected a string or an array');
  const callId = required(item, 'call_id', 'name');
  const result = { type: 'tool_result', callId, content: decodeContent(item, 'output', decodeBlock) } as const;
  const type = item.type === 'function_call_output' ? undefined : item.type;
  return { role: 'user', parts: [withExtra(result, unlessEmpty({ ...itemFields(item, RESULT), type }))] };
}

function decodeFound(item: JsonObject): Message {
  const names = decodeTools(item).map(({ name }) => safeName(name));
  const text = names.length ? `You can now call: ${names.join(', ')}.` : 'No tool was found.';
  const result = {
    type: 'tool_result',
    callId: required(item, 'call_id', 'name'),
    content: [{ type: 'text', text }],
  } as const;
  return { role: 'user', parts: [{ ...result, extra: { ...itemFields(item, FOUND), part: { tools: item.tools } } }] };
}

function decodeMessage(item: JsonObject): Message {
  const role = oneOf(item, 'role', ['user', 'assistant', 'system', 'developer']);
  if (item.content == null) throw invalid('content', 'expected a string or an array');
  if (role === 'assistant') return { role, parts: decodeOutput(item) };
  const parts = decodeContent(item, 'content', decodeBlock);
  const extra = itemFields(item, MESSAGE);
  return role === 'user' ? withExtra({ role, parts }, extra) : { role: 'system', parts, extra: { ...extra, role } };
}

/** One message for each item. */
export function decodeItem(item: JsonObject): Message {
  const type = optional(item, 'type', 'name') ?? 'message';
  if (type === 'message') return decodeMessage(item);
  if (type === 'function_call_output' || type === 'custom_tool_call_output') return decodeResult(item);
  if (isToolSearch(item, '_output')) return decodeFound(item);
  if (type !== 'additional_tools' && !FROM_USER.test(type)) return { role: 'assistant', parts: decodeOutput(item) };
  const role = type === 'additional_tools' ? 'system' : 'user';
  return { role, parts: [{ type: 'native', block: item }], extra: { origin: 'item' } };
}
