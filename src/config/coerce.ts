import { isObject } from '../core/json.ts';
import { childShape, type Shape } from './shape.ts';

const YES = /^(true|yes|on|1)$/i;
const NO = /^(false|no|off|0)$/i;
const NOTHING = /^(|~|null)$/i;

/**
 * Gives text the type that its setting has. YAML and variables both arrive as plain text, so `off` is a mode in one
 * place and a switch in another, and a key such as `0123` keeps its zero. What does not fit is left for the schema to name.
 */
export function coerce(value: unknown, shape: Shape | undefined): unknown {
  if (!shape) return value;
  if (typeof value === 'string' || value === null) return coerceText(value?.trim() ?? '', shape);
  if (Array.isArray(value)) return value.map((item, at) => coerce(item, childShape(shape, at)));
  if (!isObject(value)) return value;
  const names = Object.keys(shape.properties ?? {});
  const entries = Object.entries(value).map(([written, child]) => {
    const known = names.find((name) => sameWord(name, written));
    // Two spellings of one key are ambiguous, so the odd one stays unknown and is reported.
    const key = known && !(known in value) ? known : written;
    return [key, coerce(child, childShape(shape, key))] as const;
  });
  return Object.fromEntries(entries.filter(([, child]) => child !== undefined));
}

export function sameWord(a: unknown, b: string): boolean {
  return String(a).toLowerCase() === b.toLowerCase();
}

function coerceText(text: string, shape: Shape): unknown {
  // An entry with nothing in it must not vanish where the schema can say what it lacks.
  if (NOTHING.test(text)) return shape.required ? {} : undefined;
  if (shape.anyOf) {
    const readings = shape.anyOf.filter(({ type }) => type !== 'array').map((option) => coerceText(text, option));
    return readings.find((reading) => reading !== text) ?? text;
  }
  if (shape.enum)
    return shape.enum.find((option) => sameWord(option, text) || (option === 'off' && NO.test(text))) ?? text;
  switch (shape.type) {
    case 'boolean':
      return YES.test(text) || (NO.test(text) ? false : text);
    case 'integer':
    case 'number':
      return Number.isNaN(Number(text)) ? text : Number(text);
    case 'array':
      // With a comma it could be one item or several.
      return text.includes(',') ? text : [coerce(text, shape.items)];
    default:
      return text;
  }
}
