import { GatewayError } from './errors.ts';

export type JsonObject = { readonly [key: string]: unknown };

const MAX_JSON_DEPTH = 200;
/** Objects, arrays and strings. Each takes some 50 bytes of memory, for as few as 3 of text. */
const MAX_JSON_VALUES = 1_000_000;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Parses JSON from outside. Anything it returns is shallow enough to walk recursively. */
export function parseJson(text: string, subject = 'The request body'): unknown {
  checkShape(text, subject);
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

/** Runs before the parser, which would spend gigabytes on a body of nothing but brackets. */
function checkShape(text: string, subject: string): void {
  if (text.length <= 2 * MAX_JSON_DEPTH) return;
  let [depth, values] = [0, 0];
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === CLOSE_ARRAY || code === CLOSE_OBJECT) depth--;
    if (code !== QUOTE && code !== OPEN_ARRAY && code !== OPEN_OBJECT) continue;
    if (code === QUOTE) at = endOfString(text, at);
    else if (++depth > MAX_JSON_DEPTH)
      throw new GatewayError('invalid_request', `${subject} nests more than ${MAX_JSON_DEPTH} levels deep.`);
    if (++values > MAX_JSON_VALUES) throw new GatewayError('too_large', `${subject} holds more than a million values.`);
  }
}

function endOfString(text: string, start: number): number {
  for (let at = text.indexOf('"', start + 1); at !== -1; at = text.indexOf('"', at + 1)) {
    let backslashes = 0;
    while (text.charCodeAt(at - 1 - backslashes) === BACKSLASH) backslashes++;
    if (backslashes % 2 === 0) return at;
  }
  return text.length;
}
