/** What embeddings are blind to: order, numbers, negation, names and opposites. */
import { ENGLISH, FILLER, GRADED, LANDMARKS, LEAD_IN } from './vocabulary.ts';

export type Pair = readonly [string, string];

interface Word {
  readonly written: string;
  readonly stem: string;
  /** Its place among all the words, fillers included. */
  readonly at: number;
}

interface Wording {
  readonly all: readonly string[];
  readonly telling: readonly Word[];
}

/** Words and numbers with what joins them, as in `3.5` or `node.js`, and symbols other than a sentence's punctuation. */
const TOKEN = /[\p{L}\p{M}\p{N}_]+(?:[.,:][\p{L}\p{N}_]+)*(?:(?<=\d)!)?|[.!?](?=\S)(?![.!?])|[^\s\p{L}\p{N}.,;:!?]/gu;
const ORDINARY = /^[a-z]{3,}$/;
const MAX_CHANGED_WORDS = 2;
const CONTEXT_WORDS = 3;

function spelledOut(text: string): string {
  return text
    .replaceAll('’', "'")
    .replace(LEAD_IN, '')
    .replace(/\bcan't|\bcannot/gi, 'can not')
    .replace(/\bwon't/gi, 'will not')
    .replace(/n't\b/gi, ' not')
    .replace(/\b(what|who|where|how|it|that|there)'s\b/gi, '$1 is')
    .replace(/\b(how (?:do|can|would)) you\b/gi, '$1 I');
}

/** `US` is not `us`, `mW` is not `MW`, and `vitamin A` has no article. */
function stemOf(written: string, at: number): string {
  const cased = /.\p{Lu}/u.test(written) || (written === 'A' && at > 0);
  return cased ? written : written.toLowerCase();
}

function wordingOf(text: string): Wording {
  const all = spelledOut(text).match(TOKEN) ?? [];
  const words = all.map((written, at) => ({ written, at, stem: stemOf(written, at) }));
  // At the very end, as in "what is it for", even such a word is the point.
  return { all, telling: words.filter(({ stem, at }) => !FILLER.has(stem) || at === all.length - 1) };
}

function isLandmark({ stem }: Word): boolean {
  return (
    LANDMARKS.has(stem) || LANDMARKS.has(stem.replace(/(?:s|ed|ing)$/, '')) || GRADED.test(stem) || /\P{L}/u.test(stem)
  );
}

/** The numbers, symbols, negations and other words that must be the same, in their order. */
export function landmarksOf(text: string): string {
  return wordingOf(text)
    .telling.filter(isLandmark)
    .map(({ stem }) => stem)
    .join(' ');
}

/** Such as `encode` and `decode`, `import` and `export`, or `useful` and `useless`. */
function areKin({ stem: a }: Word, { stem: b }: Word): boolean {
  const ending = (word: string): string => word.replace(/(?:ing|ion|ed|s)$/, '').slice(-4);
  return ending(a) === ending(b) || a.slice(0, 3) === b.slice(0, 3);
}

/** The words around each change, as one side has them. */
function passages([own, other]: readonly [Wording, Wording], shared: ReadonlySet<string>): Pair[] {
  const anchors = (wording: Wording): Word[] => wording.telling.filter(({ stem }) => shared.has(stem));
  const around = (wording: Wording, gap: number): string => {
    const [before, after] = [anchors(wording)[gap - 1]?.at ?? 0, anchors(wording)[gap]?.at ?? wording.all.length];
    return wording.all.slice(Math.max(0, before - CONTEXT_WORDS), after + CONTEXT_WORDS + 1).join(' ');
  };
  const gapsIn = (wording: Wording): number[] =>
    wording.telling
      .filter(({ stem }) => !shared.has(stem))
      .map((word) => anchors(wording).filter(({ at }) => at < word.at).length);
  return [...new Set([...gapsIn(own), ...gapsIn(other)])].map((gap) => [around(own, gap), around(other, gap)]);
}

/**
 * The texts that must be similar for two questions with the same landmarks to mean the same: the whole, and the
 * passage around each changed word, which a long question would drown. Nothing if the wording rules it out.
 */
export function pairsToCompare(a: string, b: string): Pair[] | undefined {
  const sides = [wordingOf(a), wordingOf(b)] as const;
  const [first, second] = sides;
  const stems = new Set(first.telling.map(({ stem }) => stem));
  const shared = new Set(second.telling.map(({ stem }) => stem).filter((stem) => stems.has(stem)));
  const order = ({ telling }: Wording): string => telling.flatMap(({ stem }) => (shared.has(stem) ? stem : [])).join();
  if (!shared.size || order(first) !== order(second)) return undefined;

  const changedIn = ({ telling }: Wording): Word[] => telling.filter(({ stem }) => !shared.has(stem));
  const [gone, come] = [changedIn(first), changedIn(second)];
  const changed = [...gone, ...come];
  if (!changed.length) return [[a, b]];
  const harmless =
    changed.length <= MAX_CHANGED_WORDS &&
    ENGLISH.test(a) &&
    ENGLISH.test(b) &&
    changed.every(({ written }) => ORDINARY.test(written)) &&
    !gone.some((word) => come.some((other) => areKin(word, other)));
  return harmless ? [[a, b], ...passages(sides, shared)] : undefined;
}
