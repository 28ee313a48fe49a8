import { sql } from 'kysely';
import { newerFormat } from '../files.ts';
import { type Database, lock } from './database.ts';
import { FORMAT_1 } from './format-1.ts';
import { SCHEMA } from './tables.ts';

/** A format's number is its place in this list. Add to the end, and never edit one that has been released. */
const MIGRATIONS = [FORMAT_1];

/** One transaction under one lock, so a gateway that starts beside another finds the work done or does all of it. */
export function migrate(database: Database): Promise<void> {
  return database.transact(async (db) => {
    await lock(db, 'migrations');
    // Even "create schema if not exists" needs a right that a role confined to its schema lacks.
    const { rows } = await sql`select 1 from pg_namespace where nspname = ${SCHEMA}`.execute(db);
    if (!rows.length) await db.schema.createSchema(SCHEMA).execute();
    await sql`set local search_path = ${sql.id(SCHEMA)}`.execute(db);
    await sql`create table if not exists format (version integer primary key)`.execute(db);
    const applied = (await db.selectFrom('format').select('version').execute()).length;
    if (applied > MIGRATIONS.length) throw newerFormat(database.place, applied, MIGRATIONS.length);
    for (const [at, statements] of MIGRATIONS.slice(applied).entries()) {
      await sql.raw(statements).execute(db);
      await db
        .insertInto('format')
        .values({ version: applied + at + 1 })
        .execute();
    }
  });
}
