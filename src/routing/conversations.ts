import { LRUCache } from 'lru-cache';
import type { TaskType } from '../core/call.ts';
import { callerKey } from '../core/caller.ts';
import { digest, memoize } from '../core/memo.ts';
import { type Message, textOf } from '../core/request.ts';
import type { RouteQuery } from './contract.ts';

export interface Standing {
  /** Changing it would throw away the provider's prompt cache. */
  readonly model: string;
  /** What the rules took the conversation for. A follow-up such as "shorter, please" shows no task of its own. */
  readonly task: TaskType;
}

export interface Conversations {
  standingOf(query: RouteQuery): Standing | undefined;
  keep(query: RouteQuery, standing: Standing): void;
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
  const standings = new LRUCache<string, Standing>({ max: 10_000 });
  return {
    standingOf(query) {
      const { opening, whole } = keysOf(query);
      return whole ? (standings.get(whole) ?? standings.get(opening)) : undefined;
    },
    keep(query, standing) {
      const { opening, whole } = keysOf(query);
      standings.set(whole ?? opening, standing);
    },
  };
}
