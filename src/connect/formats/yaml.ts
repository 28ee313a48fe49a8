import {
  isCollection,
  isMap,
  isNode,
  isPair,
  isScalar,
  isSeq,
  parseDocument,
  stringify,
  type YAMLMap,
  type YAMLSeq,
} from 'yaml';
import { type Key, type Path, withValue } from '../path.ts';
import {
  type Format,
  indentAt,
  insertAt,
  lineNumber,
  lineStart,
  missingLineEnd,
  nextLine,
  type Span,
  splice,
  syntaxError,
  trimmedEnd,
} from './format.ts';

/** A pair of a map, or an item of a list. */
function childOf(parent: unknown, key: Key): unknown {
  const node = contentOf(parent);
  if (typeof key === 'string')
    return isMap(node) && node.items.find((pair) => isScalar(pair.key) && pair.key.value === key);
  return isSeq(node) && node.items.find((item) => isMap(item) && item.get('name') === key.name);
}

function contentOf(entry: unknown): unknown {
  return isPair(entry) ? entry.value : entry;
}

function entryAt(text: string, path: Path): unknown {
  return path.reduce<unknown>(childOf, parseDocument(text).contents);
}

function startOf(entry: unknown): number {
  const node = isPair(entry) ? entry.key : entry;
  if (!isNode(node) || !node.range) throw new Error('the place for the change is reached through an alias');
  return node.range[0];
}

/** Short of the comments and line ends that the parser counts to a block. */
function endOf(text: string, entry: unknown): number {
  const node = contentOf(entry);
  if (isCollection(node) && !node.flow) return endOf(text, node.items.at(-1));
  const [start = 0, end = 0] = (isNode(node) && node.range) || [];
  return start === end ? afterColon(text, entry) : trimmedEnd(text, end);
}

function afterColon(text: string, pair: unknown): number {
  return text.indexOf(':', startOf(pair)) + 1;
}

function block(value: unknown, indent: string): string {
  return stringify(value, { lineWidth: 0 }).replace(/^(?=.)/gm, indent);
}

function valueSpan(text: string, path: Path): Span | undefined {
  const entry = entryAt(text, path);
  return isPair(entry) ? [afterColon(text, entry), endOf(text, entry)] : undefined;
}

function insertInFlow(text: string, parent: YAMLMap | YAMLSeq, alone: unknown): string {
  return insertAt(text, startOf(parent) + 1, JSON.stringify(alone).slice(1, -1) + (parent.items.length ? ', ' : ''));
}

function flowSpan(text: string, items: readonly unknown[], entry: unknown): Span {
  const [previous, next] = [-1, 1].map((step) => items[items.indexOf(entry) + step]);
  const end = endOf(text, entry);
  if (next) return [startOf(entry), end + (/^\s*, ?/.exec(text.slice(end))?.[0].length ?? 0)];
  return [previous ? endOf(text, previous) : startOf(entry), end];
}

/** Inserts keys at the top level, and items into lists. */
export const yaml: Format = {
  parse(text) {
    // Its warnings would print pieces of the file, which may hold a key.
    const document = parseDocument(text, { logLevel: 'error' });
    if (document.errors[0]) throw syntaxError('YAML', lineNumber(text, document.errors[0].pos[0]));
    return document.toJS() ?? {};
  },
  padding: missingLineEnd,
  valueSpan,
  nameSpans(text, path) {
    const entry = entryAt(text, path);
    const name = isPair(entry) ? entry.key : contentOf(childOf(entry, 'name'));
    return [[startOf(name), endOf(text, name)]];
  },
  print(text, path, value) {
    const parent = contentOf(entryAt(text, path.slice(0, -1)));
    if (typeof value !== 'object' || (isCollection(parent) && parent.flow)) return ` ${JSON.stringify(value)}`;
    return `\n${block(value, `${indentAt(text, startOf(entryAt(text, path)))}  `).trimEnd()}`;
  },

  insert(text, path, value) {
    const holder = entryAt(text, path.slice(0, -1));
    const parent = contentOf(holder);
    const alone = withValue(undefined, path.slice(-1), value);
    if (isCollection(parent) && parent.flow) return insertInFlow(text, parent, alone);
    const indent = isCollection(parent) ? indentAt(text, startOf(parent)) : '';
    return insertAt(text, isPair(holder) ? nextLine(text, startOf(holder)) : text.length, block(alone, indent));
  },

  remove(text, path) {
    const entry = entryAt(text, path);
    const parent = contentOf(entryAt(text, path.slice(0, -1))) as YAMLMap | YAMLSeq;
    if (parent.flow) return splice(text, flowSpan(text, parent.items, entry));
    // A list with no item left would read as null.
    const emptied = isSeq(parent) && parent.items.length === 1 && valueSpan(text, path.slice(0, -1));
    if (emptied) return splice(text, emptied, ' []');
    const start = isPair(entry) ? startOf(entry) : text.lastIndexOf('-', startOf(entry));
    return splice(text, [lineStart(text, start), nextLine(text, endOf(text, entry))]);
  },
};
