import { memoize } from '../../core/memo.ts';
import { type Message, textMessage } from '../../core/request.ts';
import type { TokenCounter } from '../../core/tokens.ts';
import { callsOf } from '../../dialects/history.ts';
import { isErrorLine, pathsIn } from './essentials.ts';
import { textsOf } from './texts.ts';

export interface Budget {
  /** What the messages may take. */
  readonly tokens: number;
  readonly counter: TokenCounter;
  /** These stay, wherever they are. */
  readonly prompts: readonly Message[];
}

/** Each cut costs the provider's prompt cache, so it frees this share of the budget and then holds for many turns. */
const STEP = 0.4;

const essentialsOf = memoize((message: Message) => {
  const texts = textsOf(message);
  const reported = message.role === 'user' ? texts.flatMap(({ text }) => text.split('\n')) : [];
  const all = [...texts.map(({ text }) => text), ...callsOf(message).map((call) => call.arguments)];
  return { errors: reported.filter(isErrorLine), paths: [...new Set(all.flatMap(pathsIn))] };
});

function noteOn(dropped: readonly Message[]): Message {
  const essentials = dropped.map(essentialsOf);
  const errors = [...new Set(essentials.flatMap((each) => each.errors))];
  const paths = [...new Set(essentials.flatMap((each) => each.paths))];
  const lines = [
    `[${dropped.length} earlier messages were left out to save tokens.]`,
    ...(paths.length ? [`Paths in them: ${paths.join(' ')}`] : []),
    ...(errors.length ? ['Error lines in them, which may be solved by now:', ...errors] : []),
  ];
  return textMessage('user', lines.join('\n'));
}

/** A cut falls before a reply, so no tool call is parted from its result. The opening, which sets the task, stays. */
function withoutOldest(messages: readonly Message[], tokens: number, { counter, prompts }: Budget): readonly Message[] {
  const opening = messages.findIndex(({ role }) => role === 'assistant');
  let [cut, passed, freed] = [opening, 0, 0];
  for (let at = opening + 1; opening >= 0 && at < messages.length && freed < tokens; at++) {
    const before = messages[at - 1] as Message;
    passed += counter.message(before);
    if (messages[at]?.role === 'assistant' && before.role !== 'assistant') [cut, freed] = [at, passed];
  }
  if (cut === opening) return messages;
  const old = messages.slice(opening, cut);
  const kept = old
    .filter((message) => message.role === 'system' || prompts.includes(message))
    .map((message) => ({ ...message, parts: message.parts.filter(({ type }) => type !== 'tool_result') }));
  return [...messages.slice(0, opening), noteOn(old), ...kept, ...messages.slice(cut)];
}

/**
 * Drops the oldest turns until what `finish` makes of the rest fits. If even the last turn does not, that is sent, and
 * the upstream decides.
 */
export function fitBudget(
  messages: readonly Message[],
  budget: Budget,
  finish: (kept: readonly Message[]) => readonly Message[],
): readonly Message[] {
  const size = (list: readonly Message[]): number => list.reduce((sum, each) => sum + budget.counter.message(each), 0);
  const step = Math.max(1, budget.tokens * STEP);
  const total = size(messages);
  let fitted = finish(messages);
  for (let freed = 0; size(fitted) > budget.tokens && freed < total; ) {
    freed += Math.max(1, Math.floor((size(fitted) - budget.tokens) / step)) * step;
    fitted = finish(withoutOldest(messages, freed, budget));
  }
  return fitted;
}
