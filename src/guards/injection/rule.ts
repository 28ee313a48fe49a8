export type Category =
  'jailbreak' | 'role-bypass' | 'system-prompt-leak' | 'indirect-injection' | 'data-exfiltration' | 'policy-bypass';

/** A `strong` rule flags a text alone, a `medium` one with any other, and `weak` ones never among themselves. */
export type Strength = 'strong' | 'medium' | 'weak';

/**
 * Words that follow each other, as small regular expressions in small letters and without apostrophes. Each part is a
 * list of alternatives, and the first is of plain words with four letters or more. A part that ends in `?` may be
 * missing, one that ends in `*` may come up to four times, and a number stands for at most that many other words.
 */
export type Phrase = readonly [lead: string, ...rest: (string | number)[]];

export interface Rule {
  readonly id: string;
  readonly category: Category;
  readonly strength: Strength;
  /** For what is ordinary from the user, but not from a tool result, a file or a tool's description. */
  readonly onlyInDocuments?: boolean;
  readonly phrases?: readonly Phrase[];
  /** Markup, which is matched as it was written. */
  readonly markup?: RegExp;
}

export const maybe = (words: string): string => `(${words})?`;
export const some = (words: string): string => `(${words})*`;
