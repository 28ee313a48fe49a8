import { foldCharacter, SPACE } from './fold.ts';

/** A tree of folded letters. It steps over spaces, so that spacing can neither hide a word nor join two. */
export interface Words<Value> {
  /** At `32 * node + letter`, the next node or 0. A space has the slot 0, and the root is node 1. */
  readonly next: Uint16Array;
  /** For each node, what ends there. */
  readonly values: readonly (readonly Value[] | undefined)[];
}

/** Every spelling of a pattern that uses `a|b`, `(group)` and `?`. */
function spellings(pattern: string): string[] {
  const signs = [...pattern.replace(/[äöü]/g, '($&e?)').replaceAll('ß', '(ss?)').replaceAll(' ', '')];
  let at = 0;
  function alternatives(): string[] {
    const all: string[] = [];
    let sequence = [''];
    for (let sign = signs[at++]; sign && sign !== ')'; sign = signs[at++]) {
      if (sign === '|') {
        all.push(...sequence);
        sequence = [''];
        continue;
      }
      const options = sign === '(' ? alternatives() : [sign];
      if (signs[at] === '?' && ++at) options.push('');
      sequence = sequence.flatMap((start) => options.map((option) => start + option));
    }
    return [...all, ...sequence];
  }
  return alternatives();
}

export function createWords<Value>(patterns: readonly (readonly [pattern: string, value: Value])[]): Words<Value> {
  const spelled = patterns.flatMap(([pattern, value]) => spellings(pattern).map((word) => ({ word, value })));
  const next = new Uint16Array(32 * spelled.reduce((nodes, { word }) => nodes + word.length, 2));
  const values: (Value[] | undefined)[] = [undefined, undefined];
  for (const { word, value } of spelled) {
    let node = 1;
    for (let at = 0; at < word.length; at++) {
      const slot = 32 * node + (foldCharacter(word.charCodeAt(at)) & 31);
      next[32 * node] = node;
      node = next[slot] ||= values.push(undefined) - 1;
    }
    values[node] = [...(values[node] ?? []), value];
  }
  return { next: next.slice(0, 32 * values.length), values };
}

/** Rules out most places in four steps without a branch. It would miss a word of fewer letters. */
export function mayStart({ next }: Words<unknown>, text: Uint8Array, start: number): boolean {
  if (start + 4 > text.length) return false;
  return (
    step(
      next,
      step(next, step(next, step(next, 1, text[start]), text[start + 1]), text[start + 2]),
      text[start + 3],
    ) !== 0
  );
}

function step(next: Uint16Array, node: number, byte = 0): number {
  return next[(node << 5) | (byte & 31)] ?? 0;
}

/** Tries each word that starts here, until `accept` takes one. */
export function someWord<Value>(
  { next, values }: Words<Value>,
  text: Uint8Array,
  start: number,
  accept: (text: Uint8Array, end: number, values: readonly Value[]) => boolean,
): boolean {
  for (let at = start, node = 1; at < text.length; at++) {
    node = step(next, node, text[at]);
    if (!node) return false;
    const ending = values[node];
    if (ending !== undefined && text[at] !== SPACE && accept(text, at + 1, ending)) return true;
  }
  return false;
}
