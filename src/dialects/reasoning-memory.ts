// Vendors want a turn's reasoning back with its tool results, and most clients cannot carry it or do not.
import { LRUCache } from 'lru-cache';
import { createCollector } from '../core/answer.ts';
import type { AnswerPart, EventFilter } from '../core/events.ts';
import { digest } from '../core/memo.ts';
import type { Message, Part, ReasoningPart, Seal, ToolCallPart } from '../core/request.ts';
import { argumentsObject } from './content.ts';

/** The reasoning that led up to one call, since the call before it. */
interface State {
  readonly reasoning: readonly ReasoningPart[];
  readonly seal?: Seal;
}

const states = new LRUCache<string, State>({
  maxSize: 16 * 2 ** 20,
  sizeCalculation: (state) => 200 + JSON.stringify(state).length,
});

function keyOf(scope: string, call: ToolCallPart): string {
  // An id such as `call_0` or `functions.read:0` comes again in other turns and conversations.
  const counted = call.id.length < 16 || call.id.includes(':');
  const detail = counted ? digest(call.name + JSON.stringify(argumentsObject(call.arguments))) : '';
  return `${scope}\n${call.id}\n${detail}`;
}

function remember(scope: string, parts: readonly AnswerPart[]): void {
  let reasoning: ReasoningPart[] = [];
  for (const part of parts) {
    if (part.type === 'reasoning') reasoning.push(part);
    if (part.type !== 'tool_call') continue;
    if (reasoning.length || part.seal) states.set(keyOf(scope, part), { reasoning, seal: part.seal });
    reasoning = [];
  }
}

/** Watches an answer go by. The scope names the caller and the model, since reasoning may go back to no other. */
export function reasoningRecorder(scope: string): EventFilter {
  const collector = createCollector();
  return (batch) => {
    collector.push(batch);
    if (batch.at(-1)?.type === 'finish') remember(scope, collector.parts());
    return batch;
  };
}

/**
 * An assistant turn with the reasoning that this upstream should see: what the client sent back if the upstream
 * `accepts` it and it is sealed, else what the upstream said at the time, else whatever it accepts.
 */
export function withOwnReasoning(
  message: Message,
  scope: string,
  accepts: (part: ReasoningPart | ToolCallPart) => boolean,
): Message {
  const accepted = message.parts.flatMap((part): Part[] => {
    if (part.type === 'reasoning') return accepts(part) ? [part] : [];
    return [part.type === 'tool_call' && part.seal && !accepts(part) ? { ...part, seal: undefined } : part];
  });
  const recalled = accepted.map((part) => (part.type === 'tool_call' ? states.get(keyOf(scope, part)) : undefined));
  if (!recalled.some(Boolean) || accepted.some((part) => 'seal' in part && part.seal)) {
    return { ...message, parts: accepted };
  }
  const firstCall = accepted.findIndex(({ type }) => type === 'tool_call');
  const parts = accepted.flatMap((part, at): Part[] => {
    const state = recalled[at];
    if (!state) return part.type === 'reasoning' ? [] : [part];
    return [...(at === firstCall ? [] : state.reasoning), { ...part, ...(state.seal && { seal: state.seal }) }];
  });
  return { ...message, parts: [...(recalled[firstCall]?.reasoning ?? []), ...parts] };
}
