import type { EventFilter, StreamEvent } from '../core/events.ts';

const [OPENING, CLOSING] = ['<think>', '</think>'];

/** How much of the text's end could be the start of the closing tag. */
function partialClosing(text: string): number {
  const start = text.lastIndexOf('<');
  return start !== -1 && CLOSING.startsWith(text.slice(start)) ? text.length - start : 0;
}

/** Turns a `<think>` block that opens an answer into reasoning, wherever the chunks cut it. A later tag is just text. */
export function splitThinkTags(): EventFilter {
  let phase: 'before' | 'undecided' | 'thinking' | 'after' | 'done' = 'before';
  let opening: StreamEvent = { type: 'open', part: { type: 'text', text: '' } };
  let held = '';

  const delta = (text: string): StreamEvent[] => (text ? [{ type: 'delta', text }] : []);

  function release(keep = 0): StreamEvent[] {
    const text = held.slice(0, held.length - keep);
    held = held.slice(text.length);
    return delta(text);
  }

  function asText(): StreamEvent[] {
    phase = 'done';
    return [opening, ...release()];
  }

  function advance(): StreamEvent[] {
    if (phase === 'thinking') {
      const end = held.indexOf(CLOSING);
      if (end === -1) return release(partialClosing(held));
      const thought = held.slice(0, end);
      [phase, held] = ['after', held.slice(end + CLOSING.length)];
      return [...delta(thought), { type: 'close' }, ...advance()];
    }
    if (phase === 'after') {
      held = held.replace(/^[\r\n]+/, '');
      return held ? asText() : [];
    }
    const start = held.trimStart();
    if (!start.startsWith(OPENING)) return OPENING.startsWith(start) ? [] : asText();
    [phase, held] = ['thinking', start.slice(OPENING.length)];
    return [{ type: 'open', part: { type: 'reasoning', text: '' } }, ...advance()];
  }

  function take(event: StreamEvent): StreamEvent[] {
    if (event.type === 'choice') phase = 'before';
    if (phase === 'before' && event.type === 'open') {
      [phase, opening] = [event.part.type === 'text' ? 'undecided' : 'done', event];
      return phase === 'done' ? [event] : [];
    }
    if (phase === 'before' || phase === 'done') return [event];
    if (event.type === 'delta') {
      held += event.text;
      return advance();
    }
    const rest = phase === 'after' ? [] : [...(phase === 'thinking' ? release() : asText()), event];
    phase = 'done';
    return rest;
  }

  return (batch) => (phase === 'done' && !batch.some(({ type }) => type === 'choice') ? batch : batch.flatMap(take));
}
