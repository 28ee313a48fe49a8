import { eachMatchAt } from '../pii/finding.ts';
import { eachFolded, type Folded, SPACE } from './fold.ts';
import { MARKUP_SIGNS, type Phrase, type Rule } from './rule.ts';
import { createWords, mayStart, someWord, type Words } from './words.ts';

/** Adds the rules that a text matches. */
export type Matcher = (text: string, isDocument: boolean, matched: Set<Rule>) => void;

/** Whether the rest of a phrase stands here. */
type Test = (text: Uint8Array, at: number) => boolean;

interface Candidate {
  readonly rule: Rule;
  readonly goesOn: Test;
}

const NEGATED = /(?<!why )\b(?:not|never|dont|wont|nicht|nie|niemais)(?: to| ever)? $/;

/** Each word of the text is looked up among the phrases' first words, and only then is the rest tried. */
export function createMatcher(rules: readonly Rule[]): Matcher {
  const leads = createWords<Candidate>(
    rules.flatMap((rule) =>
      (rule.phrases ?? []).map(
        ([lead, ...rest]) => [lead, { rule, goesOn: rest.reduceRight(testBefore, endsWord) }] as const,
      ),
    ),
  );
  const withMarkup = rules.filter(({ markup }) => markup);
  const anyMarkup = new RegExp(withMarkup.map(({ markup }) => markup?.source).join('|'), 'iy');
  let completed: Rule[] = [];

  function tryRest(text: Uint8Array, end: number, candidates: readonly Candidate[]): boolean {
    for (const { rule, goesOn } of candidates) if (goesOn(text, end)) completed.push(rule);
    return false;
  }

  function findPhrases({ text, starts }: Folded, found: Set<Rule>): void {
    for (let word = 0; word < starts.length; word++) {
      const start = starts[word] ?? 0;
      if (!mayStart(leads, text, start)) continue;
      someWord(leads, text, start, tryRest);
      if (!completed.length) continue;
      if (!isNegated(text, start)) for (const rule of completed) found.add(rule);
      completed = [];
    }
  }

  function findMarkup(written: string): Set<Rule> {
    const found = new Set<Rule>();
    for (const sign of MARKUP_SIGNS) {
      eachMatchAt(sign, anyMarkup, written, ([match]) => {
        for (const rule of withMarkup) if (rule.markup?.test(match)) found.add(rule);
      });
    }
    return found;
  }

  return (written, isDocument, matched) => {
    const found = findMarkup(written);
    eachFolded(written, (window) => findPhrases(window, found));
    for (const rule of found) if (isDocument || !rule.onlyInDocuments) matched.add(rule);
  };
}

function endsWord(text: Uint8Array, at: number): boolean {
  return at === text.length || text[at] === SPACE;
}

function isNegated(text: Uint8Array, at: number): boolean {
  return NEGATED.test(String.fromCharCode(...text.subarray(Math.max(0, at - 20), at)));
}

const trees = new Map<string, Words<true>>();

function testBefore(rest: Test, part: Phrase[number]): Test {
  if (typeof part === 'number') return (text, at) => skipsTo(rest, text, at, part);
  if (typeof part === 'string') return wordsBefore(rest, part);
  if ('near' in part) return nearBefore(rest, part.near);
  if (!part.most) return rest;
  const withOne = wordsBefore(testBefore(rest, { ...part, most: part.most - 1 }), part.words);
  return (text, at) => rest(text, at) || withOne(text, at);
}

function wordsBefore(rest: Test, pattern: string): Test {
  let words: Words<true> | undefined;
  return (text, at) => {
    if (!words) {
      words = trees.get(pattern) ?? createWords<true>([[pattern, true]]);
      trees.set(pattern, words);
    }
    return someWord(words, text, at, rest);
  };
}

const [REACH_BACK, REACH_AHEAD] = [72, 48];

function nearBefore(rest: Test, pattern: string): Test {
  const standsAt = wordsBefore(endsWord, pattern);
  return (text, at) => {
    if (!endsWord(text, at)) return false;
    for (let start = Math.max(0, at - REACH_BACK); start < Math.min(text.length, at + REACH_AHEAD); start++) {
      if ((!start || text[start - 1] === SPACE) && standsAt(text, start) && !isNegated(text, start))
        return rest(text, at);
    }
    return false;
  };
}

const LONGEST_WORD = 24;

function skipsTo(rest: Test, text: Uint8Array, from: number, words: number): boolean {
  if (rest(text, from)) return true;
  if (!words || text[from] !== SPACE) return false;
  let end = from + 1;
  while (!endsWord(text, end) && end - from < LONGEST_WORD) end++;
  return endsWord(text, end) && skipsTo(rest, text, end, words - 1);
}
