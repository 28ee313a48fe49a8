import { fold, SPACE } from './fold.ts';
import type { Phrase, Rule } from './rule.ts';

/** Adds the rules that a text matches. */
export type Matcher = (text: string, isDocument: boolean, matched: Set<Rule>) => void;

interface Candidate {
  readonly rule: Rule;
  readonly matchesAt: (text: string, at: number) => boolean;
}

const HEAD = 4;
const SLOTS = 1 << 16;
const NEGATED = /(?<=(?:not|never|dont|cannot|wont|nicht|nie|niemais)(?: to| ever)? )/y;
/** What is left of `\n`, `\r` and `\t` in a JSON text. */
const ESCAPE_LETTERS = new Set(Buffer.from('nrt'));

/** Depends on the last four letters alone. A space leaves it as it is, without a branch to mispredict. */
function roll(hash: number, byte: number): number {
  const isLetter = byte >> 6;
  return ((hash << (isLetter << 2)) ^ (byte & -isLetter)) & (SLOTS - 1);
}

/** One pass finds the places where a phrase's first letters stand, and only there is its expression tried. */
export function createMatcher(rules: readonly Rule[]): Matcher {
  const candidates = new Map<number, Set<Candidate>>();
  const isHead = new Uint8Array(SLOTS);
  for (const rule of rules) {
    for (const phrase of rule.phrases ?? []) {
      const candidate = { rule, matchesAt: phraseTest(phrase) };
      for (const hash of headsOf(phrase)) {
        isHead[hash] = 1;
        candidates.set(hash, (candidates.get(hash) ?? new Set<Candidate>()).add(candidate));
      }
    }
  }
  const withMarkup = rules.filter(({ markup }) => markup);

  return (text, isDocument, matched) => {
    const isOpen = (rule: Rule): boolean => (isDocument || !rule.onlyInDocuments) && !matched.has(rule);
    for (const rule of withMarkup) if (isOpen(rule) && rule.markup?.test(text)) matched.add(rule);

    const bytes = fold(text);
    let letters: string | undefined;
    for (let at = 0, hash = 0; at < bytes.length; at++) {
      const byte = bytes[at] ?? 0;
      hash = roll(hash, byte);
      if (!isHead[hash] || byte === SPACE) continue;
      const start = wordStart(bytes, at);
      if (start < 0) continue;
      letters ??= bytes.toString('latin1');
      for (const { rule, matchesAt } of candidates.get(hash) ?? []) {
        if (matchesAt(letters, start) && isOpen(rule)) matched.add(rule);
      }
    }
  };
}

/** Where the head that ends here begins, or -1 if that is inside a word. */
function wordStart(bytes: Buffer, end: number): number {
  let start = end;
  for (let letters = 1; letters < HEAD && start > 0; start--) if (bytes[start - 1] !== SPACE) letters++;
  const before = bytes[start - 1] ?? SPACE;
  return before === SPACE || ESCAPE_LETTERS.has(before) ? start : -1;
}

function headsOf([lead]: Phrase): number[] {
  const spellings = lead.split('|').flatMap((word) => [word, word.replace(/[äöü]/g, '$&e')]);
  return spellings.map((word) => fold(word.replaceAll(' ', '')).subarray(0, HEAD).reduce(roll, 0));
}

function phraseTest(phrase: Phrase): Candidate['matchesAt'] {
  let pattern: RegExp | undefined;
  return (text, at) => {
    pattern ??= new RegExp(phrase.map(partSource).join(''), 'y');
    pattern.lastIndex = NEGATED.lastIndex = at;
    return pattern.test(text) && !NEGATED.test(text);
  };
}

function partSource(part: string | number, at: number, { length }: readonly unknown[]): string {
  if (typeof part === 'number') return `(?:(?: [a-z]{1,24}){1,${part}}? )??`;
  const [, words = part, times] = /^\((.*)\)([?*])$/.exec(part) ?? [];
  // A space may stand between any two letters, and be missing between any two words.
  const spelled = words
    .replace(/ |(?<=[a-zäöüß])(?=[a-zäöüß(])/g, ' ?')
    .replace(/[äöü]/g, (umlaut) => `${umlaut.normalize('NFD').charAt(0)}e?`)
    .replaceAll('ß', 'ss?')
    .replaceAll('l', 'i')
    .replace(/\((?!\?)/g, '(?:');
  return `(?: ?(?:${spelled}))${times === '*' ? '{0,4}' : (times ?? '')}${at === length - 1 ? '\\b' : ''}`;
}
