import { LRUCache } from 'lru-cache';
import { callerKey } from '../core/caller.ts';
import { digest, memoize } from '../core/memo.ts';
import { type Message, textOf } from '../core/request.ts';
import type { RouteQuery } from './contract.ts';

/** Which model each conversation is on. Changing it would throw away the provider's prompt cache. */
export interface Conversations {
  modelOf(query: RouteQuery): string | undefined;
  keep(query: RouteQuery, model: string): void;
}

/** Leaves out cache markers, which clients move from turn to turn. */
const gistOf = memoize(({ parts }: Message) =>
  digest(textOf(parts) + parts.map((part) => (part.type === 'tool_call' ? part.id : '')).join('')),
);

function firstReply({ request }: RouteQuery): Message | undefined {
  return request.messages.find(({ role }) => role === 'assistant');
}

export function isUnderWay(query: RouteQuery): boolean {
  return firstReply(query) !== undefined;
}

/** A conversation is known by its first message and, since many open alike, from then on by the first reply too. */
function keysOf(query: RouteQuery): { readonly opening: string; readonly whole?: string } {
  const [first] = query.request.messages;
  const opening = `${callerKey(query.caller)} ${first ? gistOf(first) : ''}`;
  const reply = firstReply(query);
  return { opening, whole: reply && `${opening} ${gistOf(reply)}` };
}

export function createConversations(): Conversations {
  const models = new LRUCache<string, string>({ max: 10_000 });
  return {
    modelOf(query) {
      const { opening, whole } = keysOf(query);
      return whole && (models.get(whole) ?? models.get(opening));
    },
    keep(query, model) {
      const { opening, whole } = keysOf(query);
      models.set(whole ?? opening, model);
    },
  };
}
