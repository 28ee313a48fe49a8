import { parse, stringify, TomlError } from 'smol-toml';
import { isObject } from '../../core/json.ts';
import { type Path, withValue } from '../path.ts';
import {
  type Format,
  insertAt,
  lineStart,
  missingLineEnd,
  nextLine,
  type Span,
  splice,
  syntaxError,
} from './format.ts';

/** A table's header or a key with its value, in whole lines. */
interface Statement {
  readonly span: Span;
  readonly isHeader: boolean;
  /** From the root. */
  readonly path: readonly string[];
  /** Where the last keys of the path are written. */
  readonly keys: readonly Span[];
  readonly valueStart: number;
}

const KEY = String.raw`[\w-]+|"(?:[^"\\]|\\.)*"|'[^']*'`;
const HEAD = new RegExp(String.raw`[ \t]*(\[*)(?:[ \t.]|${KEY})+=?[ \t]*`, 'y');
const STRING = String.raw`"""(?:[^\\]|\\[^])*?"{3,5}|'''[^]*?'{3,5}|"(?:[^"\\]|\\.)*"|'[^']*'`;
const TOKEN = new RegExp(String.raw`${STRING}|#.*|[[\]{}\n]`, 'g');

/** The first comment or line end outside strings and brackets. The text is known to be valid. */
function valueEnd(text: string, start: number): number {
  let depth = 0;
  TOKEN.lastIndex = start;
  for (const { 0: token, index } of text.matchAll(TOKEN)) {
    if (token === '[' || token === '{') depth++;
    else if (token === ']' || token === '}') depth--;
    else if (depth <= 0 && /^[#\n]/.test(token)) return index;
  }
  return text.length;
}

/** The parser gives no positions. */
function statementsOf(text: string): Statement[] {
  const statements: Statement[] = [];
  let table: readonly string[] = [];
  for (let start = 0, end = 0; start < text.length; start = end) {
    HEAD.lastIndex = start;
    const [head = '', brackets] = HEAD.exec(text) ?? [];
    const written = [...head.matchAll(new RegExp(KEY, 'g'))];
    const valueStart = start + head.length;
    end = nextLine(text, written.length ? valueEnd(text, valueStart) : start);
    if (!written.length) continue;
    const names = written.flatMap(([key]) => Object.keys(parse(`${key} = 0`)));
    if (brackets) table = names;
    const keys = written.map(({ 0: key, index }): Span => [start + index, start + index + key.length]);
    const path = brackets ? names : [...table, ...names];
    statements.push({ span: [start, end], isHeader: Boolean(brackets), path, keys, valueStart });
  }
  return statements;
}

function within(text: string, path: Path): Statement[] {
  return statementsOf(text).filter((statement) => path.every((key, at) => statement.path[at] === key));
}

/** Inserts plain values at the top level, and tables at the end. */
export const toml: Format = {
  parse(text) {
    try {
      return parse(text, { integersAsBigInt: 'asNeeded' });
    } catch (error) {
      throw error instanceof TomlError ? syntaxError('TOML', error.line) : error;
    }
  },
  padding: missingLineEnd,
  valueSpan(text, path) {
    const statement = within(text, path).find((each) => !each.isHeader && each.path.length === path.length);
    if (!statement) return undefined;
    const start = statement.valueStart;
    return [start, start + text.slice(start, valueEnd(text, start)).trimEnd().length];
  },
  nameSpans: (text, path) =>
    within(text, path).flatMap(({ keys, path: whole }) => {
      const span = keys[path.length - 1 - (whole.length - keys.length)];
      return span ? [span] : [];
    }),
  print: (_text, _path, value) => JSON.stringify(value),

  insert(text, path, value) {
    const source = `${stringify(withValue(undefined, path, value)).trim()}\n`;
    if (isObject(value)) return insertAt(text, text.length, `\n${source}`);
    const statements = statementsOf(text);
    const firstTable = statements.findIndex(({ isHeader }) => isHeader);
    const lastPlain = firstTable < 0 ? statements.at(-1) : statements[firstTable - 1];
    // A `#:schema` line has to stay on top.
    return insertAt(text, lastPlain?.span[1] ?? (text.startsWith('#:') ? nextLine(text, 0) : 0), source);
  },

  remove: (text, path) =>
    within(text, path).reduceRight((rest, { span: [start, end], isHeader }) => {
      const above = lineStart(text, Math.max(start - 1, 0));
      return splice(rest, [isHeader && !text.slice(above, start).trim() ? above : start, end]);
    }, text),
};
