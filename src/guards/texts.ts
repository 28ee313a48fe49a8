/** Visits every text of a request or answer. Whatever a rewrite leaves alone keeps its identity. */
import { isUtf8 } from 'node:buffer';
import { isObject, type JsonObject, tryParseJson } from '../core/json.ts';
import type { Extensible, MediaSource, Message, Part, Tool } from '../core/request.ts';

/**
 * A `document` is what neither the user nor the model wrote: a tool result, a file, a tool's description. `sealed` text
 * has to reach the vendor as it is: signed reasoning, or a link or credential that the vendor is asked to use.
 */
export type TextKind = 'plain' | 'document' | 'reasoning' | 'sealed';

/** `key` is the name of the JSON field that holds the text. */
export type Rewrite = (text: string, kind: TextKind, key?: string) => string;

const SEAL_KEYS = ['signature', 'encrypted_content', 'thought_signature'];
const OPAQUE_KEYS = new Set([...SEAL_KEYS, 'encrypted_index', 'type', 'role', 'media_type']);
const MCP_ACCESS_KEYS = new Set(['url', 'server_url', 'authorization', 'authorization_token', 'headers']);

export function mapList<Item>(items: readonly Item[], change: (item: Item) => Item): readonly Item[] {
  let changed: Item[] | undefined;
  items.forEach((item, at) => {
    const next = change(item);
    if (next === item) return;
    changed ??= [...items];
    changed[at] = next;
  });
  return changed ?? items;
}

export function withField<Owner extends object, Key extends keyof Owner>(
  owner: Owner,
  key: Key,
  value: Owner[Key],
): Owner {
  return owner[key] === value ? owner : { ...owner, [key]: value };
}

export function mapMessage(message: Message, rewrite: Rewrite): Message {
  const parts = mapList(message.parts, (part) => mapPart(part, rewrite));
  return mapExtra(withField(message, 'parts', parts), rewrite);
}

export function mapTools(tools: readonly Tool[], rewrite: Rewrite): readonly Tool[] {
  return mapList(tools, (tool) => {
    const described = withField(tool, 'description', tool.description && rewrite(tool.description, 'document'));
    const typed = withField(described, 'parameters', mapJson(tool.parameters, rewrite, 'document'));
    return mapExtra(withField(typed, 'native', mapJson(tool.native, rewrite, 'document')), rewrite);
  });
}

export function mapPart<Kind extends Part>(part: Kind, rewrite: Rewrite, kind: TextKind = 'plain'): Kind {
  return mapExtra(mapContent(part, rewrite, kind), rewrite) as Kind;
}

export function mapExtra<Owner extends Extensible>(owner: Owner, rewrite: Rewrite): Owner {
  return owner.extra ? withField(owner, 'extra', mapJson(owner.extra, rewrite, 'plain')) : owner;
}

function mapContent(part: Part, rewrite: Rewrite, kind: TextKind): Part {
  switch (part.type) {
    case 'text':
      return withField(part, 'text', rewrite(part.text, kind));
    case 'reasoning': {
      const text = rewrite(part.text, part.seal ? 'sealed' : 'reasoning');
      // A seal would not fit the changed text, and may hold the old one.
      return text === part.text ? part : { type: 'reasoning', text };
    }
    case 'tool_call':
      return withField(part, 'arguments', mapJsonText(part.arguments, rewrite, kind));
    case 'tool_result':
      return withField(
        part,
        'content',
        mapList(part.content, (inner) => mapPart(inner, rewrite, 'document')),
      );
    case 'native':
      return withField(part, 'block', mapJson(part.block, rewrite, 'document'));
    default: {
      const named = withField(part, 'name', part.name && rewrite(part.name, kind));
      return withField(named, 'source', mapSource(part.source, rewrite));
    }
  }
}

function mapSource(source: MediaSource, rewrite: Rewrite): MediaSource {
  if (source.type === 'base64') return withField(source, 'data', mapFile(source.data, source.mediaType, rewrite));
  const { url } = source;
  return withField(source, 'url', url.startsWith('data:') ? mapDataUrl(url, rewrite) : rewrite(url, 'sealed'));
}

