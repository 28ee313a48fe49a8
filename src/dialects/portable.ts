// Takes out of a request what only its own dialect understands. What is merely lost is named in `dropped`; what
// the answer depends on is refused.
import { isObject, type JsonObject } from '../core/json.ts';
import { memoize } from '../core/memo.ts';
import type { Cacheable, ChatRequest, Message, Part, Tool } from '../core/request.ts';
import { decodeContentBlock } from './anthropic/blocks.ts';
import { isBillingHeader } from './billing-header.ts';
import { type Content, decodeContent, isTextFile, unsupported } from './content.ts';
import { objectAt } from './extras.ts';

/** Book-keeping, and fields whose meaning the neutral request also carries. */
const NO_LOSS = new Set(
  `id type role status origin field part annotations thinking stream_options max_completion_tokens store
  previous_response_id execution`.split(/\s+/),
);
const ESSENTIAL = new Set(['functions', 'audio', 'conversation', 'prompt', 'mcp_servers', 'web_search_options']);
const INNER_SETTINGS = new Set(
  'function custom image_url reasoning text format output_config response_format json_schema'.split(' '),
);
/** Vendors refuse a blank turn, and without it the model would go on with its own last answer. */
const BLANK_TURN: Part = { type: 'text', text: '(empty)' };

function reportFields(extra: JsonObject | undefined, dropped: Set<string>, path = ''): void {
  for (const [key, value] of Object.entries(extra ?? {})) {
    if (value === null || NO_LOSS.has(key)) continue;
    if (INNER_SETTINGS.has(key) && isObject(value)) reportFields(value, dropped, `${path}${key}.`);
    else dropped.add(path + key);
  }
}

function bare<Value extends Cacheable>(value: Value, dropped: Set<string>): Value {
  if (!value.extra) return value;
  const { extra, ...rest } = value;
  reportFields(extra, dropped);
  return rest as Value;
}

/** The blocks of the user's side that are text at heart. Any other is something that the model would not see. */
function nativeContent(block: JsonObject, dropped: Set<string>): Content[] {
  if (block.citations) dropped.add('citations');
  if (block.type === 'search_result' || block.type === 'tool_reference') {
    return [{ type: 'text', text: JSON.stringify(block) }];
  }
  const source = objectAt(block, 'source');
  if (source?.type !== 'text' && source?.type !== 'content') {
    throw unsupported(`content of the type "${block.type}" in the form that the client's API gives it`);
  }
  const heading = [block.title, block.context].filter((text) => typeof text === 'string');
  const body = decodeContent(source, source.type === 'text' ? 'data' : 'content', decodeContentBlock);
  return [...heading.map((text): Content => ({ type: 'text', text })), ...body];
}

/** Most vendors take no file but a PDF. */
function inlined(part: Content): Content {
  if (part.type !== 'file' || part.source.type === 'url' || !isTextFile(part.source.mediaType)) return part;
  const text = Buffer.from(part.source.data, 'base64').toString();
  return { type: 'text', text: part.name ? `${part.name}:\n${text}` : text };
}

function portableParts({ role, parts }: Message, dropped: Set<string>): Part[] {
  const content = (part: Content): Content[] =>
    part.type === 'native' ? nativeContent(part.block, dropped).flatMap(content) : [inlined(bare(part, dropped))];
  return parts.flatMap((part): Part[] => {
    if (part.type === 'tool_result') return [{ ...bare(part, dropped), content: part.content.flatMap(content) }];
    if (part.type === 'file') return content(part);
    if (part.type !== 'native') return part.type === 'text' && !part.text ? [] : [bare(part, dropped)];
    if (role === 'user') return content(part);
    if (part.block.type !== 'additional_tools') dropped.add(String(part.block.type));
    return [];
  });
}

/** Memoizes a conversion together with what it drops. */
function remembered<Value extends object>(
  convert: (value: Value, dropped: Set<string>) => Value,
): (value: Value, dropped: Set<string>) => Value {
  const run = memoize((value: Value) => {
    const lost = new Set<string>();
    return { result: convert(value, lost), lost: [...lost] };
  });
  return (value, dropped) => {
    const { result, lost } = run(value);
    for (const name of lost) dropped.add(name);
    return result;
  };
}

const portableMessage = remembered<Message>((message, dropped) => {
  const parts = portableParts(message, dropped);
  const blank = message.role !== 'assistant' && parts.every((part) => part.type === 'text' && !/\S/.test(part.text));
  const standIn = message.role === 'user' ? [BLANK_TURN] : [];
  return { ...bare(message, dropped), parts: blank ? standIn : parts };
});

const portableTools = remembered<readonly Tool[]>((tools, dropped) =>
  tools.flatMap((tool) => {
    if (!tool.native) return [bare(tool, dropped)];
    dropped.add(`tools.${tool.name}`);
    return [];
  }),
);

/** The request with no unknown field, native block, vendor's tool or empty message. A resent message gives the same object. */
export function portableRequest(request: ChatRequest, dropped: Set<string>): ChatRequest {
  const { extra, betas, toolChoice } = request;
  const essential = Object.keys(extra ?? {}).find((key) => ESSENTIAL.has(key) && extra?.[key] != null);
  if (essential) throw unsupported(`"${essential}"`);
  if (extra?.tool_choice) throw unsupported('this "tool_choice"');
  reportFields(extra, dropped);
  if (betas?.length) dropped.add('betas');
  // Without an effort or a budget, it says nothing that another API could be told.
  if (extra?.thinking && !request.reasoning) dropped.add('thinking');

  const tools = request.tools.length ? portableTools(request.tools, dropped) : request.tools;
  // A model that was to search the web and cannot would make up what it found.
  const needed = request.tools.find(
    ({ name, native }) => native && (!tools.length || (typeof toolChoice === 'object' && toolChoice.name === name)),
  );
  if (needed) throw unsupported(`the tool "${needed.name}", which only the client's own vendor provides`);

  const portable = (messages: readonly Message[]): Message[] =>
    messages.map((message) => portableMessage(message, dropped)).filter(({ parts }) => parts.length);
  const system = portable(request.system.filter((message) => !isBillingHeader(message)));
  return { ...request, extra: undefined, betas: undefined, system, messages: portable(request.messages), tools };
}
