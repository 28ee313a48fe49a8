import { randomUUID } from 'node:crypto';
import * as z from 'zod';
import type { Caller } from '../core/caller.ts';
import { GatewayError } from '../core/errors.ts';
import type { State } from '../core/storage.ts';

const phrase = (max: number): z.ZodString =>
  z
    .string()
    .trim()
    .min(1)
    .max(max)
    .overwrite((text) => text.replace(/\s+/g, ' '));

export const statement = z.object({
  subject: phrase(100).describe('What the fact is about, such as "user" or a project.'),
  relation: phrase(100).describe('Such as "prefers" or "is written in". A new value replaces the old one.'),
  value: phrase(500),
});

export type Statement = z.output<typeof statement>;

export interface Fact extends Statement {
  readonly id: string;
  /** The call that it came from. */
  readonly callId?: string;
  readonly time: number;
}

export type Holder = Pick<Caller, 'user' | 'name'>;

export interface Facts {
  /** Newest first or, with a query, most relevant first. */
  list(holder: Holder, query?: string): Promise<readonly Fact[]>;
  add(holder: Holder, stated: Statement, source?: { readonly id: string; readonly time: number }): Promise<Fact>;
  forget(holder: Holder, id: string): Promise<void>;
  /** The names of a user's callers that have facts. */
  holders(user: string): Promise<string[]>;
}

const MAX_FACTS = 2000;

function topicOf({ subject, relation }: Omit<Statement, 'value'>): string {
  return `${subject}\n${relation}`.toLowerCase();
}

export function createFacts(
  state: State,
  isSensitive: (text: string, holder: Holder) => boolean,
  changed: () => void,
): Facts {
  const graphs = state.collection<readonly Fact[]>('facts');
  return {
    async list({ user, name }, query) {
      const facts = (await graphs.get(user, name)) ?? [];
      return query?.trim() ? relevant(facts, query) : facts;
    },
    async add(holder, { subject, relation, value }, source) {
      if (isSensitive(`${subject} ${relation} ${value}`, holder)) {
        throw new GatewayError('blocked', 'A fact cannot hold personal data, a secret or a placeholder.');
      }
      const time = source?.time ?? Date.now();
      const isSame = (fact: Statement): boolean => topicOf(fact) === topicOf({ subject, relation });
      const graph = await graphs.update(holder.user, holder.name, (facts = []) => {
        const older = facts.find(isSame);
        // Extractions can finish out of order.
        if (older && older.time > time) return facts;
        if (!older && facts.length >= MAX_FACTS)
          throw new GatewayError('conflict', `A caller has at most ${MAX_FACTS} facts. Forget some first.`);
        // An id outlives a new value but not forgetting, so that no conversation gets a forgotten value back.
        const fact = { id: older?.id ?? randomUUID(), subject, relation, value, callId: source?.id, time };
        return [fact, ...facts.filter((each) => each !== older)];
      });
      changed();
      return graph.find(isSame) as Fact;
    },
    async forget({ user, name }, id) {
      await graphs.update(user, name, (facts = []) => {
        const kept = facts.filter((fact) => fact.id !== id);
        if (kept.length === facts.length) throw new GatewayError('not_found', 'There is no such fact.');
        return kept.length ? kept : undefined;
      });
      changed();
    },
    holders: async (user) => (await graphs.list(user)).map(({ key }) => key),
  };
}

const FILLERS = new Set(
  'the and for are was has have with from this that what which how does der die das und ist mit von für ein eine is in of to on at a an it do i my me'.split(
    ' ',
  ),
);
const STEM_LENGTH = 6;

/** Crude stems, so that "deploys" finds "deployed". */
function stems(text: string): string[] {
  const words = text.toLowerCase().match(/\p{Script=Han}|[\p{L}\p{N}]+/gu) ?? [];
  return words.filter((word) => !FILLERS.has(word)).map((word) => word.slice(0, STEM_LENGTH).replace(/(?<=...)s$/, ''));
}

/** The facts that share words with the text, best first, then those that are one step on in the graph. */
export function relevant(facts: readonly Fact[], text: string): Fact[] {
  const wanted = new Set(stems(text));
  const hits = facts
    .map((fact) => ({
      fact,
      shared: stems(`${fact.subject} ${fact.relation} ${fact.value}`).filter((stem) => wanted.has(stem)).length,
    }))
    .filter(({ shared }) => shared)
    .sort((a, b) => b.shared - a.shared)
    .map(({ fact }) => fact);
  const reached = new Set(hits.map(({ value }) => value.toLowerCase()));
  return [...new Set([...hits, ...facts.filter(({ subject }) => reached.has(subject.toLowerCase()))])];
}
