// OpenAI's custom tools take raw text. To the neutral model, and so to every other vendor, they are one-string functions.
import { isObject, type JsonObject, tryParseJson } from '../core/json.ts';
import type { Tool } from '../core/request.ts';
import { defined, objectAt } from './extras.ts';
import { optional, required } from './fields.ts';

export function decodeFreeform(wire: JsonObject): Tool {
  const format = optional(wire, 'format', 'object');
  const { syntax, definition } = objectAt(format, 'grammar') ?? format ?? {};
  const grammar = typeof definition === 'string' ? ` It must match this ${String(syntax)} grammar:\n${definition}` : '';
  const input = { type: 'string', description: `The tool's whole input, as raw text.${grammar}` };
  return defined({
    name: required(wire, 'name', 'name'),
    description: optional(wire, 'description', 'string'),
    parameters: { type: 'object', properties: { input }, required: ['input'], additionalProperties: false },
  });
}

export function isFreeform(tools: readonly Tool[], name: string): boolean {
  return tools.some((tool) => tool.extra?.type === 'custom' && tool.name === name);
}

export function freeformArguments(input: string): string {
  return JSON.stringify({ input });
}

/** A model may name its one string otherwise, or write the text bare. */
export function freeformInput(text: string): string {
  const parsed = tryParseJson(text);
  if (!isObject(parsed)) return text;
  const values = 'input' in parsed ? [parsed.input] : Object.values(parsed);
  return values.length === 1 && typeof values[0] === 'string' ? values[0] : text;
}
