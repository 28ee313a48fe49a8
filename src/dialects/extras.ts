// Fields that the neutral model has no name for: set aside on the way in, and put back on the way out.
import { isObject, type JsonObject } from '../core/json.ts';
import type { Extensible } from '../core/request.ts';

/** The fields that a decoder reads. An inner map stands for an object of which it reads only some. */
export type Known = ReadonlyMap<string, Known | true>;

export function known(fields: string, inner: Readonly<Record<string, Known>> = {}): Known {
  return new Map<string, Known | true>([
    ...fields.split(' ').map((field) => [field, true] as const),
    ...Object.entries(inner),
  ]);
}

export function unknownFields(wire: JsonObject, fields: Known): JsonObject | undefined {
  let rest: Record<string, unknown> | undefined;
  for (const key in wire) {
    const inner = fields.get(key);
    if (inner === true) continue;
    let value = wire[key];
    if (inner) value = isObject(value) ? unknownFields(value, inner) : undefined;
    if (value === undefined) continue;
    rest ??= {};
    rest[key] = value;
  }
  return rest;
}

export function withExtra<const Value extends object>(value: Value, extra: JsonObject | undefined): Value & Extensible {
  return extra ? { ...value, extra } : value;
}

/** Puts unknown fields back, at whatever depth they were found. */
export function merge(wire: JsonObject, extra: JsonObject | undefined): JsonObject {
  if (!extra) return wire;
  const merged = { ...wire, ...extra };
  for (const key of Object.keys(extra)) {
    const [ours, theirs] = [wire[key], extra[key]];
    if (isObject(ours) && isObject(theirs)) merged[key] = merge(ours, theirs);
  }
  return merged;
}

export function objectAt(wire: JsonObject | undefined, key: string): JsonObject | undefined {
  const value = wire?.[key];
  return isObject(value) ? value : undefined;
}

/** Leaves out what is undefined. */
export function defined<const Value extends object>(value: Value): Value {
  const result: Partial<Value> = {};
  for (const key in value) if (value[key] !== undefined) result[key] = value[key];
  return result as Value;
}

/** An object of settings, or nothing if none of them is set. */
export function unlessEmpty<const Value extends object>(value: Value): Value | undefined {
  return Object.values(value).some((field) => field !== undefined) ? defined(value) : undefined;
}