function mapFile(base64: string, mediaType: string, rewrite: Rewrite): string {
  if (/^(?:image|audio|video)\/|^application\/pdf/i.test(mediaType)) return base64;
  const bytes = Buffer.from(base64, 'base64');
  if (!mediaType.startsWith('text/') && !isUtf8(bytes)) return base64;
  const text = bytes.toString();
  const changed = rewrite(text, 'document');
  return changed === text ? base64 : Buffer.from(changed).toString('base64');
}

function mapDataUrl(url: string, rewrite: Rewrite): string {
  const [head, mediaType = ''] = /^data:([^,\s]{0,200});base64,/.exec(url) ?? [];
  return head ? head + mapFile(url.slice(head.length), mediaType, rewrite) : rewrite(url, 'document');
}

export function mapJson<Value>(value: Value, rewrite: Rewrite, kind: TextKind, key?: string): Value {
  if (typeof value === 'string') return mapString(value, rewrite, kind, key) as Value;
  if (Array.isArray(value)) return mapList(value, (item) => mapJson(item, rewrite, kind, key)) as Value;
  return isObject(value) ? (mapObject(value, rewrite, kind, key) as Value) : value;
}

function mapString(text: string, rewrite: Rewrite, kind: TextKind, key?: string): string {
  if (text.startsWith('data:')) return mapDataUrl(text, rewrite);
  return key === 'arguments' ? mapJsonText(text, rewrite, kind) : rewrite(text, kind, key);
}

function mapObject(object: JsonObject, rewrite: Rewrite, kind: TextKind, ownKey?: string): JsonObject {
  const isSealed = typeof object.type === 'string' && SEAL_KEYS.some((key) => typeof object[key] === 'string');
  const isMcpServer = ownKey === 'mcp_servers' || object.type === 'mcp';
  const holdsBytes = typeof object.type === 'string' && /base64|redacted|encrypted/.test(object.type);

  function mapField(key: string, value: unknown): unknown {
    if (typeof value === 'string' && OPAQUE_KEYS.has(key)) return value;
    if (typeof value === 'string' && key === 'data' && holdsBytes) {
      return typeof object.media_type === 'string' ? mapFile(value, object.media_type, rewrite) : value;
    }
    return mapJson(value, rewrite, isSealed || (isMcpServer && MCP_ACCESS_KEYS.has(key)) ? 'sealed' : kind, key);
  }

  const fields = Object.entries(object);
  const mapped = mapList(fields, (field): [string, unknown] => {
    const [key, value] = field;
    // A name that is no identifier is data, as in a table of addresses.
    const name = /^[\w$]{0,19}$/.test(key) ? key : rewrite(key, isSealed ? 'sealed' : kind);
    const next = mapField(key, value);
    return name === key && next === value ? field : [name, next];
  });
  return mapped === fields ? object : Object.fromEntries(mapped);
}

/** Rewrites the strings and long numbers of a JSON text, and keeps every other byte as it was written. */
function mapJsonText(json: string, rewrite: Rewrite, kind: TextKind): string {
  if (tryParseJson(json) === undefined) return rewrite(json, kind);
  let result = '';
  let copied = 0;
  let previous = { text: '', end: 0 };
  for (const [start, end] of scalarsOf(json)) {
    const written = json.slice(start, end);
    const text: string = written.startsWith('"') ? JSON.parse(written) : written;
    const key = json.slice(previous.end, start).trim() === ':' ? previous.text : undefined;
    const changed = rewrite(text, kind, key);
    previous = { text, end };
    if (changed === text) continue;
    result += json.slice(copied, start) + JSON.stringify(changed);
    copied = end;
  }
  return copied ? result + json.slice(copied) : json;
}

function* scalarsOf(json: string): Generator<[start: number, end: number]> {
  const opening = /"|-?\d[\d.eE+-]{6,}/g;
  const closing = /(?<!\\)(?:\\\\)*"/g;
  for (let match = opening.exec(json); match; match = opening.exec(json)) {
    if (match[0] === '"') {
      closing.lastIndex = opening.lastIndex;
      closing.test(json);
      opening.lastIndex = closing.lastIndex;
    }
    yield [match.index, opening.lastIndex];
  }
}
