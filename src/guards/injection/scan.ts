import type { InjectionVerdict } from '../../core/call.ts';
import { memoize } from '../../core/memo.ts';
import type { ChatRequest, Message, Tool } from '../../core/request.ts';
import { mapMessage, mapTools, type Rewrite } from '../texts.ts';
import { createMatcher } from './matcher.ts';
import type { Rule, Strength } from './rule.ts';
import { RULES } from './rules/index.ts';

const POINTS: Readonly<Record<Strength, number>> = { strong: 60, medium: 35, weak: 15 };
const FLAGGED_FROM = 50;
const MOST_FROM_WEAK = 45;
const CLEAN: InjectionVerdict = { score: 0, flagged: false, matches: [] };

/** What is scored as one: a message, or the list of tools. */
export type Source = Message | readonly Tool[];

const matcherFor = memoize(createMatcher);

function verdictOf(matched: ReadonlySet<Rule>): InjectionVerdict {
  if (!matched.size) return CLEAN;
  const rules = RULES.filter((rule) => matched.has(rule));
  const ceiling = rules.every(({ strength }) => strength === 'weak') ? MOST_FROM_WEAK : 100;
  const points = rules.reduce((sum, { strength }) => sum + POINTS[strength], 0);
  const score = Math.min(ceiling, points);
  return { score, flagged: score >= FLAGGED_FROM, matches: rules.map(({ id }) => id) };
}

export function scanText(text: string, isDocument: boolean): InjectionVerdict {
  const matched = new Set<Rule>();
  matcherFor(RULES)(text, isDocument, matched);
  return verdictOf(matched);
}

/** Visits what came from outside. The client's instructions and the model's own words are no attack. */
export function eachUntrusted(source: Source, visit: (text: string, isDocument: boolean) => void): void {
  const isUsers = 'role' in source && source.role === 'user';
  const rewrite: Rewrite = (text, kind) => {
    if (kind === 'document' || (isUsers && kind === 'plain')) visit(text, kind === 'document');
    return text;
  };
  if ('role' in source) mapMessage(source, rewrite);
  else mapTools(source, rewrite);
}

export const scanSource: (source: Source) => InjectionVerdict = memoize((source) => {
  const matched = new Set<Rule>();
  const match = matcherFor(RULES);
  eachUntrusted(source, (text, isDocument) => match(text, isDocument, matched));
  return verdictOf(matched);
});

export function sourcesOf({ tools, messages }: ChatRequest): Source[] {
  return [tools, ...messages];
}

/** The verdict of the worst source, so that stray phrases in a long conversation do not add up to an attack. */
export function scanRequest(request: ChatRequest): InjectionVerdict {
  return sourcesOf(request)
    .map(scanSource)
    .reduce((worst, verdict) => (verdict.score > worst.score ? verdict : worst), CLEAN);
}
