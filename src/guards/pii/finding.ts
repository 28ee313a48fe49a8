export interface Finding {
  readonly type: string;
  readonly start: number;
  readonly end: number;
}

/** Adds what it finds in the text, in any order. */
export type Finder = (text: string, findings: Finding[]) => void;

const SECRET_TYPES = new Set(['AWS_KEY', 'PRIVATE_KEY', 'JWT', 'API_KEY']);

export function isSecret({ type }: { readonly type: string }): boolean {
  return SECRET_TYPES.has(type);
}

/** What ends in a letter or digit and yet separates: an escape in JSON or in a URL, or a terminal's colour code. */
export const ESCAPE = String.raw`\\[nrt]|\\u(?:00[\dABab]|20[0-6])[\dA-Fa-f]|%[0-7][\dA-F]|\[[\d;]{1,12}m`;

const WORD_START = new RegExp(`(?<![A-Za-z\\d])|(?<=${ESCAPE})`, 'y');

export function matchesAt(sticky: RegExp, text: string, at: number): boolean {
  sticky.lastIndex = at;
  return sticky.test(text);
}

export function startsWord(text: string, at: number): boolean {
  return matchesAt(WORD_START, text, at);
}

/** Whether one of these words stands shortly before the position. */
export function follows(words: RegExp, text: string, at: number, reach = 40): boolean {
  return words.test(text.slice(Math.max(0, at - reach), at));
}

/** Like `matchAll`, without its copy of the pattern, which costs more than the search of a short text. */
export function eachMatch(pattern: RegExp, text: string, visit: (match: RegExpExecArray) => void): void {
  pattern.lastIndex = 0;
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) visit(match);
}

/** The same for a sticky pattern that begins with a rare sign, which `indexOf` finds many times faster. */
export function eachMatchAt(sign: string, sticky: RegExp, text: string, visit: (match: RegExpExecArray) => void): void {
  for (let at = text.indexOf(sign); at >= 0; ) {
    sticky.lastIndex = at;
    const match = sticky.exec(text);
    if (match) visit(match);
    at = text.indexOf(sign, at + (match?.[0].length ?? 1));
  }
}

/** Sorts, and joins findings that overlap, so that no part of either is left in the open. */
export function disjoint(findings: Finding[]): Finding[] {
  if (findings.length < 2) return findings;
  const joined: Finding[] = [];
  for (const next of findings.sort((a, b) => a.start - b.start || b.end - a.end)) {
    const last = joined.at(-1);
    if (!last || next.start >= last.end) joined.push(next);
    else {
      const { type } = isSecret(next) && !isSecret(last) ? next : last;
      joined[joined.length - 1] = { type, start: last.start, end: Math.max(last.end, next.end) };
    }
  }
  return joined;
}

export function replaceFindings<Found extends Finding>(
  text: string,
  findings: readonly Found[],
  replacement: (finding: Found, value: string) => string,
): string {
  let result = '';
  let copied = 0;
  for (const finding of findings) {
    result += text.slice(copied, finding.start) + replacement(finding, text.slice(finding.start, finding.end));
    copied = finding.end;
  }
  return result + text.slice(copied);
}

/** A copy to keep. A slice would keep alive the whole request that it was cut from. */
export function detach(slice: string): string {
  return structuredClone(slice);
}
