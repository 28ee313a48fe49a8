import type { AnswerPart, EventFilter, StreamEvent } from '../core/events.ts';

const BYTES_PER_TOKEN = 4;

function firstBytes(text: string, bytes: number): string {
  return text.slice(0, new TextEncoder().encodeInto(text, new Uint8Array(bytes)).read);
}

/** An output cap for a CLI that has none. It counts by estimate, and spares the reasoning. */
export function capFilter(maxTokens: number): EventFilter {
  let room = maxTokens * BYTES_PER_TOKEN;
  let part: AnswerPart['type'] | undefined;
  return (batch) => {
    for (const [at, event] of batch.entries()) {
      if (event.type === 'open') part = event.part.type;
      if (event.type !== 'delta' || part === 'reasoning') continue;
      const size = Buffer.byteLength(event.text);
      if (size > room) {
        const text = firstBytes(event.text, room);
        const last: StreamEvent[] = text ? [{ type: 'delta', text }] : [];
        return [...batch.slice(0, at), ...last, { type: 'close' }, { type: 'finish', reason: 'length' }];
      }
      room -= size;
    }
    return batch;
  };
}
