// The neutral model has one flat list of functions. A tool's `origin` says how the client really declared it.
import type { JsonObject } from '../../core/json.ts';
import type { Tool } from '../../core/request.ts';
import type { Destination } from '../codec.ts';
import { NO_PARAMETERS } from '../content.ts';
import { known, merge, objectAt, unknownFields, withExtra } from '../extras.ts';
import { each, invalid, optional, required } from '../fields.ts';
import { decodeFreeform } from '../freeform.ts';
import { decodeFunction } from '../openai-chat/decode-request.ts';
import { strictness } from '../openai-chat/encode-request.ts';
import { safeName } from '../tool-names.ts';

const FUNCTION = known('type name description parameters strict');
const CUSTOM = known('name description');
const SEARCH = known('description parameters');
const NAMESPACE = known('tools');
const DEFAULT_NAMESPACE = 'functions';

/** Codex finds its MCP tools through this one, which it runs itself. To any other vendor it is one more function. */
export const TOOL_SEARCH = 'tool_search';

export function isToolSearch({ type, execution }: JsonObject, suffix = ''): boolean {
  return execution === 'client' && type === TOOL_SEARCH + suffix;
}

export interface Origin {
  /** The name inside the namespace. */
  readonly name?: string;
  /** Its declaration, without the tools. */
  readonly namespace?: JsonObject & { readonly name: string };
  /** It was declared by an item of the input, which carries it to an upstream of this dialect. */
  readonly additional?: boolean;
}

export function originOf({ extra }: Tool): Origin {
  return objectAt(extra, 'origin') ?? {};
}

function withOrigin(tool: Tool, origin: Origin): Tool {
  return { ...tool, extra: { ...tool.extra, origin: { ...originOf(tool), ...origin } } };
}

export function flatName(name: string, namespace: string | undefined): string {
  if (!namespace || namespace === DEFAULT_NAMESPACE) return name;
  return namespace.endsWith('__') ? namespace + name : `${namespace}__${name}`;
}

function decodeTool(wire: JsonObject): Tool {
  const type = required(wire, 'type', 'name');
  if (type === 'function') return withExtra(decodeFunction(wire), unknownFields(wire, FUNCTION));
  if (type === 'custom') return withExtra(decodeFreeform(wire), unknownFields(wire, CUSTOM));
  if (isToolSearch(wire)) return withExtra(decodeFunction({ ...wire, name: TOOL_SEARCH }), unknownFields(wire, SEARCH));
  const name = optional(wire, 'name', 'string') ?? optional(wire, 'server_label', 'string') ?? type;
  return { name, parameters: NO_PARAMETERS, native: wire };
}

function decodeNamespace(wire: JsonObject): Tool[] {
  const namespace = { ...unknownFields(wire, NAMESPACE), name: required(wire, 'name', 'name') };
  return each(wire, 'tools', decodeTool).map((tool) =>
    withOrigin({ ...tool, name: flatName(tool.name, namespace.name) }, { name: tool.name, namespace }),
  );
}

export function decodeTools(holder: JsonObject): Tool[] {
  return each(holder, 'tools', (wire) => (wire.type === 'namespace' ? decodeNamespace(wire) : decodeTool(wire))).flat();
}

/** A tool that an item declares again replaces the earlier item's. */
export function allTools(declared: readonly Tool[], additional: readonly Tool[]): Tool[] {
  const byName = new Map<string, Tool>();
  for (const tool of [...additional.map((each) => withOrigin(each, { additional: true })), ...declared]) {
    const earlier = byName.get(tool.name);
    if (earlier && (originOf(earlier).name ?? earlier.name) !== (originOf(tool).name ?? tool.name)) {
      throw invalid('tools', `two tools are named "${tool.name}" once their namespaces are spelled out`);
    }
    byName.set(tool.name, tool);
  }
  return [...byName.values()];
}

function encodeTool(tool: Tool, name: string, strict: boolean | undefined): JsonObject {
  if (tool.native) return tool.native;
  const { description, parameters, extra } = tool;
  const wire = extra?.type === 'custom' ? { name, description } : { name, description, parameters, strict };
  return merge(
    { type: 'function', ...wire },
    { ...extra, origin: undefined, ...(isToolSearch(extra ?? {}) && { name: undefined }) },
  );
}

/** The tools as a client of this dialect declared them. */
export function declaredTools(tools: readonly Tool[], rename = (name: string): string => name): JsonObject[] {
  const wires: JsonObject[] = [];
  const members = new Map<string, JsonObject[]>();
  for (const tool of tools) {
    const { name, namespace, additional } = originOf(tool);
    if (additional) continue;
    if (namespace && !members.has(namespace.name)) {
      members.set(namespace.name, []);
      wires.push({ ...namespace, tools: members.get(namespace.name) });
    }
    const list = (namespace && members.get(namespace.name)) ?? wires;
    list.push(encodeTool(tool, name ?? rename(tool.name), tool.strict));
  }
  return wires;
}

export function encodeTools(tools: readonly Tool[], to: Destination): JsonObject[] {
  if (to.same) return declaredTools(tools, safeName);
  return tools.map((tool) => {
    if (tool.cache) to.dropped.add('cache_control');
    // Only in this API is a function strict unless it says otherwise.
    return encodeTool(tool, safeName(tool.name), strictness(tool.strict, tool.parameters, to) ?? false);
  });
}
