// What the dialects share as the API that a client calls.
import { type Answer, answerEvents, createCollector } from '../core/answer.ts';
import type { AnswerPart, EventFilter, FinishEvent, StreamEvent, Usage } from '../core/events.ts';
import type { DialectName, Extensible } from '../core/request.ts';
import type { Reply, StreamEncoder } from './dialect.ts';

function bare<Value extends Extensible>(value: Value): Value {
  return value.extra ? { ...value, extra: undefined } : value;
}

/** A native block, or reasoning that is nothing but another vendor's ciphertext. */
function isUnreadable(part: AnswerPart, dialect: DialectName): boolean {
  if (part.type !== 'reasoning') return part.type === 'native';
  return part.seal?.encrypted === true && !dialect.startsWith(part.seal.issuer);
}

/** Takes out of an answer what belongs to another dialect than the client's. */
function foreignFilter(dialect: DialectName): EventFilter {
  let same = false;
  let skipping = false;
  function translate(event: StreamEvent): StreamEvent | undefined {
    if (event.type === 'start') same = event.dialect === dialect;
    if (same) return event;
    if (event.type === 'open') skipping = isUnreadable(event.part, dialect);
    switch (event.type) {
      case 'start':
        return { type: 'start', usage: event.usage && bare(event.usage) };
      case 'open':
        return skipping ? undefined : { type: 'open', part: bare(event.part) };
      case 'close':
        return skipping ? undefined : bare(event);
      case 'finish':
        return { ...bare(event), usage: event.usage && bare(event.usage) };
      default:
        return event;
    }
  }
  return (batch) => batch.map(translate).filter((event) => event !== undefined);
}

export function answerIn(dialect: DialectName, answer: Answer): Answer {
  if (answer.start.dialect === dialect) return answer;
  const collector = createCollector();
  collector.push(foreignFilter(dialect)(answerEvents(answer)));
  return collector.answer();
}

export function encoderIn(
  dialect: DialectName,
  encode: (event: StreamEvent) => string,
  fail: StreamEncoder['fail'],
): StreamEncoder {
  const filter = foreignFilter(dialect);
  return { push: (batch) => filter(batch).reduce((text, event) => text + encode(event), ''), fail };
}

export function usageOf(finish: FinishEvent, reply: Reply): Usage {
  return finish.usage ?? { inputTokens: reply.inputTokens, outputTokens: 0 };
}

export function unixTime(): number {
  return Math.floor(Date.now() / 1000);
}
