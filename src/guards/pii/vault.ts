import { LRUCache } from 'lru-cache';
import { detach } from './finding.ts';
import { createKnownSecrets, type KnownSecrets } from './known-secrets.ts';
import { parsePlaceholder, placeholderOf } from './placeholders.ts';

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
  /** Sets aside a placeholder that a model's earlier reasoning speaks of, if it stems from a map that is gone. */
  markLost(placeholder: string): void;
  /** Whether it stands, or once stood, for a value. */
  isOurs(placeholder: string): boolean;
  isEmpty(): boolean;
}

const MAX_CHARACTERS = 8 << 20;
const ENTRY_OVERHEAD = 128;
const MAX_SET_ASIDE = 10_000;

export function createVault(): Vault {
  const entries = new LRUCache<string, Entry>({
    maxSize: MAX_CHARACTERS,
    sizeCalculation: ({ value }) => Math.min(MAX_CHARACTERS, value.length + ENTRY_OVERHEAD),
  });
  const counters = new Map<string, number>();
  const setAside = new Map<string, 'reserved' | 'lost'>();
  let hasLost = false;

  function isOurs(placeholder: string): boolean {
    const state = setAside.get(placeholder);
    if (state) return state === 'lost';
    const { type, number } = parsePlaceholder(placeholder);
    return number > 0 && number <= (counters.get(type) ?? 0) && placeholder === placeholderOf(type, number);
  }

  function claim(placeholder: string, state: 'reserved' | 'lost'): boolean {
    if (!setAside.has(placeholder) && setAside.size < MAX_SET_ASIDE && !isOurs(placeholder)) {
      setAside.set(detach(placeholder), state);
    }
    return setAside.get(placeholder) === state;
  }

  return {
    secrets: createKnownSecrets(),
    allowed: new Set(),
    isOurs,
    isEmpty: () => !counters.size && !hasLost,
    reserve: (lookalike) => claim(lookalike, 'reserved'),
    markLost(placeholder) {
      if (claim(placeholder, 'lost')) hasLost = true;
    },
    entryOf: (placeholder) => entries.find((entry) => entry.placeholder === placeholder),
    entryFor(type, value) {
      const known = entries.get(value);
      if (known) return known;
      let number = (counters.get(type) ?? 0) + 1;
      while (setAside.has(placeholderOf(type, number))) number++;
      counters.set(type, number);
      const entry = { type, value: detach(value), placeholder: placeholderOf(type, number) };
      entries.set(entry.value, entry);
      return entry;
    },
  };
}
