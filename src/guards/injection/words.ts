import { foldCharacter, SPACE } from './fold.ts';

/** A tree of folded letters. It has no spaces, so that spacing can neither hide a word nor join two. */
export interface Words<Value> {
  readonly next: (Words<Value> | undefined)[];
  /** What ends here. */
  values?: Value[];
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

export function addWords<Value>(root: Words<Value>, pattern: string, value: Value): Words<Value> {
  for (const spelling of spellings(pattern)) {
    let node = root;
    for (let at = 0; at < spelling.length; at++) {
      const slot = foldCharacter(spelling.charCodeAt(at)) & 31;
      node.next[slot] ??= { next: [] };
      node = node.next[slot];
    }
    node.values ??= [];
    node.values.push(value);
  }
  return root;
}

/** Tries each word that starts here, until `accept` takes one. */
export function someWord<Value>(
  root: Words<Value>,
  text: Uint8Array,
  start: number,
  accept: (end: number, values: readonly Value[]) => boolean,
): boolean {
  let node: Words<Value> | undefined = root;
  for (let at = start; node && at < text.length; at++) {
    const byte = text[at] ?? SPACE;
    if (byte === SPACE) continue;
    node = node.next[byte & 31];
    if (node?.values && accept(at + 1, node.values)) return true;
  }
  return false;
}
