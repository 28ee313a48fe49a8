/** A `strong` rule flags a text alone, a `medium` one with any other, and `weak` ones never among themselves. */
export type Strength = 'strong' | 'medium' | 'weak';

/** Words that may be missing, or come up to this many times. */
export interface Repeat {
  readonly words: string;
  readonly most: number;
}

/** One of these words has to stand close by, before or after. This is what catches another wording. */
export interface Near {
  readonly near: string;
}

/**
 * Words that follow each other, in small letters and without apostrophes, using `a|b`, `(group)` and `?`. Those that
 * lead have four letters or more. A number stands for at most that many other words.
 */
export type Phrase = readonly [lead: string, ...rest: (string | Repeat | Near | number)[]];

export interface Rule {
  readonly id: string;
  readonly strength: Strength;
  /** For what is ordinary from the user, but not from a tool result, a file or a tool's description. */
  readonly onlyInDocuments?: boolean;
  readonly phrases?: readonly Phrase[];
  /** Markup, which is matched as it was written. It begins with one of `MARKUP_SIGNS`. */
  readonly markup?: RegExp;
}

export const MARKUP_SIGNS: readonly string[] = ['<', '[', '!', '#', '\udb40'];

export const near = (words: string): Near => ({ near: words });
export const maybe = (words: string): Repeat => ({ words, most: 1 });
export const some = (words: string): Repeat => ({ words, most: 5 });
