/** What embeddings are blind to: order, numbers, negation, names and opposites. */
import { AUXILIARIES, ENGLISH, FILLER, GRADED, LANDMARKS, LEAD_IN, SYNONYMS } from './vocabulary.ts';

export type Pair = readonly [string, string];

interface Word {
  readonly written: string;
  readonly stem: string;
}

/** Words and numbers with what joins them, as in `3.5` or `node.js`, and symbols other than a sentence's punctuation. */
const TOKEN = /[\p{L}\p{M}\p{N}_]+(?:[.,:][\p{L}\p{N}_]+)*(?:(?<=\d)!)?|[.!?](?=\S)(?![.!?])|[^\s\p{L}\p{N}.,;:!?]/gu;
const ORDINARY = /^[a-z]{3,}$/;
const MAX_SWAPS = 2;

function spelledOut(text: string): string {
  return text
    .replaceAll('’', "'")
    .replace(LEAD_IN, '')
    .replace(/, please\b/gi, '')
    .replace(/\bcan't|\bcannot/gi, 'can not')
    .replace(/\bwon't/gi, 'will not')
    .replace(/n't\b/gi, ' not')
    .replace(/\b(what|who|where|how|it|that|there)'s\b/gi, '$1 is')
    .replace(/\bhow (?:to|(?:do|can|would) you)\b/gi, 'how do I');
}

/** `US` is not `us`, `mW` is not `MW`, and `vitamin A` has no article. */
function stemOf(written: string, at: number): string {
  const cased = /.\p{Lu}/u.test(written) || (written === 'A' && at > 0);
  return cased ? written : (SYNONYMS.get(written.toLowerCase()) ?? written.toLowerCase());
}

function tellingWords(text: string): Word[] {
  const words = (spelledOut(text).match(TOKEN) ?? []).map((written, at) => ({ written, stem: stemOf(written, at) }));
  // At the very end, as in "what is it for", even a filler is the point.
  return words.filter(
    ({ stem }, at) => !FILLER.has(stem) || at === words.length - 1 || (at === 0 && AUXILIARIES.has(stem)),
  );
}

function isLandmark({ stem }: Word): boolean {
  return (
    LANDMARKS.has(stem) || LANDMARKS.has(stem.replace(/(?:s|ed|ing)$/, '')) || GRADED.test(stem) || /\P{L}/u.test(stem)
  );
}

/** The numbers, symbols, negations and other words that must be the same, in their order. */
export function landmarksOf(text: string): string {
  return tellingWords(text)
    .filter(isLandmark)
    .map(({ stem }) => stem)
    .join(' ');
}

/** Such as `encode` and `decode`, `import` and `export`, or `useful` and `useless`. */
function areKin({ stem: a }: Word, { stem: b }: Word): boolean {
  const ending = (word: string): string => word.replace(/(?:ing|ion|ed|s)$/, '').slice(-4);
  return ending(a) === ending(b) || a.slice(0, 3) === b.slice(0, 3);
}

/**
 * The texts that must be similar for two questions with the same landmarks to mean the same: the whole, and each word
 * that stands for another. In a sentence, "for adults" and "for children" are all but the same to an embedding.
 * Nothing if a word was added, dropped or moved.
 */
export function pairsToCompare(a: string, b: string): Pair[] | undefined {
  const [first, second] = [tellingWords(a), tellingWords(b)];
  if (!first.length || first.length !== second.length) return undefined;
  const swaps = first.flatMap((word, at): [Word, Word][] => {
    const other = second[at] as Word;
    return word.stem === other.stem ? [] : [[word, other]];
  });
  if (!swaps.length) return [[a, b]];
  const isOrdinary = ({ written, stem }: Word): boolean =>
    ORDINARY.test(written) && [first, second].some((words) => words.every((word) => word.stem !== stem));
  const plausible =
    swaps.length <= MAX_SWAPS &&
    ENGLISH.test(a) &&
    ENGLISH.test(b) &&
    swaps.every((swap) => swap.every(isOrdinary) && !areKin(...swap));
  return plausible ? [[a, b], ...swaps.map(([word, other]): Pair => [word.written, other.written])] : undefined;
}
