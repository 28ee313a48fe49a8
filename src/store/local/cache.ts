import { LRUCache } from 'lru-cache';
import type { CacheStore } from '../../core/storage.ts';

const MAX_CHARACTERS = 16 * 2 ** 20;

export function createMemoryCache(): CacheStore {
  const entries = new LRUCache<string, { readonly user: string; readonly value: string }>({
    maxSize: MAX_CHARACTERS,
    sizeCalculation: ({ value }, key) => value.length + key.length,
  });
  return {
    get: async (user, key) => entries.get(JSON.stringify([user, key]))?.value,
    async set(user, key, value, lifetimeMs) {
      // To the library, a lifetime of 0 means for ever.
      if (lifetimeMs > 0) entries.set(JSON.stringify([user, key]), { user, value }, { ttl: lifetimeMs });
      else entries.delete(JSON.stringify([user, key]));
    },
    async clear(user) {
      for (const [key, entry] of [...entries]) if ((user ?? entry.user) === entry.user) entries.delete(key);
    },
  };
}
