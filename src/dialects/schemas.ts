import { isObject, type JsonObject } from '../core/json.ts';
import { objectAt } from './extras.ts';

/** Keywords whose value maps the user's own names to schemas. */
const NAMED_SCHEMAS = new Set(['properties', '$defs', 'definitions']);
/** Keywords whose value is a schema or a list of them. */
const INNER_SCHEMAS = new Set(['items', 'prefixItems', 'anyOf', 'oneOf', 'allOf', 'additionalProperties']);

const GEMINI_REJECTS = new Set(
  `$schema $id $comment additionalProperties patternProperties propertyNames unevaluatedProperties dependentRequired
  dependentSchemas exclusiveMinimum exclusiveMaximum multipleOf uniqueItems contains examples deprecated readOnly
  writeOnly contentEncoding contentMediaType if then else not`.split(/\s+/),
);

function mapValues(object: JsonObject, change: (value: unknown, key: string) => unknown): JsonObject {
  return Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value, key)]));
}

/** Visits by position, so that a property which happens to be named like a keyword is left alone. */
function mapSchema(schema: JsonObject, change: (schema: JsonObject) => JsonObject): JsonObject {
  const inner = (value: unknown): unknown => {
    if (Array.isArray(value)) return value.map(inner);
    return isObject(value) ? mapSchema(value, change) : value;
  };
  return mapValues(change(schema), (value, key) => {
    if (NAMED_SCHEMAS.has(key) && isObject(value)) return mapValues(value, inner);
    return INNER_SCHEMAS.has(key) ? inner(value) : value;
  });
}

export function geminiSchema(schema: JsonObject, dropped: Set<string>): JsonObject {
  return mapSchema(schema, (node) =>
    Object.fromEntries(
      Object.entries(node).flatMap(([key, value]) => {
        if (key === 'const') return [['enum', [value]]];
        if (!GEMINI_REJECTS.has(key)) return [[key, value]];
        if (!key.startsWith('$')) dropped.add(`schema.${key}`);
        return [];
      }),
    ),
  );
}

/** OpenAI's strict mode, unlike Anthropic's, refuses a schema with an optional property. */
export function fitsStrictMode(schema: JsonObject): boolean {
  let fits = true;
  mapSchema(schema, (node) => {
    const listed = new Set(Array.isArray(node.required) ? node.required : []);
    const names = Object.keys(objectAt(node, 'properties') ?? {});
    if (node.type === 'object') fits &&= node.additionalProperties === false && names.every((name) => listed.has(name));
    return node;
  });
  return fits;
}
