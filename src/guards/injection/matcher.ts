import { fold, SPACE } from './fold.ts';
import type { Phrase, Rule } from './rule.ts';
import { addWords, someWord, type Words } from './words.ts';

/** Adds the rules that a text matches. */
export type Matcher = (text: string, isDocument: boolean, matched: Set<Rule>) => void;

/** Whether the rest of a phrase stands here. */
type Test = (text: Buffer, at: number) => boolean;

interface Candidate {
  readonly rule: Rule;
  readonly goesOn: Test;
}

const HEAD = 4;
const HEADS = 1 << (5 * HEAD);
const NEGATED = /(?<!why )(?:not|never|dont|wont|nicht|nie|niemais)(?: to| ever)? $/;
/** What is left of `\n`, `\r` and `\t` in a JSON text. */
const ESCAPE_LETTERS = Buffer.from('nrt');

/** One pass finds the places where a phrase's first letters stand, and only there is the rest tried. */
export function createMatcher(rules: readonly Rule[]): Matcher {
  const leads: Words<Candidate> = { next: [] };
  for (const rule of rules) {
    for (const [lead, ...rest] of rule.phrases ?? []) {
      addWords(leads, lead, { rule, goesOn: rest.reduceRight(testBefore, endsWord) });
    }
  }
  const heads = headsOf(leads);
  const withMarkup = rules.filter(({ markup }) => markup);

  return (written, isDocument, matched) => {
    const isOpen = (rule: Rule): boolean => (isDocument || !rule.onlyInDocuments) && !matched.has(rule);
    for (const rule of withMarkup) if (isOpen(rule) && rule.markup?.test(written)) matched.add(rule);

    const text = fold(written);
    let start = 0;
    function tryRest(end: number, candidates: readonly Candidate[]): boolean {
      for (const { rule, goesOn } of candidates) {
        if (goesOn(text, end) && isOpen(rule) && !isNegated(text, start)) matched.add(rule);
      }
      return false;
    }
    for (let at = nextHead(text, 0, heads); at >= 0; at = nextHead(text, start + 1, heads)) {
      start = at;
      if (startsWord(text, start)) someWord(leads, text, start, tryRest);
    }
  };
}

/** A bit for each four letters that a phrase can begin with. */
function headsOf(leads: Words<Candidate>): Uint8Array {
  const heads = new Uint8Array(HEADS >> 3);
  function mark({ next, values }: Words<Candidate>, head: number, depth: number): void {
    if (depth === HEAD) heads[head >> 3] = (heads[head >> 3] ?? 0) | (1 << (head & 7));
    else if (values) throw new Error(`A phrase of ${values[0]?.rule.id} leads with fewer than ${HEAD} letters.`);
    else for (const [slot, node] of next.entries()) if (node) mark(node, (head << 5) | slot, depth + 1);
  }
  mark(leads, 0, 0);
  return heads;
}

function nextHead(text: Buffer, from: number, heads: Uint8Array): number {
  for (let at = from, head = 0; at < text.length; at++) {
    const byte = text[at] ?? SPACE;
    // A space leaves the head as it is, without a branch to mispredict.
    head = ((head << (5 * (byte >> 6))) | (byte & 31)) & (HEADS - 1);
    if (!((heads[head >> 3] ?? 0) & (1 << (head & 7)))) continue;
    for (let letters = 1; letters < HEAD; ) if (text[--at] !== SPACE) letters++;
    return at;
  }
  return -1;
}

function startsWord(text: Buffer, at: number): boolean {
  const before = text[at - 1] ?? SPACE;
  return before === SPACE || ESCAPE_LETTERS.some((letter) => letter === before);
}

function endsWord(text: Buffer, at: number): boolean {
  return at === text.length || text[at] === SPACE;
}

function isNegated(text: Buffer, at: number): boolean {
  return NEGATED.test(text.toString('latin1', Math.max(0, at - 20), at));
}

const trees = new Map<string, Words<true>>();

function testBefore(rest: Test, part: Phrase[number]): Test {
  if (typeof part === 'number') return (text, at) => skipsTo(rest, text, at, part);
  if (typeof part === 'string') return wordsBefore(rest, part);
  if (!part.most) return rest;
  const withOne = wordsBefore(testBefore(rest, { ...part, most: part.most - 1 }), part.words);
  return (text, at) => rest(text, at) || withOne(text, at);
}

function wordsBefore(rest: Test, pattern: string): Test {
  let words: Words<true> | undefined;
  return (text, at) => {
    if (!words) {
      words = trees.get(pattern) ?? addWords<true>({ next: [] }, pattern, true);
      trees.set(pattern, words);
    }
    return someWord(words, text, at, (end) => rest(text, end));
  };
}

const LONGEST_WORD = 24;

function skipsTo(rest: Test, text: Buffer, from: number, words: number): boolean {
  if (rest(text, from)) return true;
  if (!words || text[from] !== SPACE) return false;
  let end = from + 1;
  while (!endsWord(text, end) && end - from < LONGEST_WORD) end++;
  return endsWord(text, end) && skipsTo(rest, text, end, words - 1);
}
