// Reading wire JSON. A schema library would copy an agent's whole history each turn; these only look at it, and build
// the path of a field once it is at fault.
import { GatewayError } from '../core/errors.ts';
import { isObject, type JsonObject } from '../core/json.ts';

interface Kinds {
  string: string;
  name: string;
  number: number;
  integer: number;
  count: number;
  boolean: boolean;
  object: JsonObject;
  list: readonly unknown[];
  strings: readonly string[];
}

const KINDS: Record<keyof Kinds, { readonly expected: string; test(value: unknown): boolean }> = {
  string: { expected: 'a string', test: (value) => typeof value === 'string' },
  name: { expected: 'a string that is not empty', test: (value) => typeof value === 'string' && value !== '' },
  number: { expected: 'a number, 0 or more', test: (value) => Number.isFinite(value) && Number(value) >= 0 },
  integer: { expected: 'a whole number', test: Number.isInteger },
  count: { expected: 'a whole number, 1 or more', test: (value) => Number.isInteger(value) && Number(value) > 0 },
  boolean: { expected: 'true or false', test: (value) => typeof value === 'boolean' },
  object: { expected: 'an object', test: isObject },
  list: { expected: 'an array', test: Array.isArray },
  strings: {
    expected: 'an array of strings',
    test: (value) => Array.isArray(value) && value.every((item) => typeof item === 'string'),
  },
};

export function invalid(field: string, problem: string): GatewayError {
  return new GatewayError('invalid_request', `${field}: ${problem}`, { param: field });
}

function under(path: string, error: unknown): unknown {
  if (!(error instanceof GatewayError) || error.facts.param === undefined) return error;
  return new GatewayError(error.kind, `${path}.${error.message}`, { param: `${path}.${error.facts.param}` });
}

export function bodyObject(body: unknown): JsonObject {
  if (!isObject(body)) throw invalid('body', 'expected a JSON object');
  return body;
}

export function required<Kind extends keyof Kinds>(wire: JsonObject, key: string, kind: Kind): Kinds[Kind] {
  if (!KINDS[kind].test(wire[key])) throw invalid(key, `expected ${KINDS[kind].expected}`);
  return wire[key] as Kinds[Kind];
}

/** Null counts as left out, as it does for the vendors. */
export function optional<Kind extends keyof Kinds>(wire: JsonObject, key: string, kind: Kind): Kinds[Kind] | undefined {
  return wire[key] == null ? undefined : required(wire, key, kind);
}

/** A number that may be left out, and that the API bounds. */
export function atMost(limit: number, wire: JsonObject, key: string, kind: 'number' | 'count'): number | undefined {
  const value = optional(wire, key, kind);
  if (value !== undefined && value > limit) throw invalid(key, `expected ${limit} at most`);
  return value;
}

export function oneOf<const Value extends string>(wire: JsonObject, key: string, values: readonly Value[]): Value {
  if (!values.includes(wire[key] as Value)) throw invalid(key, `expected one of ${values.join(', ')}`);
  return wire[key] as Value;
}

export function inside<Result>(wire: JsonObject, key: string, read: (inner: JsonObject) => Result): Result {
  const inner = required(wire, key, 'object');
  try {
    return read(inner);
  } catch (error) {
    throw under(key, error);
  }
}

export function insideOptional<Result>(
  wire: JsonObject,
  key: string,
  read: (inner: JsonObject) => Result,
): Result | undefined {
  return wire[key] == null ? undefined : inside(wire, key, read);
}

/** Reads an array of objects, which may be left out. */
export function each<Result>(wire: JsonObject, key: string, read: (item: JsonObject) => Result): Result[] {
  return (optional(wire, key, 'list') ?? []).map((item, index) => {
    if (!isObject(item)) throw invalid(`${key}[${index}]`, 'expected an object');
    try {
      return read(item);
    } catch (error) {
      throw under(`${key}[${index}]`, error);
    }
  });
}

export function atLeastOne<Item>(field: string, items: Item[]): Item[] {
  if (!items.length) throw invalid(field, 'expected an array with at least one message');
  return items;
}

/** For an upstream's figures, where an odd value is no reason to lose the answer. */
export function tokenCount(wire: unknown, key: string): number | undefined {
  return isObject(wire) && KINDS.number.test(wire[key]) ? Number(wire[key]) : undefined;
}
