import { memoize } from '../../core/memo.ts';
import { type Message, textOf } from '../../core/request.ts';
import type { Gate } from './gates.ts';

/** The prompt is cut into blocks, and an echo is a row of them in the answer. */
const BLOCK = 16;
const LONG_ECHO = 10;
/** A shorter prompt is a sentence that an answer may well repeat. */
const SHORTEST_PROMPT = 5;

/** Depends on the last 16 characters alone, since older ones are shifted out. */
function roll(hash: number, code: number): number {
  return (hash << 2) ^ Math.imul(code | 32, 0x9e3779b1);
}

/** Spaces, quotes, list marks and emphasis change when a model repeats a text. */
function counts(code: number): boolean {
  return code > 47 && code !== 62 && code !== 95 && code !== 96;
}

const blocksOf = memoize((message: Message): ReadonlySet<number> => {
  const text = textOf(message.parts);
  const blocks = new Set<number>();
  for (let at = 0, hash = 0, length = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (!counts(code)) continue;
    hash = roll(hash, code);
    if (++length % BLOCK === 0) blocks.add(hash);
  }
  return blocks;
});

/** `versions` are the system prompt as each model may have seen it: as it came, and redacted. */
export function echoGate(versions: readonly (readonly Message[])[]): Gate {
  return (report) => {
    const sizes = versions.map((system) => system.reduce((sum, message) => sum + blocksOf(message).size, 0));
    const needed = Math.min(LONG_ECHO, ...sizes);
    if (needed < SHORTEST_PROMPT) return (chunk) => chunk;
    const blocks = [...new Set(versions.flat())].map(blocksOf);
    // A row can begin at any of a block's offsets. For each: its length so far, and where in the answer it began.
    const rows = Array.from({ length: BLOCK }, () => ({ length: 0, start: 0 }));
    let hash = 0;
    let counted = 0;
    let released = 0;
    let held = '';

    return (chunk, isLast) => {
      const offset = released + held.length;
      held += chunk;
      for (let at = 0; at < chunk.length; at++) {
        const code = chunk.charCodeAt(at);
        const row = counts(code) && rows[counted++ % BLOCK];
        if (!row) continue;
        hash = roll(hash, code);
        if (!blocks.some((known) => known.has(hash))) {
          row.length = 0;
          row.start = offset + at + 1;
        } else if (++row.length >= needed) {
          report('system-prompt-echo');
          return held.slice(0, Math.max(0, row.start - released));
        }
      }
      let end = isLast ? held.length : Math.min(...rows.map(({ start }) => start)) - released;
      // Half of a surrogate pair cannot be encoded.
      if (!isLast && (held.codePointAt(end - 1) ?? 0) > 0xffff) end--;
      const text = held.slice(0, Math.max(0, end));
      held = held.slice(text.length);
      released += text.length;
      return text;
    };
  };
}
