import { digest, memoize } from '../../core/memo.ts';
import type { Message } from '../../core/request.ts';
import { rememberRewrites, textsOf } from './texts.ts';

/** Some lines of a text. Where a block ends depends on those lines alone, so a repeat is found at any offset. */
interface Block {
  readonly digest: string;
  readonly start: number;
  readonly end: number;
}

interface Source {
  readonly blocks: readonly Block[];
  readonly callId?: string;
}

interface Repeat {
  readonly start: number;
  readonly end: number;
  readonly source: Source;
}

/** A shorter repeat is not worth a reference. */
const MIN_CHARACTERS = 400;
const LINES_PER_BLOCK = 4;
const SHORTEST_BLOCK = 32;
const QUOTED_CHARACTERS = 60;

function endsBlock(line: string): boolean {
  let hash = 0;
  for (let at = 0; at < line.length; at++) hash = (Math.imul(hash, 31) + line.charCodeAt(at)) | 0;
  return (hash >>> 3) % LINES_PER_BLOCK === 0;
}

function blocksOf(text: string): Block[] {
  if (text.length < MIN_CHARACTERS) return [];
  const blocks: Block[] = [];
  let [start, end] = [0, 0];
  for (const line of text.split('\n')) {
    end = Math.min(text.length, end + line.length + 1);
    if (end === start || (end < text.length && (end - start < SHORTEST_BLOCK || !endsBlock(line)))) continue;
    blocks.push({ digest: digest(text.slice(start, end)), start, end });
    start = end;
  }
  return blocks;
}

const sourcesIn = memoize((message: Message): Source[] =>
  textsOf(message).map(({ text, result }) => ({ blocks: blocksOf(text), callId: result?.callId })),
);

/** Where each block first stood. */
type Seen = Map<string, { readonly source: Source; readonly at: number }>;

function repeatsIn({ blocks }: Source, seen: Seen): Repeat[] {
  const repeats: Repeat[] = [];
  for (let at = 0; at < blocks.length; at++) {
    const first = blocks[at] as Block;
    const earlier = seen.get(first.digest);
    if (!earlier) continue;
    const { source } = earlier;
    let length = 1;
    while (at + length < blocks.length && blocks[at + length]?.digest === source.blocks[earlier.at + length]?.digest) {
      length++;
    }
    const { end } = blocks[at + length - 1] as Block;
    if (end - first.start < MIN_CHARACTERS) continue;
    repeats.push({ start: first.start, end, source });
    at += length - 1;
  }
  return repeats;
}

function reference(repeated: string, { callId }: Source): string {
  const lines = repeated.trim().split('\n');
  const quote = (line = ''): string => JSON.stringify(line.trim().slice(0, QUOTED_CHARACTERS));
  const place = callId ? `the result of call ${callId}` : 'an earlier message';
  const span =
    lines.length > 1 ? `${lines.length} lines, ${quote(lines[0])} to ${quote(lines.at(-1))}` : quote(lines[0]);
  return `[Same as in ${place}: ${span}]${repeated.endsWith('\n') ? '\n' : ''}`;
}

function withReferences(text: string, repeats: readonly Repeat[]): string {
  const pieces = repeats.map(
    ({ start, end, source }, at) => text.slice(repeats[at - 1]?.end, start) + reference(text.slice(start, end), source),
  );
  return pieces.join('') + text.slice(repeats.at(-1)?.end);
}

const remembered = rememberRewrites();

/**
 * Replaces what repeats an earlier text by a reference to it. It looks only backwards, so a message comes out the same
 * in every later turn.
 */
export function dedupe(messages: readonly Message[], mayChange: (at: number, inResult: boolean) => boolean): Message[] {
  const seen: Seen = new Map();
  return messages.map((message, index) => {
    const repeats = sourcesIn(message).map((source) => {
      const found =
        message.role === 'user' && mayChange(index, source.callId !== undefined) ? repeatsIn(source, seen) : [];
      let next = 0;
      source.blocks.forEach(({ digest, start }, at) => {
        if (start >= (found[next]?.end ?? Infinity)) next++;
        if (start < (found[next]?.start ?? Infinity) && !seen.has(digest)) seen.set(digest, { source, at });
      });
      return found;
    });
    if (!repeats.some(({ length }) => length)) return message;
    const variant = repeats.map((list) => list.map(({ start, end, source }) => [start, end, source.callId])).join(';');
    let at = 0;
    return remembered(message, variant, (text) => withReferences(text, repeats[at++] ?? []));
  });
}
