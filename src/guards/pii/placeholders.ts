import { eachMatch, type Finding } from './finding.ts';

export const PLACEHOLDER_NAME = '[A-Z][A-Z\\d_]{0,31}_\\d{3,9}';

/** The type of text that looks like a placeholder before we have changed anything. */
export const LOOKALIKE = 'TEXT';

export const PLACEHOLDER = new RegExp(`<${PLACEHOLDER_NAME}>`, 'g');

export function placeholderOf(type: string, number: number): string {
  return `<${type}_${String(number).padStart(3, '0')}>`;
}

export function parsePlaceholder(placeholder: string): { readonly type: string; readonly number: number } {
  const cut = placeholder.lastIndexOf('_');
  return { type: placeholder.slice(1, cut), number: Number(placeholder.slice(cut + 1, -1)) };
}

export function findLookalikes(text: string): Finding[] {
  const findings: Finding[] = [];
  eachMatch(PLACEHOLDER, text, ({ 0: match, index }) => {
    findings.push({ type: LOOKALIKE, start: index, end: index + match.length });
  });
  return findings;
}
