import { hash } from 'node:crypto';
import type { EventFilter } from '../core/events.ts';
import { memoize } from '../core/memo.ts';
import type { Tool } from '../core/request.ts';

const MAX_LENGTH = 64;
const SAFE = /^[\w-]{1,64}$/;
const MARK_LENGTH = 10;

/**
 * A tool name or call id that every vendor takes. It depends on nothing but the original, so a history is spelled the
 * same on every turn, and its hash keeps apart two that differ only in what was cut.
 */
export function safeName(name: string): string {
  if (SAFE.test(name)) return name;
  const stem = name.slice(0, MAX_LENGTH - MARK_LENGTH - 1).replace(/[^\w-]/g, '_');
  return `${stem}_${hash('sha256', name).slice(0, MARK_LENGTH)}`;
}

/** OpenAI's chat API takes ids of up to 40 characters. */
export function shortId(id: string): string {
  return id.length <= 40 ? id : `call_${hash('sha256', id).slice(0, 24)}`;
}

/** The only ids that Mistral takes. */
export function nineAlphanumerics(id: string): string {
  if (/^[a-z\d]{9}$/i.test(id)) return id;
  return hash('sha256', id, 'base64').replace(/\W/g, '').slice(0, 9);
}

/** Gives the model's calls the names that the client declared, where `safeName` changed any. */
export const nameRestorer: (tools: readonly Tool[]) => EventFilter | null = memoize((tools) => {
  const originals = new Map(tools.filter(({ name }) => !SAFE.test(name)).map(({ name }) => [safeName(name), name]));
  return originals.size ? renameCalls(originals) : null;
});

export function renameCalls(originals: ReadonlyMap<string, string>): EventFilter {
  return (batch) =>
    batch.map((event) =>
      event.type === 'open' && event.part.type === 'tool_call'
        ? { type: 'open', part: { ...event.part, name: originals.get(event.part.name) ?? event.part.name } }
        : event,
    );
}
