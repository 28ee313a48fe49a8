import { type Answer, contentOf } from '../../core/answer.ts';
import type { FinishReason } from '../../core/events.ts';
import type { Screening } from '../../guards/contract.ts';
import { findLookalikes } from '../../guards/pii/placeholders.ts';

/** An answer as the model gave it, before the output defence and with its placeholders. */
export interface Entry {
  readonly time: number;
  readonly answer: Answer;
  /** What could not be carried to the model. */
  readonly dropped: readonly string[];
}

export type Concealer = Pick<Screening, 'placeholders' | 'conceal' | 'concealText'>;

const COMPLETE: readonly FinishReason[] = ['stop', 'tool_calls'];

/** Whether an answer is whole, holds no detected value, and has no placeholder but its own request's. */
export function isWorthKeeping({ answer, dropped }: Entry, { placeholders, conceal, concealText }: Concealer): boolean {
  const { start, finish, earlierChoices = [] } = answer;
  const choices = [...earlierChoices, { parts: answer.parts, reason: finish.reason }];
  if (!choices.every(({ parts, reason }) => parts.length && COMPLETE.includes(reason))) return false;
  const parts = choices.flatMap((choice) => choice.parts);
  const named = parts.flatMap((part) => {
    const text = contentOf(part);
    return findLookalikes(text).map(({ start, end }) => text.slice(start, end));
  });
  const envelope = JSON.stringify([start.extra, finish.extra, finish.stopSequence, dropped]);
  return (
    named.every((placeholder) => placeholders.includes(placeholder)) &&
    conceal(parts) === parts &&
    concealText(envelope) === envelope
  );
}
