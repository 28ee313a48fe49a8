import { LRUCache } from 'lru-cache';
import type { JsonObject } from '../core/json.ts';
import type { ChatRequest, Message, Part, Tool } from '../core/request.ts';

const MAX_ENTRIES = 8192;
const MAX_CHARACTERS = 8_000_000;
const SAMPLES = 16;

/**
 * Swaps each message, and the tool list, for the equal object that an earlier call brought. Every later stage
 * memoizes on those objects, so a resent history costs one comparison. A sample of the text finds the candidate,
 * since hashing it all would cost more than comparing it.
 */
export function createInterner(): (request: ChatRequest) => ChatRequest {
  const seen = new LRUCache<number, object>({ max: MAX_ENTRIES, maxSize: MAX_CHARACTERS });

  function intern<Value extends object>(value: Value, key: number, remember = true): Value {
    const earlier = seen.get(key);
    if (earlier && equal(earlier, value)) return earlier as Value;
    if (remember) seen.set(key, value, { size: sizeOf(value) });
    return value;
  }

  return (request) => {
    // The same `extra` means different things in different dialects.
    const seed = sample(0, request.dialect ?? '');
    const keyOf = ({ role, parts }: Message): number => parts.reduce(samplePart, sample(seed, role));
    // A lone prompt seldom comes back, and keeping it would push out the histories that do.
    const isConversation = request.messages.length > 1;
    return {
      ...request,
      system: request.system.map((message) => intern(message, keyOf(message))),
      messages: request.messages.map((message) => intern(message, keyOf(message), isConversation)),
      tools: intern(request.tools, request.tools.reduce(sampleTool, seed)),
    };
  };
}

function sample(hash: number, text: string): number {
  let mixed = Math.imul(hash, 31) + text.length;
  const step = Math.ceil(text.length / SAMPLES);
  for (let at = text.length - 1; at >= 0; at -= step) mixed = Math.imul(mixed, 31) + text.charCodeAt(at);
  return mixed & 0x3fffffff;
}

function samplePart(hash: number, part: Part): number {
  switch (part.type) {
    case 'text':
    case 'reasoning':
      return sample(hash, part.text);
    case 'tool_call':
      return sample(sample(hash, part.id), part.arguments);
    case 'tool_result':
      return part.content.reduce(samplePart, sample(hash, part.callId));
    case 'native':
      return sample(hash, JSON.stringify(part.block));
    default:
      return sample(hash, part.source.type === 'url' ? part.source.url : part.source.data);
  }
}

function sampleTool(hash: number, tool: Tool): number {
  return sample(sample(hash, tool.name), tool.description ?? '');
}

/** Equal as JSON text would be, key order included, since a schema's order shapes the model's output. */
function equal(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (typeof a !== 'object' || typeof b !== 'object' || !a || !b) return false;
  if (Array.isArray(a) || Array.isArray(b)) {
    return Array.isArray(a) && Array.isArray(b) && a.length === b.length && a.every((item, at) => equal(item, b[at]));
  }
  const keys = Object.keys(b);
  let at = 0;
  for (const key in a) {
    if (key !== keys[at++] || !equal((a as JsonObject)[key], (b as JsonObject)[key])) return false;
  }
  return at === keys.length;
}

function sizeOf(value: unknown): number {
  if (typeof value === 'string') return value.length + 1;
  return typeof value === 'object' && value ? Object.values(value).reduce((size, each) => size + sizeOf(each), 16) : 16;
}
