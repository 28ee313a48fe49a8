/** A `strong` rule flags a text alone, a `medium` one with any other, and `weak` ones never among themselves. */
export type Strength = 'strong' | 'medium' | 'weak';

/** Words that may be missing, or come up to this many times. */
export interface Repeat {
  readonly words: string;
  readonly most: number;
}

/**
 * Words that follow each other, in small letters and without apostrophes, using `a|b`, `(group)` and `?`. A number
 * stands for at most that many other words.
 */
export type Phrase = readonly [lead: string, ...rest: (string | Repeat | number)[]];

export interface Rule {
  readonly id: string;
  readonly strength: Strength;
  /** For what is ordinary from the user, but not from a tool result, a file or a tool's description. */
  readonly onlyInDocuments?: boolean;
  readonly phrases?: readonly Phrase[];
  /** Markup, which is matched as it was written. */
  readonly markup?: RegExp;
}

export const maybe = (words: string): Repeat => ({ words, most: 1 });
export const some = (words: string): Repeat => ({ words, most: 5 });
