import { type Expression, type Insertable, type SqlBool, sql } from 'kysely';
import type { CallRecord } from '../../core/call.ts';
import { digest, digestOf } from '../../core/memo.ts';
import { type CallSelector, callRow, matching } from '../call-table.ts';
import { keysOf, newestMessages, type Piece, pack, summaryOf } from '../packing.ts';
import { measure } from '../totals.ts';
import { type Database, lock } from './database.ts';
import type { Tables } from './tables.ts';

const SEGMENT_MS = 3_600_000;

/** Shared by inserts, and held alone by a deletion, which would otherwise take a piece that a new call counts on. */
const PIECES_LOCK = 'pieces';

type NewRow = Insertable<Tables['calls']>;

/** One parameter, however many keys. */
function keyAmong(keys: readonly string[]): Expression<SqlBool> {
  return sql`key = any(${keys})`;
}

function rowOf(record: CallRecord, pieces: Map<string, { piece: Piece; row: NewRow }>): NewRow {
  const segment = Math.floor(record.time / SEGMENT_MS);
  const scope = `${segment}.${digest(record.user)}`;
  const used = new Map<string, Piece>();
  const call = pack(record, (piece) => {
    const key = `${scope}.${digestOf(piece)}`;
    used.set(key, piece);
    return key;
  });
  const searched = callRow(
    record,
    newestMessages(record.request.messages, (same) => same),
  );
  const summary = JSON.stringify(summaryOf(record));
  const packed = JSON.stringify(call);
  const bytes = summary.length + packed.length + searched.text.length + searched.reasoning.length;
  const row = { ...searched, ...measure(record), segment, bytes, summary, packed, pieces: keysOf(call) };
  for (const [key, piece] of used) if (!pieces.has(key)) pieces.set(key, { piece, row });
  return row;
}

/** Sends only the pieces that the database lacks, and passes over calls that it has. Resolves to how many were new. */
export async function insertCalls(database: Database, records: readonly CallRecord[]): Promise<number> {
  const pieces = new Map<string, { piece: Piece; row: NewRow }>();
  const rows = records.map((record) => rowOf(record, pieces));
  return database.transact(async (db) => {
    await lock(db, PIECES_LOCK, 'shared');
    const known = await db
      .selectFrom('pieces')
      .select('key')
      .where(keyAmong([...pieces.keys()]))
      .execute();
    for (const { key } of known) pieces.delete(key);
    const fresh = [...pieces].map(([key, { piece, row }]) => {
      const json = JSON.stringify(piece);
      row.bytes += json.length;
      return { key, segment: row.segment, json };
    });
    // In order of key, so that two gateways with the same pieces cannot deadlock.
    const source = sql`(select * from json_to_recordset(${JSON.stringify(fresh)})
      as fresh(key text, segment integer, json text) order by key)`;
    await db
      .insertInto('pieces')
      .columns(['key', 'segment', 'json'])
      .expression(source)
      .onConflict((conflict) => conflict.doNothing())
      .execute();
    const inserted = await db
      .insertInto('calls')
      .values(rows)
      .onConflict((conflict) => conflict.doNothing())
      .executeTakeFirstOrThrow();
    return Number(inserted.numInsertedOrUpdatedRows);
  });
}

/** Deletes within one segment, which keeps the lock brief, and takes along the pieces that no call uses any more. */
export function deleteCalls(database: Database, segment: number, which: CallSelector): Promise<number> {
  return database.transact(async (db) => {
    await lock(db, PIECES_LOCK);
    const { numDeletedRows } = await db
      .deleteFrom('calls')
      .where('segment', '=', segment)
      .where(matching(which))
      .executeTakeFirstOrThrow();
    const used = db.selectFrom('calls').select(sql<string>`unnest(pieces)`.as('key')).where('segment', '=', segment);
    const unused = db.selectFrom('pieces').select('key').where('segment', '=', segment).except(used);
    await db.deleteFrom('pieces').where('key', 'in', unused).execute();
    return Number(numDeletedRows);
  });
}
