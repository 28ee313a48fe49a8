import { sql } from 'kysely';
import type { CallRecord } from '../../core/call.ts';
import type { CallFilter, CallPage, CallQuery, CallTotals } from '../../core/storage.ts';
import { type CallSelector, fromColumn, matching, onePage } from '../call-table.ts';
import { unpack, withRating } from '../packing.ts';
import { pageOf, searchesText } from '../paging.ts';
import type { SegmentSize } from '../retention.ts';
import { DAY_MS, dayOf, MEASURES, type Sums, totalsOf } from '../totals.ts';
import type { Queries } from './tables.ts';

/** Counting a text's matches means reading every call, so the count stops here. */
const MAX_MATCHES_COUNTED = 1000;

export async function getCall(db: Queries, selector: CallSelector): Promise<CallRecord | undefined> {
  // One statement, so that a deletion cannot come between the call and its pieces.
  const row = await db
    .selectFrom('calls')
    .select(['packed', 'rating'])
    .select(({ selectFrom }) =>
      selectFrom('pieces')
        .select(sql<Record<string, string> | null>`json_object_agg(key, json)`.as('all'))
        .where(sql<boolean>`key = any(calls.pieces)`)
        .as('pieces'),
    )
    .where(matching(selector))
    .executeTakeFirst();
  if (!row) return undefined;
  const pieceOf = (key: string): unknown => JSON.parse(row.pieces?.[key] ?? 'null');
  return withRating(unpack(JSON.parse(row.packed), pieceOf), row.rating);
}

export async function listCalls(db: Queries, query: CallQuery): Promise<CallPage> {
  const rows = await onePage(db.selectFrom('calls'), query).select(['time', 'seq', 'rating', 'summary']).execute();
  const hits = rows.map(({ time, seq, rating, summary }) => ({
    time,
    seq,
    call: withRating(JSON.parse(summary), rating),
  }));
  if (query.cursor === undefined && hits.length <= query.limit) return pageOf(hits, query.limit, hits.length, false);
  const cap = searchesText(query) ? Math.max(MAX_MATCHES_COUNTED, hits.length) : null;
  const matches = db.selectFrom('calls').select('seq').where(matching(query)).limit(cap);
  const { total } = await db
    .selectFrom(matches.as('matches'))
    .select(db.fn.countAll<number>().as('total'))
    .executeTakeFirstOrThrow();
  return pageOf(hits, query.limit, total, total === cap);
}

export async function totalCalls(db: Queries, { user, since = 0 }: CallFilter): Promise<CallTotals[]> {
  const rows = await db
    .selectFrom('calls')
    .select(['user', 'model', 'caller', sql<number>`floor(time / ${sql.lit(DAY_MS)})`.as('day')])
    .select(MEASURES.map((name) => db.fn.sum<number>(name).as(name)))
    .where(matching({ user, since: dayOf(since) * DAY_MS }))
    .groupBy(['day', 'user', 'model', 'caller'])
    .execute();
  return totalsOf(
    rows.map(({ day, user, model, caller, ...sums }) => ({
      day,
      user: fromColumn(user),
      model: fromColumn(model),
      caller: fromColumn(caller),
      sums: sums satisfies Sums,
    })),
  );
}

export function sizeSegments(db: Queries, selector: CallSelector = {}): Promise<SegmentSize[]> {
  const { countAll, sum, min, max } = db.fn;
  return db
    .selectFrom('calls')
    .select(['segment', countAll<number>().as('calls'), sum<number>('bytes').as('bytes')])
    .select([min<number>('time').as('oldest'), max<number>('time').as('newest')])
    .where(matching(selector))
    .groupBy('segment')
    .execute();
}
