import type { Path } from '../path.ts';

export type Span = readonly [start: number, end: number];

/**
 * Edits of a settings text that touch no other character. The libraries' own writers would reformat the neighbours,
 * so they only locate and print here. `remove` is the exact inverse of `insert`.
 */
export interface Format {
  /** A blank text is an empty object. Fails with `syntaxError`. */
  parse(text: string): unknown;
  /** What the text lacks at its end before anything can be inserted. */
  padding(text: string): string;
  /** Where a value is written, if that is one place. */
  valueSpan(text: string, path: Path): Span | undefined;
  /** Wherever the last key of the path is written. */
  nameSpans(text: string, path: Path): Span[];
  /** The source of a value that is to fill `valueSpan`. */
  print(text: string, path: Path, value: unknown): string;
  /** The parent exists, and the last key does not. */
  insert(text: string, path: Path, value: unknown): string;
  remove(text: string, path: Path): string;
}

/** Names only the line, since a parser's own message quotes the text, which may hold a key. */
export function syntaxError(format: string, line: number): Error {
  return new Error(`line ${line} is not valid ${format}`);
}

export function lineNumber(text: string, offset: number): number {
  return text.slice(0, offset).split('\n').length;
}

/** What is put in gets the text's own line ends. */
export function splice(text: string, [start, end]: Span, source = ''): string {
  return text.slice(0, start) + source.replace(/\r?\n/g, text.includes('\r\n') ? '\r\n' : '\n') + text.slice(end);
}

export function insertAt(text: string, offset: number, source: string): string {
  return splice(text, [offset, offset], source);
}

export function lineStart(text: string, offset: number): number {
  return text.slice(0, offset).lastIndexOf('\n') + 1;
}

export function nextLine(text: string, offset: number): number {
  return text.indexOf('\n', offset) + 1 || text.length;
}

export function indentAt(text: string, offset: number): string {
  return /^[ \t]*/.exec(text.slice(lineStart(text, offset)))?.[0] ?? '';
}

/** Moves an offset back over white space. */
export function trimmedEnd(text: string, offset: number): number {
  return text.slice(0, offset).trimEnd().length;
}

export function missingLineEnd(text: string): string {
  return !text || text.endsWith('\n') ? '' : '\n';
}
