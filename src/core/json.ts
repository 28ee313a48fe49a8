import { GatewayError } from './errors.ts';

export type JsonObject = { readonly [key: string]: unknown };

const MAX_JSON_DEPTH = 200;
/** Objects, arrays and strings. Each takes some 50 bytes of memory, for as few as 3 of text. */
const MAX_JSON_VALUES = 1_000_000;
const REQUEST_BODY = 'The request body';

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Parses JSON from outside. Anything it returns is shallow enough to walk recursively. */
export function parseJson(text: string, subject = REQUEST_BODY): unknown {
  if (text.length > 2 * MAX_JSON_DEPTH) scanJson({ text, subject, values: 0 });
  try {
    return JSON.parse(text);
  } catch (error) {
    // The parser's own message quotes the text, which may hold a secret.
    const position = /position \d+/.exec(String(error));
    throw new GatewayError('invalid_request', `${subject} is not valid JSON${position ? ` at ${position[0]}` : ''}.`);
  }
}

export function tryParseJson(text: string): unknown {
  try {
    return parseJson(text);
  } catch {
    return undefined;
  }
}

const [QUOTE, BACKSLASH, OPEN_ARRAY, CLOSE_ARRAY, OPEN_OBJECT, CLOSE_OBJECT] = [34, 92, 91, 93, 123, 125];

/** JSON's own signs are ASCII, so UTF-8 need not be decoded to find them. */
type JsonText = string | Uint8Array;

export interface JsonScan {
  readonly text: JsonText;
  readonly subject?: string;
  values: number;
  /** Takes over each object or array that lies two levels deep, and gives the offset of its closing bracket. */
  readonly atItem?: (start: number) => number;
}

/**
 * Applies the limits before the parser runs, which would spend gigabytes on a body of nothing but brackets. It reads to
 * the bracket that closes this level, and gives its offset.
 */
export function scanJson(scan: JsonScan, from = 0, depth = 0): number {
  const { text, subject = REQUEST_BODY, atItem } = scan;
  if (depth > MAX_JSON_DEPTH)
    throw new GatewayError('invalid_request', `${subject} nests more than ${MAX_JSON_DEPTH} levels deep.`);
  let at = from;
  for (; at < text.length; at++) {
    const code = codeAt(text, at);
    if (code === CLOSE_ARRAY || code === CLOSE_OBJECT) break;
    if (code !== QUOTE && code !== OPEN_ARRAY && code !== OPEN_OBJECT) continue;
    scan.values++;
    if (code === QUOTE) at = endOfString(text, at);
    else at = depth === 2 && atItem ? atItem(at) : scanJson(scan, at + 1, depth + 1);
    if (scan.values > MAX_JSON_VALUES)
      throw new GatewayError('too_large', `${subject} holds more than a million values.`);
  }
  return at;
}

function codeAt(text: JsonText, at: number): number | undefined {
  return typeof text === 'string' ? text.charCodeAt(at) : text[at];
}

function endOfString(text: JsonText, start: number): number {
  for (let at = start; ; ) {
    at = typeof text === 'string' ? text.indexOf('"', at + 1) : text.indexOf(QUOTE, at + 1);
    if (at === -1) return text.length;
    let backslashes = 0;
    while (codeAt(text, at - 1 - backslashes) === BACKSLASH) backslashes++;
    if (backslashes % 2 === 0) return at;
  }
}
