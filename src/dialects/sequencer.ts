import { contentOf, withContent } from '../core/answer.ts';
import type { AnswerPart, FinishEvent, StartEvent, StreamEvent } from '../core/events.ts';
import type { JsonObject } from '../core/json.ts';
import type { Seal } from '../core/request.ts';
import { defined } from './extras.ts';
import { malformed } from './upstream-errors.ts';

export interface Ending {
  readonly seal?: Seal;
  readonly extra?: JsonObject;
}

export interface OpenPart {
  readonly part: AnswerPart;
  /** All that was appended. */
  readonly text: string;
  append(text: string): void;
  close(ending?: Ending): void;
}

/** Turns what an upstream sends into a well-formed stream: parts in order of opening, and never overlapping. */
export interface Sequencer {
  readonly started: boolean;
  readonly finished: boolean;
  start(event: StartEvent): void;
  /** The part's own text counts as its first delta. */
  open(part: AnswerPart): OpenPart;
  /** Closes what is still open. A model that called a tool and stopped is waiting for its result. */
  finish(event: FinishEvent): void;
  /** Events from elsewhere, once no part is open. */
  emit(events: readonly StreamEvent[]): void;
  /** What is ready, with adjacent deltas as one. */
  take(): StreamEvent[];
}

interface Slot extends OpenPart {
  text: string;
  ending?: Ending;
}

export function createSequencer(): Sequencer {
  let ready: StreamEvent[] = [];
  let unsent = '';
  let calledTool = false;
  const slots: Slot[] = [];
  let live = 0;

  function flush(): void {
    if (unsent) ready.push({ type: 'delta', text: unsent });
    unsent = '';
  }

  function announce(slot: Slot | undefined): void {
    if (!slot) return;
    ready.push({ type: 'open', part: slot.part });
    unsent = slot.text;
  }

  function close(slot: Slot, ending: Ending): void {
    if (slot.ending) return;
    if (slot.part.type === 'tool_call' && !slot.text) slot.append('{}');
    slot.ending = ending;
    for (let first = slots[live]; first?.ending; first = slots[live]) {
      flush();
      ready.push(defined({ type: 'close', ...first.ending }));
      announce(slots[++live]);
    }
  }

  const sequencer = {
    started: false,
    finished: false,
    start(event: StartEvent): void {
      if (!sequencer.started) ready.push(defined(event));
      sequencer.started = true;
    },
    open(part: AnswerPart): OpenPart {
      sequencer.start({ type: 'start' });
      calledTool ||= part.type === 'tool_call';
      const slot: Slot = {
        part: withContent(part, ''),
        text: contentOf(part),
        append(text) {
          if (slot.ending && text.trim()) throw malformed('it adds to a part that it had ended.');
          if (slot.ending) return;
          slot.text += text;
          if (slots[live] === slot) unsent += text;
        },
        close: (ending = {}) => close(slot, ending),
      };
      if (slots.push(slot) === live + 1) announce(slot);
      return slot;
    },
    finish(event: FinishEvent): void {
      sequencer.start({ type: 'start' });
      for (const slot of slots) slot.close();
      ready.push(defined(calledTool && event.reason === 'stop' ? { ...event, reason: 'tool_calls' } : event));
      sequencer.finished = true;
    },
    emit(events: readonly StreamEvent[]): void {
      for (const event of events) ready.push(event);
    },
    take(): StreamEvent[] {
      flush();
      const events = ready;
      ready = [];
      return events;
    },
  };
  return sequencer;
}

/** Writes a part that arrived whole. */
export function writePart(out: Sequencer, part: AnswerPart): void {
  const { seal, ...unsealed } = { seal: undefined, ...part };
  // A client's encoder must know at the start that reasoning is encrypted: it is another type of block.
  out.open(seal?.encrypted ? part : unsealed).close({ seal });
}

export interface Prose {
  write(kind: { readonly type: 'text' | 'reasoning'; readonly extra?: JsonObject }, text: string | undefined): void;
  end(): void;
}

/** For dialects that do not mark where a part starts: text of another kind starts a new one. */
export function proseWriter(out: Sequencer): Prose {
  let open: OpenPart | undefined;
  let current: unknown;
  return {
    write(kind, text) {
      if (!text) return;
      if (kind === current) return open?.append(text);
      open?.close();
      open = out.open({ ...kind, text });
      current = kind;
    },
    end() {
      open?.close();
      current = undefined;
    },
  };
}
