import { GatewayError } from '../../core/errors.ts';
import type { GuardSettings } from '../settings.ts';
import { findEmails, findIpv4, findIpv6 } from './addresses.ts';
import { disjoint, ESCAPE, eachMatch, type Finder, type Finding } from './finding.ts';
import { findNamedSecrets } from './named-secrets.ts';
import { findNumbers } from './numbers.ts';
import { findPrivateKeys } from './private-keys.ts';
import compileRe2 from './re2.cts';
import { findAddressSecrets, findTokens } from './secrets.ts';

/** Gives findings in order, without overlaps. `key` is the name of the JSON field that holds the text. */
export type Detector = (text: string, key?: string) => readonly Finding[];

const BUILT_IN: readonly Finder[] = [
  findPrivateKeys,
  findTokens,
  findAddressSecrets,
  findNamedSecrets,
  findEmails,
  findIpv4,
  findIpv6,
  findNumbers,
];
const TELLING_KEY = /pass|pwd|kennwort|sessionid|secret|token|key|auth|phone|tel|fax|mobil|card|ssn|ip|host|version/i;
const LONGEST_KEYED_VALUE = 512;

export function createDetector({
  terms,
  patterns,
  allow,
}: Pick<GuardSettings, 'terms' | 'patterns' | 'allow'>): Detector {
  const finders = [...BUILT_IN, ...Object.entries(patterns).map(patternFinder)];
  if (terms.length) finders.push(termFinder(terms));
  const allowed = new Set(allow.map((value) => value.toLowerCase()));

  function isAllowed(text: string, { type, start, end }: Finding): boolean {
    const value = text.slice(start, end).toLowerCase();
    return allowed.has(value) || (type === 'EMAIL' && allowed.has(value.slice(value.lastIndexOf('@'))));
  }

  function find(text: string, using: readonly Finder[]): Finding[] {
    const findings: Finding[] = [];
    for (const finder of using) finder(text, findings);
    return allowed.size ? findings.filter((finding) => !isAllowed(text, finding)) : findings;
  }

  const own = finders.slice(BUILT_IN.length);
  return (text, key) => {
    if (!key || text.length > LONGEST_KEYED_VALUE || !TELLING_KEY.test(key)) return disjoint(find(text, finders));
    const quote = /["\\]/.test(text) ? "'" : '"';
    const lead = `${key}: ${quote}`;
    const inContext = find(lead + text + quote, BUILT_IN)
      .map(({ type, start, end }) => ({ type, start: start - lead.length, end: end - lead.length }))
      .filter(({ start, end }) => start >= 0 && end <= text.length);
    return disjoint([...inContext, ...find(text, own)]);
  };
}

/** With accents composed or not, and as JSON escapes them. */
function spellingsOf(term: string): string[] {
  const escaped = term.replace(/[^ -~]/g, (sign) => `\\u${sign.charCodeAt(0).toString(16).padStart(4, '0')}`);
  return [term.normalize('NFC'), term.normalize('NFD'), escaped];
}

function termFinder(terms: readonly string[]): Finder {
  const literals = [...new Set(terms.flatMap(spellingsOf))]
    .toSorted((a, b) => b.length - a.length)
    .map((term) => term.replace(/[$()*+./?[\\\]^{|}]/g, '\\$&').replace(/\s+/g, '\\s{1,8}'));
  // Scripts without spaces have no word boundaries to respect.
  const letter = '[\\p{sc=Latin}\\p{sc=Cyrillic}\\p{sc=Greek}\\d]';
  const pattern = new RegExp(`(?:(?<!${letter})|(?<=${ESCAPE}))(?:${literals.join('|')})(?!${letter})`, 'giu');
  return (text, findings) =>
    eachMatch(pattern, text, ({ 0: term, index }) =>
      findings.push({ type: 'TERM', start: index, end: index + term.length }),
    );
}

const PATTERN_BASE_MS = 1000;
const PATTERN_CHARACTERS_PER_MS = 1000;

/** RE2 finds each match in linear time. A pattern may still read the rest of the text for every one, hence the limit. */
function patternFinder([name, source]: readonly [string, string]): Finder {
  const pattern = compileRe2(source);
  const type = name.toUpperCase();
  return (text, findings) => {
    const matcher = pattern.matcher(text);
    const deadline = performance.now() + PATTERN_BASE_MS + text.length / PATTERN_CHARACTERS_PER_MS;
    while (matcher.find()) {
      if (performance.now() > deadline) {
        throw new GatewayError(
          'too_large',
          `The pattern guards.patterns.${name} is too slow for this text. Bound its repeats.`,
        );
      }
      if (matcher.end() > matcher.start()) findings.push({ type, start: matcher.start(), end: matcher.end() });
    }
  };
}
