import * as z from 'zod';
import { isObject } from '../core/json.ts';
import { settingsSchema } from './schema.ts';

/** The part of JSON Schema that the settings use, with our own annotations. */
export interface Shape {
  readonly type?: string;
  readonly description?: string;
  readonly default?: unknown;
  readonly enum?: readonly unknown[];
  readonly anyOf?: readonly Shape[];
  readonly items?: Shape;
  readonly properties?: Readonly<Record<string, Shape>>;
  readonly additionalProperties?: Shape | false;
  readonly required?: readonly string[];
  readonly format?: string;
  readonly folders?: boolean;
  readonly env?: string;
  readonly secret?: boolean;
}

export type Path = readonly (string | number)[];

/** Reading, variables, export and the reference are all driven by this one description. */
export const SETTINGS_SHAPE = z.toJSONSchema(settingsSchema, { io: 'input', target: 'draft-7' }) as Shape;

export function childShape(shape: Shape | undefined, key: string | number): Shape | undefined {
  if (shape?.anyOf) return shape.anyOf.map((option) => childShape(option, key)).find(Boolean);
  if (typeof key === 'number') return shape?.items;
  if (shape?.properties && Object.hasOwn(shape.properties, key)) return shape.properties[key];
  return shape?.additionalProperties || undefined;
}

export function shapeAt(path: Path): Shape | undefined {
  return path.reduce(childShape, SETTINGS_SHAPE);
}

/** Every setting. A name that the user chooses, such as a provider's, stands as `NAME`. */
export function* leaves(
  shape: Shape = SETTINGS_SHAPE,
  path: readonly string[] = [],
): Generator<[readonly string[], Shape]> {
  if (shape.properties) {
    for (const [key, child] of Object.entries(shape.properties)) yield* leaves(child, [...path, key]);
  } else if (typeof shape.additionalProperties === 'object' && shape.additionalProperties.properties) {
    yield* leaves(shape.additionalProperties, [...path, 'NAME']);
  } else if (shape.items?.properties) {
    yield* leaves(shape.items, [...path.slice(0, -1), `${path.at(-1)}[]`]);
  } else {
    yield [path, shape];
  }
}

/** Leaves out secret settings, and the credentials and query of any URL. */
export function withoutSecrets(value: unknown, shape: Shape | undefined = SETTINGS_SHAPE): unknown {
  if (Array.isArray(value)) return value.map((item, at) => withoutSecrets(item, childShape(shape, at) ?? {}));
  if (typeof value === 'string') return shape?.format === 'uri' ? value.replace(/(?<=\/\/)[^/]*@|\?.*/g, '') : value;
  if (!isObject(value)) return value;
  const open = Object.entries(value).filter(([key]) => !childShape(shape, key)?.secret);
  return Object.fromEntries(open.map(([key, child]) => [key, withoutSecrets(child, childShape(shape, key) ?? {})]));
}

/** A database's host and name, without its login or options. Undefined for any other text. */
export function databaseOf(url = ''): string | undefined {
  return /^postgres(?:ql)?:\/\/(?:[^?]*@)?([^?]*)/.exec(url.trim())?.[1];
}
