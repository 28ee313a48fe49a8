import { memoize } from '../core/memo.ts';
import type { Target } from '../core/provider.ts';
import type { ChatRequest, Message, Part } from '../core/request.ts';
import { estimateTokens } from '../core/tokens.ts';

/** Anthropic caches no shorter prefix. */
const MIN_TOKENS = 1024;

function isMarked(part: Part): boolean {
  if (part.type === 'native') return 'cache_control' in part.block;
  return part.cache !== undefined || (part.type === 'tool_result' && part.content.some(isMarked));
}

const hasMarker = memoize(({ parts }: Message) => parts.some(isMarked));

/** Anthropic refuses a marker on reasoning, and blank text is not sent. */
function canCarryMarker(part: Part): boolean {
  return part.type === 'text' ? /\S/.test(part.text) : part.type !== 'reasoning' && part.type !== 'native';
}

const marked = memoize((message: Message): Message => {
  const last = message.parts.findLastIndex(canCarryMarker);
  return { ...message, parts: message.parts.map((part, at) => (at === last ? { ...part, cache: {} } : part)) };
});

function takesMarkers({ provider: { kind }, model }: Target): boolean {
  return kind === 'anthropic' || (kind === 'openrouter' && model.name.startsWith('anthropic/'));
}

/**
 * Marks the system prompt, which also covers the tools, and in a conversation the end of this turn and of the one
 * before. Writing to the cache costs a quarter more, so a lone question, which nobody will extend, stays unmarked.
 */
export function withCacheMarkers(request: ChatRequest, target: Target): ChatRequest {
  if (!takesMarkers(target) || estimateTokens.request(request) < MIN_TOKENS) return request;
  const { system, messages, tools, extra } = request;
  const clientMarks = extra?.cache_control || tools.some(({ cache, native }) => cache ?? native?.cache_control);
  if (clientMarks || system.some(hasMarker) || messages.some(hasMarker)) return request;

  const lastReply = messages.findLastIndex(({ role }) => role === 'assistant');
  const ends = lastReply > 0 || tools.length ? [lastReply - 1, messages.length - 1] : [];
  const longOpening = estimateTokens.request({ ...request, messages: [] }) >= MIN_TOKENS;
  return {
    ...request,
    system: system.map((message, at) => (longOpening && at === system.length - 1 ? marked(message) : message)),
    messages: messages.map((message, at) => (ends.includes(at) && message.role === 'user' ? marked(message) : message)),
  };
}
