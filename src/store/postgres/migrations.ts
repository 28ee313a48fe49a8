import { sql } from 'kysely';
import { newerFormat } from '../files.ts';
import { type Database, lock } from './database.ts';
import { SCHEMA } from './tables.ts';

/** A format's number is its place in this list. Add to the end, and never edit one that has been released. */
const MIGRATIONS = [
  `create table calls (
     seq bigint generated always as identity,
     id text primary key, time float8 not null, segment integer not null,
     "user" text not null, model text not null, caller text not null, status text not null, task text not null,
     flagged smallint not null, rating smallint, bytes float8 not null,
     calls float8, errors float8, "cacheHits" float8, redacted float8, "inputTokens" float8, "outputTokens" float8,
     cost float8, unpriced float8, "durationMs" float8, "savedCache" float8, "savedCompression" float8,
     "savedSubscription" float8, "savedLocal" float8, "savedTokens" float8,
     pieces text[] not null, text text not null, reasoning text not null, summary text not null, packed text not null
   );
   create index on calls (time, seq);
   create index on calls ("user", time, seq);
   create index on calls (segment);
   create table pieces (key text primary key, segment integer not null, json text not null);
   create index on pieces (segment);
   create table state (collection text, "user" text, key text, json text not null, primary key (collection, "user", key));
   create table cache (
     "user" text, key text, json text not null, bytes integer not null,
     "storedAt" float8 not null, "expiresAt" float8 not null, primary key ("user", key)
   )`,
];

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
