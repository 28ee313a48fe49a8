import { sql } from 'kysely';
import { digest } from '../../core/memo.ts';
import type { CacheStore } from '../../core/storage.ts';
import { toColumn } from '../call-table.ts';
import type { Database } from './database.ts';
import type { Queries } from './tables.ts';

const MAX_BYTES = 256 * 2 ** 20;

/** Drops what has expired, and the oldest entries past the cap. */
export async function trimCache(db: Queries, maxBytes = MAX_BYTES): Promise<void> {
  await db.deleteFrom('cache').where('expiresAt', '<=', Date.now()).execute();
  const running = db
    .selectFrom('cache')
    .select(['storedAt', sql<number>`sum(bytes) over (order by "storedAt" desc)`.as('total')]);
  const cutoff = db
    .selectFrom(running.as('running'))
    .select(({ fn }) => fn.max('running.storedAt').as('cutoff'))
    .where('total', '>', maxBytes);
  await db.deleteFrom('cache').where('storedAt', '<=', cutoff).execute();
}

export function createPostgresCache(database: Database): CacheStore {
  const addressOf = (user: string, key: string): { user: string; key: string } => ({
    user: toColumn(user),
    key: digest(toColumn(key)),
  });
  return {
    async get(user, key) {
      const row = await database.run((db) =>
        db
          .selectFrom('cache')
          .select('json')
          .where((where) => where.and(addressOf(user, key)))
          .where('expiresAt', '>', Date.now())
          .executeTakeFirst(),
      );
      return row && JSON.parse(row.json);
    },
    async set(user, key, value, lifetimeMs) {
      const json = JSON.stringify(value);
      const entry = { json, bytes: Buffer.byteLength(json), storedAt: Date.now(), expiresAt: Date.now() + lifetimeMs };
      await database.run((db) =>
        db
          .insertInto('cache')
          .values({ ...addressOf(user, key), ...entry })
          .onConflict((conflict) => conflict.columns(['user', 'key']).doUpdateSet(entry))
          .execute(),
      );
    },
    async clear(user) {
      await database.run((db) => {
        const all = db.deleteFrom('cache');
        return (user === undefined ? all : all.where('user', '=', toColumn(user))).execute();
      });
    },
  };
}
