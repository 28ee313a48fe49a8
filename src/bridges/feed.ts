import { partEvents } from '../core/answer.ts';
import type { AnswerPart, EventStream, FinishEvent, FinishReason, StreamEvent } from '../core/events.ts';
import type { Seal } from '../core/request.ts';

export interface Outcome {
  readonly reason?: FinishReason;
  readonly error?: unknown;
}

/** Turns what a CLI pushes into a well-formed stream. Whatever comes after the finish or a failure is ignored. */
export interface Feed {
  readonly stream: EventStream;
  ended(): boolean;
  /** Called the moment that it finishes or fails, however far behind the reader is. */
  onEnd(listener: (outcome: Outcome) => void): void;
  /** For events that are well-formed already. With none, a sign of life. */
  push(events: readonly StreamEvent[]): void;
  /** Continues the open part of this type, or opens one. */
  write(type: 'text' | 'reasoning', text: string): void;
  closePart(seal?: Seal): void;
  part(part: AnswerPart): void;
  finish(finish: Omit<FinishEvent, 'type'>): void;
  fail(error: unknown): void;
}

export function createFeed(): Feed {
  let batch: StreamEvent[] | undefined;
  let started = false;
  let outcome: Outcome | undefined;
  const listeners: ((outcome: Outcome) => void)[] = [];
  let open: 'text' | 'reasoning' | undefined;
  let wake = (): void => {};

  function end(how: Outcome): void {
    if (outcome) return;
    outcome = how;
    for (const listener of listeners) listener(how);
    wake();
  }

  function push(events: readonly StreamEvent[]): void {
    if (outcome) return;
    batch ??= [];
    for (const event of events) {
      if (!started && event.type !== 'start') batch.push({ type: 'start' });
      started = true;
      batch.push(event);
      if (event.type === 'finish') end({ reason: event.reason });
    }
    wake();
  }

  function closePart(seal?: Seal): void {
    if (open) push([seal ? { type: 'close', seal } : { type: 'close' }]);
    open = undefined;
  }

  async function* read(): EventStream {
    while (batch || !outcome?.reason) {
      if (batch) {
        const ready = batch;
        batch = undefined;
        yield ready;
      } else if (outcome) throw outcome.error;
      else await new Promise<void>((resolve) => (wake = resolve));
    }
  }

  return {
    stream: read(),
    ended: () => outcome !== undefined,
    onEnd: (listener) => (outcome ? listener(outcome) : void listeners.push(listener)),
    push,
    closePart,
    write(type, text) {
      if (open !== type) {
        closePart();
        open = type;
        push([{ type: 'open', part: { type, text: '' } }]);
      }
      if (text) push([{ type: 'delta', text }]);
    },
    part(part) {
      closePart();
      push(partEvents(part));
    },
    finish(finish) {
      closePart();
      push([{ type: 'finish', ...finish }]);
    },
    fail: (error) => end({ error }),
  };
}
