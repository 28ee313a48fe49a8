import { isDeepStrictEqual } from 'node:util';
import { isObject } from '../core/json.ts';
import { digest } from '../core/memo.ts';
import { type Format, insertAt, splice } from './formats/format.ts';
import { nameOf, type Path, pathText, renamed, valueAt, withValue } from './path.ts';

/**
 * One setting of ours. What the user had there may be a key, so it stays in their file under another name until the
 * undo. With no `value`, that is all that happens.
 */
export interface Setting {
  readonly path: Path;
  readonly value?: unknown;
  /**
   * `choice`: it names a model or provider and is no secret, so the earlier one is remembered instead.
   * `required`: the client rejects a file without it, so it is only added, and stays if the user has added more.
   */
  readonly kind?: 'choice' | 'required';
}

/** What was done for one setting. It holds nothing of the user's but an earlier choice. */
export interface Step extends Setting {
  /** How many keys of the path lead to the outermost value that was written. */
  readonly depth: number;
  /** The source that this value replaced. */
  readonly earlier?: string;
  /** The name under which the user's value waits. */
  readonly aside?: string;
}

export interface Receipt {
  /** Of the text before. */
  readonly fingerprint: string;
  readonly padding: string;
  readonly steps: readonly Step[];
}

const ASIDE = '_BEFORE_LLM_GATEWAY';
const HOLLOW = /^\s*(?:\[\s*\]|\{\s*\}|null|~)?$/;

export function merge(syntax: Format, original: string, settings: readonly Setting[]): Receipt & { text: string } {
  const format = parsingOnce(syntax);
  if (!isObject(format.parse(original))) throw new Error('it holds no settings at its top level');
  let text = insertAt(original, original.length, format.padding(original));
  const padding = text.slice(original.length);
  const steps: Step[] = [];
  for (const setting of settings) {
    const { path, value, kind } = setting;
    const present = valueAt(format.parse(text), path);
    if (present === undefined ? value === undefined : kind === 'required') continue;
    const aside = present === undefined || kind === 'choice' ? undefined : freeName(format.parse(text), path);
    if (aside) text = rename(format, text, path, aside);
    const { edited, ...place } = value === undefined ? { edited: text, depth: 0 } : put(format, text, path, value);
    steps.push({ ...setting, ...place, aside });
    text = edited;
  }
  return { text, fingerprint: digest(original), padding, steps };
}

/** Takes back each step whose value is still ours. `kept` are those that the user has since made their own. */
export function unmerge(
  syntax: Format,
  merged: string,
  { fingerprint, padding, steps }: Receipt,
  token: string,
): { text: string; kept: Step[] } {
  const format = parsingOnce(syntax);
  const kept: Step[] = [];
  function undo(text: string, step: Step): string {
    const { path, value, aside } = step;
    const document = format.parse(text);
    const present = valueAt(document, path);
    // An entry that holds our token is of no use once that is revoked, however it was edited.
    if (present !== undefined && !isDeepStrictEqual(present, value) && !JSON.stringify(present).includes(token)) {
      kept.push(step);
      return text;
    }
    const cleared = present === undefined ? text : takeBack(format, text, step);
    if (!aside || valueAt(document, renamed(path, aside)) === undefined) return cleared;
    return rename(format, cleared, renamed(path, aside), nameOf(path.at(-1) ?? ''));
  }
  const unpadded = (text: string): string =>
    padding && text.endsWith(padding) ? text.slice(0, -padding.length) : text;

  const valid = steps.filter(({ kind }) => kind !== 'required').reduceRight(undo, merged);
  const bare = unpadded(steps.filter(({ kind }) => kind === 'required').reduceRight(undo, valid));
  const nothingAdded = digest(bare) === fingerprint || isDeepStrictEqual(format.parse(bare), {});
  return { text: nothingAdded ? bare : unpadded(valid), kept };
}

/** Parses each version of the text once. The clone gives every parser's objects one prototype, for comparing. */
function parsingOnce(format: Format): Format {
  let last: { text: string; document: unknown } | undefined;
  return {
    ...format,
    parse(text) {
      if (last?.text !== text) last = { text, document: structuredClone(format.parse(text)) };
      return last.document;
    },
  };
}

/** No edit stands unless the text now means exactly what was intended. */
function checked(format: Format, edited: string, path: Path, intended: unknown): string {
  try {
    if (isDeepStrictEqual(format.parse(edited), intended)) return edited;
  } catch {
    // The line that the parser would name is one of ours.
  }
  throw new Error(`${pathText(path)} cannot be changed in the way that the file is written`);
}

function put(
  format: Format,
  text: string,
  path: Path,
  value: unknown,
): Pick<Step, 'depth' | 'earlier'> & { edited: string } {
  const document = format.parse(text);
  const intended = withValue(document, path, value);
  for (let depth = 0; ; depth++) {
    const place = path.slice(0, depth);
    const [present, wanted] = [valueAt(document, place), valueAt(intended, place)];
    if (present === undefined)
      return { depth, edited: checked(format, format.insert(text, place, wanted), path, intended) };
    const span = format.valueSpan(text, place);
    const earlier = span && text.slice(...span);
    if (span && (depth === path.length || HOLLOW.test(earlier ?? ''))) {
      const edited = splice(text, span, format.print(text, place, wanted));
      return { depth, earlier, edited: checked(format, edited, path, intended) };
    }
    const fits = typeof path[depth] === 'string' ? isObject(present) : Array.isArray(present);
    if (!fits) throw new Error(`${pathText(place)} is not of the kind that the client expects`);
  }
}

/** Also takes the parents that were made for the value, as far as they hold nothing else. */
function takeBack(format: Format, text: string, { path, depth, earlier }: Step): string {
  const document = format.parse(text);
  const isAlone = (child: Path): boolean => Object.keys(valueAt(document, child.slice(0, -1)) as object).length === 1;
  let place = path;
  while (place.length > depth && isAlone(place)) place = place.slice(0, -1);
  const span = place.length === depth && earlier !== undefined && format.valueSpan(text, place);
  const edited = span ? splice(text, span, earlier) : format.remove(text, place);
  const restored = span ? valueAt(format.parse(edited), place) : undefined;
  const intended = withValue(document, place, restored);
  // A table that is only implied by its children goes with the last of them.
  const parent = place.slice(0, -1);
  const gone = valueAt(format.parse(edited), parent) === undefined && isAlone(place);
  return checked(format, edited, path, gone ? withValue(document, parent, undefined) : intended);
}

function rename(format: Format, text: string, path: Path, name: string): string {
  const document = format.parse(text);
  const earlier = nameOf(path.at(-1) ?? '');
  const edited = format
    .nameSpans(text, path)
    .reduceRight((rest, span) => splice(rest, span, rest.slice(...span).replace(earlier, name)), text);
  const value = valueAt(document, path);
  const intended =
    typeof path.at(-1) === 'string'
      ? withValue(withValue(document, path, undefined), renamed(path, name), value)
      : withValue(document, [...path, 'name'], name);
  return checked(format, edited, path, intended);
}

function freeName(document: unknown, path: Path): string {
  let name = nameOf(path.at(-1) ?? '') + ASIDE;
  while (valueAt(document, renamed(path, name)) !== undefined) name += '_';
  return name;
}
