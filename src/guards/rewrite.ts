import type { AnswerPart, EventFilter, StreamEvent } from '../core/events.ts';

/** Rewrites one part's text as it arrives. With `isLast` it gives up whatever it has held back. */
export type TextStream = (chunk: string, isLast: boolean) => string;

/** Passes each part's deltas through the text stream made for it, if any. */
export function rewriteDeltas(streamFor: (part: AnswerPart) => TextStream | undefined): EventFilter {
  let stream: TextStream | undefined;
  return (batch) => {
    const events: StreamEvent[] = [];
    for (const event of batch) {
      if (stream) {
        const text = event.type === 'delta' ? stream(event.text, false) : stream('', true);
        if (text) events.push({ type: 'delta', text });
        if (event.type === 'delta') continue;
      }
      stream = event.type === 'open' ? streamFor(event.part) : undefined;
      events.push(event);
    }
    return events;
  };
}
