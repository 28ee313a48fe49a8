// Vendors want a turn's reasoning back with its tool results, and most clients cannot carry it or do not.
import { LRUCache } from 'lru-cache';
import { createCollector } from '../core/answer.ts';
import type { AnswerPart, EventFilter, FinishEvent } from '../core/events.ts';
import { isObject, type JsonObject } from '../core/json.ts';
import { digest } from '../core/memo.ts';
import type { Message, Part, ReasoningPart, Seal, ToolCallPart } from '../core/request.ts';
import { argumentsObject } from './content.ts';
import { merge, objectAt } from './extras.ts';

/** The reasoning that led up to one call, since the call before it. */
interface State {
  readonly reasoning: readonly ReasoningPart[];
  readonly seal?: Seal;
  /** Fields of the whole message, kept with its first call. */
  readonly extra?: JsonObject;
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

/** OpenRouter hands on Gemini's signatures and OpenAI's ciphertext in a field of its own. */
function encryptedDetails({ extra }: FinishEvent): JsonObject | undefined {
  const [choice] = Array.isArray(extra?.choices) ? extra.choices : [];
  const details = [objectAt(choice, 'message')?.reasoning_details].flat();
  const encrypted = details.filter((detail) => isObject(detail) && detail.type === 'reasoning.encrypted');
  return encrypted.length ? { reasoning_details: encrypted } : undefined;
}

function remember(scope: string, parts: readonly AnswerPart[], finish: FinishEvent): void {
  let extra = encryptedDetails(finish);
  let reasoning: ReasoningPart[] = [];
  for (const part of parts) {
    if (part.type === 'reasoning') reasoning.push(part);
    if (part.type !== 'tool_call') continue;
    if (reasoning.length || part.seal || extra) states.set(keyOf(scope, part), { reasoning, seal: part.seal, extra });
    [reasoning, extra] = [[], undefined];
  }
}

/** Watches an answer go by. The scope names the caller and the model, since reasoning may go back to no other. */
export function reasoningRecorder(scope: string): EventFilter {
  const collector = createCollector();
  return (batch) => {
    collector.push(batch);
    const last = batch.at(-1);
    if (last?.type === 'finish') remember(scope, collector.parts(), last);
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
  const { reasoning = [], extra } = recalled[firstCall] ?? {};
  return { ...message, parts: [...reasoning, ...parts], extra: extra ? merge(extra, message.extra) : message.extra };
}
