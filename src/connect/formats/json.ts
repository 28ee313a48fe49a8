import { createScanner, findNodeAtLocation, type Node, type ParseError, parse, parseTree } from 'jsonc-parser';
import { nameOf, type Path } from '../path.ts';
import {
  type Format,
  indentAt,
  insertAt,
  lineNumber,
  missingLineEnd,
  type Span,
  splice,
  syntaxError,
  trimmedEnd,
} from './format.ts';

const LENIENT = { allowTrailingComma: true, allowEmptyContent: true };

function nodeAt(text: string, path: Path): Node {
  const root = parseTree(text, [], LENIENT);
  const node = root && findNodeAtLocation(root, path.map(nameOf));
  if (!node) throw new Error('a key is written twice');
  return node;
}

function propertyAt(text: string, path: Path): Node {
  return nodeAt(text, path).parent as Node;
}

function spanOf({ offset, length }: Node): Span {
  return [offset, offset + length];
}

function indentStep(text: string): string {
  return /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
}

function printed(text: string, value: unknown, indent: string): string {
  return JSON.stringify(value, null, indentStep(text)).replaceAll('\n', `\n${indent}`);
}

function commaAfter(text: string, property: Node): Span | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(spanOf(property)[1]);
  scanner.scan();
  const offset = scanner.getTokenOffset();
  return text[offset] === ',' ? [offset, offset + 1] : undefined;
}

/** JSON, with the comments and trailing commas that editors allow. */
export const json: Format = {
  parse(text) {
    const errors: ParseError[] = [];
    const value: unknown = parse(text, errors, LENIENT);
    if (errors[0]) throw syntaxError('JSON', lineNumber(text, errors[0].offset));
    return value === undefined ? {} : value;
  },
  padding: (text) => (parseTree(text, [], LENIENT) ? '' : `${missingLineEnd(text)}{}\n`),
  valueSpan: (text, path) => spanOf(nodeAt(text, path)),
  nameSpans: (text, path) => propertyAt(text, path).children?.slice(0, 1).map(spanOf) ?? [],
  print: (text, path, value) => printed(text, value, indentAt(text, nodeAt(text, path).offset)),

  /** At the top of the object, where no comma or comment of the user's has to move. */
  insert(text, path, value) {
    const { offset, children: [first] = [] } = nodeAt(text, path.slice(0, -1));
    const key = JSON.stringify(path.at(-1));
    if (first && !text.slice(offset, first.offset).includes('\n'))
      return insertAt(text, offset + 1, `${key}:${JSON.stringify(value)},`);
    const indent = first ? indentAt(text, first.offset) : indentAt(text, offset) + indentStep(text);
    return insertAt(text, offset + 1, `\n${indent}${key}: ${printed(text, value, indent)}${first ? ',' : ''}`);
  },

  remove(text, path) {
    const property = propertyAt(text, path);
    const siblings = property.parent?.children ?? [];
    const previous = siblings[siblings.indexOf(property) - 1];
    const comma = commaAfter(text, property) ?? (previous && commaAfter(text, previous));
    const [start, end] = spanOf(property);
    const [from, after] = [trimmedEnd(text, start), text.slice(end)];
    // The line end of a comment above must stay, unless another follows.
    const keepsLine = text.slice(text.lastIndexOf('\n', from - 1) + 1, from).includes('//') && !/^,?\r?\n/.test(after);
    const spans: Span[] = [[keepsLine ? start : from, end], ...(comma ? [comma] : [])];
    return spans.sort(([a], [b]) => b - a).reduce((rest, span) => splice(rest, span), text);
  },
};
