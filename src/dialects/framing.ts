import { StringDecoder } from 'node:string_decoder';
import { createParser } from 'eventsource-parser';
import type { JsonObject } from '../core/json.ts';
import { malformed } from './upstream-errors.ts';

/** Room for a generated image, which comes as one event. */
const MAX_FRAME_CHARACTERS = 32 * 2 ** 20;

export const KEEP_ALIVE_COMMENT = ': keep-alive\n\n';
export const DONE = '[DONE]';

export interface Splitter {
  push(bytes: Uint8Array): void;
  /** Gives up a last frame that lacks its line end. */
  end(): void;
}

export type Framing = (onFrame: (data: string) => void) => Splitter;

function tooLong(): never {
  throw malformed(`one event is longer than ${MAX_FRAME_CHARACTERS / 2 ** 20} MB.`);
}

function decoding(feed: (text: string) => void): Splitter {
  const decoder = new StringDecoder();
  let begun = false;
  return {
    push(bytes) {
      const text = decoder.write(bytes);
      // A byte-order mark would hide the first event.
      feed(begun ? text : text.replace(/^\ufeff/, ''));
      begun ||= text !== '';
    },
    end: () => feed('\n\n'),
  };
}

export const serverSentEvents: Framing = (onFrame) => {
  const parser = createParser({
    maxBufferSize: MAX_FRAME_CHARACTERS,
    onEvent: ({ event, data }) => data && event !== 'ping' && onFrame(data),
    onError: ({ type }) => type === 'max-buffer-size-exceeded' && tooLong(),
  });
  return decoding(parser.feed);
};

export const jsonLines: Framing = (onFrame) => {
  let pending = '';
  return decoding((text) => {
    const lines = text.split('\n');
    lines[0] = pending + lines[0];
    pending = lines.pop() ?? '';
    if (pending.length > MAX_FRAME_CHARACTERS) tooLong();
    for (const line of lines) if (line.trim()) onFrame(line);
  });
};

export function dataFrame(payload: JsonObject | typeof DONE): string {
  return `data: ${payload === DONE ? DONE : JSON.stringify(payload)}\n\n`;
}

export function namedFrame(event: JsonObject & { readonly type: string }): string {
  return `event: ${event.type}\n${dataFrame(event)}`;
}

const SLOT = '\0slot';

/** Serialises a frame once, around the one string that changes from chunk to chunk. */
export function frameTemplate(build: (text: string) => string): (text: string) => string {
  const frame = build(SLOT);
  const slot = JSON.stringify(SLOT);
  const at = frame.lastIndexOf(slot);
  const [before, after] = [frame.slice(0, at), frame.slice(at + slot.length)];
  return (text) => before + JSON.stringify(text) + after;
}
