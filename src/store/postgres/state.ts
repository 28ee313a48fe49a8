import type { Collection, State } from '../../core/storage.ts';
import { fromColumn, toColumn } from '../call-table.ts';
import { type Database, lock } from './database.ts';
import type { Queries, Tables } from './tables.ts';

type Address = Omit<Tables['state'], 'json'>;

export function addressOf(collection: string, user: string, key: string): Address {
  return { collection: toColumn(collection), user: toColumn(user), key: toColumn(key) };
}

async function read<Value>(db: Queries, address: Address): Promise<Value | undefined> {
  const row = await db
    .selectFrom('state')
    .select('json')
    .where((where) => where.and(address))
    .executeTakeFirst();
  return row && JSON.parse(row.json);
}

async function write(db: Queries, address: Address, value: unknown): Promise<void> {
  if (value === undefined) {
    await db
      .deleteFrom('state')
      .where((where) => where.and(address))
      .execute();
    return;
  }
  const json = JSON.stringify(value);
  await db
    .insertInto('state')
    .values({ ...address, json })
    .onConflict((conflict) => conflict.columns(['collection', 'user', 'key']).doUpdateSet({ json }))
    .execute();
}

function collectionOf<Value>(database: Database, name: string): Collection<Value> {
  return {
    get: (user, key) => database.run((db) => read(db, addressOf(name, user, key))),
    async list(user) {
      const rows = await database.run((db) => {
        const all = db.selectFrom('state').selectAll().where('collection', '=', toColumn(name)).orderBy('key');
        return (user === undefined ? all : all.where('user', '=', toColumn(user))).execute();
      });
      return rows.map((row) => ({ user: fromColumn(row.user), key: fromColumn(row.key), value: JSON.parse(row.json) }));
    },
    async update(user, key, change) {
      const address = addressOf(name, user, key);
      const outcome = await database.transact(async (db) => {
        // A row lock would not cover a row that does not exist yet.
        await lock(db, JSON.stringify(address));
        const current = await read<Value>(db, address);
        // The caller's own refusal must not be taken for a failure of the database.
        const [next] = await Promise.allSettled([Promise.resolve(current).then(change)]);
        if (next.status === 'fulfilled') await write(db, address, next.value);
        return next;
      });
      if (outcome.status === 'rejected') throw outcome.reason;
      return outcome.value;
    },
  };
}

export function createPostgresState(database: Database): State {
  return { collection: (name) => collectionOf(database, name) };
}
