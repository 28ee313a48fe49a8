import { hash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { detach } from './finding.ts';
import { createKnownSecrets, type KnownSecrets } from './known-secrets.ts';
import { PLACEHOLDER, parsePlaceholder, placeholderOf } from './placeholders.ts';

export interface Entry {
  readonly type: string;
  readonly value: string;
  readonly placeholder: string;
  /** For a secret, the hosts of the links that it came in. */
  hosts?: Set<string>;
}

/** One caller's map from values to placeholders. It lives in memory only, and never uses a number twice. */
export interface Vault {
  readonly secrets: KnownSecrets;
  /** Values that models get as they are. Replaced, never changed, so that its identity dates a result. */
  allowed: ReadonlySet<string>;
  entryFor(type: string, value: string): Entry;
  entryOf(placeholder: string): Entry | undefined;
  /** Sets aside text that looks like a placeholder, so that it never becomes one. False if it is too late for that. */
  reserve(lookalike: string): boolean;
  /** Notes the placeholders that go to the client in a model's reasoning, and so may come back. */
  lend(reasoning: string): void;
  /**
   * Sets aside each placeholder that a conversation's reasoning speaks of only in lines that this map never lent. It stems
   * from a map that is gone, so a value that has taken its number since gets a new one.
   */
  markLost(reasoning: string): void;
  /** Whether it stands, or once stood, for a value. */
  isOurs(placeholder: string): boolean;
  isEmpty(): boolean;
  /** Goes up whenever a text may have to be redacted anew. */
  version(): number;
}

const MAX_CHARACTERS = 8 << 20;
const ENTRY_OVERHEAD = 128;
const MAX_SET_ASIDE = 10_000;
const MAX_LENT = 50_000;

export function createVault(): Vault {
  const entries = new LRUCache<string, Entry>({
    maxSize: MAX_CHARACTERS,
    sizeCalculation: ({ value }) => Math.min(MAX_CHARACTERS, value.length + ENTRY_OVERHEAD),
  });
  const counters = new Map<string, number>();
  const setAside = new Map<string, 'reserved' | 'lost'>();
  const lent = new LRUCache<string, true>({ maxSize: MAX_LENT, sizeCalculation: () => 1 });
  const secrets = createKnownSecrets();
  let lost = 0;

  function isOurs(placeholder: string): boolean {
    const state = setAside.get(placeholder);
    if (state) return state === 'lost';
    const { type, number } = parsePlaceholder(placeholder);
    return number > 0 && number <= (counters.get(type) ?? 0) && placeholder === placeholderOf(type, number);
  }

  function isFree(placeholder: string): boolean {
    return !setAside.has(placeholder) && setAside.size < MAX_SET_ASIDE;
  }

  return {
    secrets,
    allowed: new Set(),
    isOurs,
    isEmpty: () => !counters.size && !lost,
    version: () => secrets.version() + lost,
    reserve(lookalike) {
      if (isFree(lookalike) && !isOurs(lookalike)) setAside.set(detach(lookalike), 'reserved');
      return setAside.get(lookalike) === 'reserved';
    },
    lend(reasoning) {
      for (const { placeholder, key } of mentionsIn(reasoning)) if (isOurs(placeholder)) lent.set(key, true);
    },
    markLost(reasoning) {
      const mentions = mentionsIn(reasoning);
      const known = new Set(mentions.filter(({ key }) => lent.get(key)).map(({ placeholder }) => placeholder));
      for (const { placeholder } of mentions) {
        if (known.has(placeholder) || !isFree(placeholder)) continue;
        setAside.set(detach(placeholder), 'lost');
        lost++;
      }
    },
    entryOf: (placeholder) => entries.find((entry) => entry.placeholder === placeholder),
    entryFor(type, value) {
      const known = entries.get(value);
      if (known && !setAside.has(known.placeholder)) return known;
      let number = (counters.get(type) ?? 0) + 1;
      while (setAside.has(placeholderOf(type, number))) number++;
      counters.set(type, number);
      const entry = { type, value: detach(value), placeholder: placeholderOf(type, number), hosts: known?.hosts };
      entries.set(entry.value, entry);
      return entry;
    },
  };
}

/** Any conversation may have an `<EMAIL_001>`, so a mention is known by its line, which survives clients' trimming and joining. */
function mentionsIn(reasoning: string): { readonly placeholder: string; readonly key: string }[] {
  return reasoning.split('\n').flatMap((line) => {
    const placeholders = new Set(line.match(PLACEHOLDER));
    if (!placeholders.size) return [];
    const digest = hash('sha256', line.trim());
    return [...placeholders].map((placeholder) => ({ placeholder, key: hash('sha256', digest + placeholder) }));
  });
}
