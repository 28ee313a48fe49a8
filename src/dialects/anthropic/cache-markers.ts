import { memoize } from '../../core/memo.ts';
import type { Cacheable, ChatRequest, Message, Part } from '../../core/request.ts';

const MAX_MARKERS = 4;

const count = (items: readonly Cacheable[]): number => items.filter(({ cache }) => cache).length;
const markersIn = memoize(({ parts }: Message) =>
  count(parts.flatMap((part): readonly Part[] => (part.type === 'tool_result' ? [part, ...part.content] : [part]))),
);

/** Anthropic refuses more than four markers. The latest stay, since each covers all that comes before it. */
export function limitCacheMarkers(request: ChatRequest, dropped: Set<string>): ChatRequest {
  const inMessages = [...request.system, ...request.messages].reduce((sum, message) => sum + markersIn(message), 0);
  let excess = count(request.tools) + inMessages + (request.extra?.cache_control ? 1 : 0) - MAX_MARKERS;
  if (excess <= 0) return request;
  dropped.add('cache_control');

  const unmark = <Item extends Cacheable>(item: Item): Item =>
    item.cache && excess-- > 0 ? { ...item, cache: undefined } : item;
  const unmarkPart = (part: Part): Part =>
    unmark(part.type === 'tool_result' ? { ...part, content: part.content.map(unmark) } : part);
  const unmarkMessage = (message: Message): Message =>
    excess > 0 && markersIn(message) ? { ...message, parts: message.parts.map(unmarkPart) } : message;
  return {
    ...request,
    tools: count(request.tools) ? request.tools.map(unmark) : request.tools,
    system: request.system.map(unmarkMessage),
    messages: request.messages.map(unmarkMessage),
  };
}
