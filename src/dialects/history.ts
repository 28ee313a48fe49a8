import { memoize } from '../core/memo.ts';
import type { ChatRequest, Message, Part, ToolCallPart, ToolResultPart } from '../core/request.ts';
import { joinTurns } from './content.ts';

export const callsOf = memoize((message: Message): ToolCallPart[] =>
  message.parts.filter((part) => part.type === 'tool_call'),
);
const resultsOf = memoize((message: Message): ToolResultPart[] =>
  message.parts.filter((part) => part.type === 'tool_result'),
);

function missingResult(callId: string): ToolResultPart {
  return { type: 'tool_result', callId, content: [{ type: 'text', text: 'No result was given.' }], isError: true };
}

function orphanContent({ callId, content }: ToolResultPart): Part[] {
  return [{ type: 'text', text: `Result of the earlier tool call ${callId}:` }, ...content];
}

function isAnswered(calls: readonly ToolCallPart[], replies: readonly Message[]): boolean {
  if (replies.reduce((sum, reply) => sum + resultsOf(reply).length, 0) !== calls.length) return false;
  const waiting = new Set(calls.map(({ id }) => id));
  return calls.every((_, at) => {
    const part = replies[0]?.parts[at];
    return part?.type === 'tool_result' && waiting.delete(part.callId);
  });
}

/** The messages between two assistant turns, opening with exactly one result for each call. */
function answer(calls: readonly ToolCallPart[], replies: readonly Message[]): readonly Message[] {
  if (isAnswered(calls, replies)) return replies;
  const given = new Map<string, ToolResultPart[]>();
  for (const result of replies.flatMap(resultsOf).reverse()) {
    if (!given.get(result.callId)?.push(result)) given.set(result.callId, [result]);
  }
  const results = calls.map(({ id }) => given.get(id)?.pop() ?? missingResult(id));
  const used = new Set(results);
  const rest = replies.flatMap((reply): Message[] => {
    if (!resultsOf(reply).length) return [reply];
    const parts = reply.parts.flatMap((part) => {
      if (part.type !== 'tool_result') return [part];
      return used.has(part) ? [] : orphanContent(part);
    });
    return parts.length ? [{ ...reply, parts }] : [];
  });
  return results.length ? [{ role: 'user', parts: results }, ...rest] : rest;
}

/**
 * Makes a history one that every vendor accepts: the results of a turn's tool calls follow it at once, a call without
 * a result gets one that says so, and a result without a call becomes text. Sound messages keep their identity.
 */
export function repairHistory(messages: readonly Message[]): Message[] {
  const repaired: Message[] = [];
  let calls: readonly ToolCallPart[] = [];
  let replies: Message[] = [];
  const settle = (): void => {
    for (const reply of answer(calls, replies)) repaired.push(reply);
    replies = [];
  };
  const turns = joinTurns(messages, (previous, next) => next.role === 'assistant' && callsOf(previous).length > 0);
  for (const message of turns) {
    if (message.role === 'assistant') {
      settle();
      repaired.push(message);
      calls = callsOf(message);
    } else replies.push(message);
  }
  settle();
  return repaired;
}

/** Some servers number each turn's calls from zero; Anthropic refuses an id that comes twice. Takes a repaired history. */
export function withDistinctCallIds(messages: readonly Message[]): Message[] {
  const uses = { tool_call: new Map<string, number>(), tool_result: new Map<string, number>() };
  function distinct(part: Part): Part {
    if (part.type !== 'tool_call' && part.type !== 'tool_result') return part;
    const id = part.type === 'tool_call' ? part.id : part.callId;
    const earlier = uses[part.type].get(id) ?? 0;
    uses[part.type].set(id, earlier + 1);
    if (!earlier) return part;
    return { ...part, [part.type === 'tool_call' ? 'id' : 'callId']: `${id}_again${earlier}` };
  }
  return messages.map((message) => {
    const parts = message.parts.map(distinct);
    return parts.every((part, at) => part === message.parts[at]) ? message : { ...message, parts };
  });
}

const asUser = memoize(({ parts }: Message): Message => ({ role: 'user', parts }));

/** Most servers and chat templates take instructions only at the start. */
export function withoutLateSystem(messages: readonly Message[], dropped?: Set<string>): Message[] {
  return messages.map((message) => {
    if (message.role !== 'system') return message;
    for (const field in message.extra) dropped?.add(field);
    return asUser(message);
  });
}

/** One system message, then the turns. */
export function templateHistory({ system, messages }: ChatRequest): Message[] {
  const opening: readonly Message[] =
    system.length > 1 ? [{ role: 'system', parts: system.flatMap(({ parts }) => parts) }] : system;
  return [...opening, ...withoutLateSystem(repairHistory(messages))];
}
