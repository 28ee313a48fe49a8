/** Puts what the parser and the schema object to into words for someone who edits the file. */
import type { ErrorCode, YAMLError } from 'yaml';
import type * as z from 'zod';
import { didYouMean } from '../core/near.ts';
import { sameWord } from './coerce.ts';
import { leaves, type Path, shapeAt } from './shape.ts';

const QUOTE_IT = 'YAML gives a character here a meaning of its own. Put the value in single quotes.';

const SYNTAX: Partial<Record<ErrorCode, string>> = {
  MULTIPLE_DOCS: 'A second document starts here. Remove the "---".',
  BAD_SCALAR_START: QUOTE_IT,
  BAD_DQ_ESCAPE: QUOTE_IT,
  TAG_RESOLVE_FAILED: QUOTE_IT,
};

const EXPECTED: Readonly<Record<string, string>> = {
  array: 'a list, such as [one, two]',
  boolean: 'true or false',
  int: 'a whole number',
  number: 'a plain number, such as 2.5',
  string: 'one value',
};

export function syntaxProblem({ code, message }: YAMLError): string {
  return SYNTAX[code] ?? message;
}

/** Left undefined, a message is zod's own. */
export function wording(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === 'invalid_format' && issue.format === 'url')
    return 'Expected an address that starts with http:// or https://';
  if (issue.code !== 'invalid_type') return undefined;
  if (issue.input === undefined) return 'It needs a value';
  return `Expected ${EXPECTED[issue.expected] ?? 'indented lines of "key: value" under it'}`;
}

export function schemaProblem(issues: readonly z.core.$ZodIssue[]): [Path, string] {
  // A misspelt key also leaves a required one missing, and the spelling is the cause.
  const issue = issues.find(({ code }) => code === 'unrecognized_keys') ?? issues[0];
  const path = (issue?.path ?? []).filter((key) => typeof key !== 'symbol');
  if (issue?.code === 'invalid_key') return [path, `${issue.issues[0]?.message}.`];
  if (issue?.code !== 'unrecognized_keys') return [path, `${issue?.message}.`];
  const [key = ''] = issue.keys;
  const hint = didYouMean(key, Object.keys(shapeAt(path)?.properties ?? {})) || whereItBelongs(key);
  return [[...path, key], `There is no such setting.${hint}`];
}

/** For a key that is spelt well and indented badly. */
function whereItBelongs(key: string): string {
  const homes = [...leaves()].flatMap(([path]) => {
    const depth = path.findIndex((name) => sameWord(name, key.trim()));
    return depth < 0 ? [] : path.slice(0, depth).join('.') || 'no other key';
  });
  return homes.length ? ` It belongs under ${[...new Set(homes)].join(' or ')}; check its indentation.` : '';
}
