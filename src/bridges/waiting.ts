import { type Caller, callerKey } from '../core/caller.ts';
import type { AnswerPart } from '../core/events.ts';
import { tryParseJson } from '../core/json.ts';
import { digest, digestOf, memoize } from '../core/memo.ts';
import type { ChatRequest, Message, Part } from '../core/request.ts';
import { toolResults } from './parked.ts';
import type { BridgeSettings } from './settings.ts';

export interface Closable {
  close(): void;
}

/** The conversations that a CLI still holds, each waiting for the request that continues it. */
export interface WaitingRoom<Live extends Closable> {
  keep(caller: Caller, request: ChatRequest, answer: readonly AnswerPart[], live: Live): void;
  /** Hands a conversation out once, so that neither a retry nor a twin can enter it. */
  take(caller: Caller, request: ChatRequest): { live: Live; added: readonly Message[] } | undefined;
  forget(live: Live): void;
}

/** What a part says, without what clients change as they echo it: cache markers, JSON spacing, hidden reasoning. */
function essence(part: Part): unknown[] {
  switch (part.type) {
    case 'text':
      return part.text ? [part.text] : [];
    case 'reasoning':
      return [];
    case 'tool_call':
      return [[part.id, part.name, tryParseJson(part.arguments || '{}') ?? part.arguments]];
    case 'tool_result':
      return [[part.callId, part.isError === true, part.content.flatMap(essence)]];
    case 'native':
      return [part.block];
    default:
      return [part.source];
  }
}

const messageKey = memoize(({ role, parts }: Message) => digest(JSON.stringify([role, parts.flatMap(essence)])));

function conversationKey(caller: Caller, request: ChatRequest, history: readonly Message[]): string {
  const { model, system, tools, reasoning, format, parallelToolCalls } = request;
  const setup = [
    callerKey(caller),
    model,
    system.map(messageKey),
    digestOf(tools),
    reasoning,
    format,
    parallelToolCalls,
  ];
  return digest(JSON.stringify([setup, history.map(messageKey)]));
}

function callIds(parts: readonly Part[]): string[] {
  return parts.flatMap((part) => (part.type === 'tool_call' ? [part.id] : []));
}

function answersEveryCall(calls: readonly string[], added: readonly Message[]): boolean {
  const results = toolResults(added).map(({ callId }) => callId);
  return results.length === calls.length && calls.every((id) => results.includes(id));
}

export function createWaitingRoom<Live extends Closable>(
  settings: () => Pick<BridgeSettings, 'conversations' | 'conversationSeconds'>,
): WaitingRoom<Live> {
  /** Oldest first. */
  const waiting = new Map<Live, { key: string; calls: readonly string[]; expiry: NodeJS.Timeout }>();

  function forget(live: Live): void {
    clearTimeout(waiting.get(live)?.expiry);
    waiting.delete(live);
  }

  function evict(live: Live): void {
    forget(live);
    live.close();
  }

  return {
    forget,
    keep(caller, request, answer, live) {
      const { conversations, conversationSeconds } = settings();
      const key = conversationKey(caller, request, [...request.messages, { role: 'assistant', parts: answer }]);
      const expiry = setTimeout(evict, conversationSeconds * 1000, live).unref();
      waiting.set(live, { key, calls: callIds(answer), expiry });
      // One that waits for tool results is far likelier to go on than one that has had its answer.
      const leastWanted = [...waiting].sort(([, a], [, b]) => Math.sign(a.calls.length) - Math.sign(b.calls.length));
      for (const [each] of leastWanted.slice(0, Math.max(0, waiting.size - conversations))) evict(each);
    },
    take(caller, request) {
      const seen = request.messages.findLastIndex(({ role }) => role === 'assistant') + 1;
      if (!seen || !waiting.size) return undefined;
      const key = conversationKey(caller, request, request.messages.slice(0, seen));
      const added = request.messages.slice(seen);
      for (const [live, entry] of waiting) {
        if (entry.key !== key || !answersEveryCall(entry.calls, added)) continue;
        forget(live);
        return { live, added };
      }
      return undefined;
    },
  };
}
