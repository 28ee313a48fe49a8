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

/** Whole days come from their totals, and only the ends of the span from the calls. */
async function countCalls(db: Queries, filter: CallFilter): Promise<number> {
  const since = Math.ceil((filter.since ?? -Infinity) / DAY_MS) * DAY_MS;
  const until = dayOf(filter.until ?? Infinity) * DAY_MS;
  const days = db
    .selectFrom('totals')
    .select(db.fn.sum('calls').as('calls'))
    .where(matching({ ...filter, since, until }));
  const ends = db
    .selectFrom('calls')
    .select(db.fn.countAll().as('calls'))
    .where(matching(filter))
    .where((where) => where('time', '<', since).or('time', '>=', until));
  const { total } = await db
    .selectNoFrom(sql<number>`coalesce(${days}, 0) + ${ends}`.as('total'))
    .executeTakeFirstOrThrow();
  return total;
}

export async function listCalls(db: Queries, query: CallQuery): Promise<CallPage> {
  const rows = await onePage(db.selectFrom('calls'), query).select(['time', 'seq', 'rating', 'summary']).execute();
  const hits = rows.map(({ time, seq, rating, summary }) => ({
    time,
    seq,
    call: withRating(JSON.parse(summary), rating),
  }));
  if (query.cursor === undefined && hits.length <= query.limit) return pageOf(hits, query.limit, hits.length, false);
  if (!searchesText(query)) return pageOf(hits, query.limit, await countCalls(db, query), false);
  const cap = Math.max(MAX_MATCHES_COUNTED, hits.length);
  const matches = db.selectFrom('calls').select('seq').where(matching(query)).limit(cap);
  const { total } = await db
    .selectFrom(matches.as('matches'))
    .select(db.fn.countAll<number>().as('total'))
    .executeTakeFirstOrThrow();
  return pageOf(hits, query.limit, total, total === cap);
}

export async function totalCalls(db: Queries, { user, since = 0 }: CallFilter): Promise<CallTotals[]> {
  const rows = await db
    .selectFrom('totals')
    .select(['time', 'user', 'model', 'caller'])
    .select(MEASURES.map((name) => db.fn.sum<number>(name).as(name)))
    .where(matching({ user, since: dayOf(since) * DAY_MS }))
    .groupBy(['time', 'user', 'model', 'caller'])
    .execute();
  return totalsOf(
    rows.map(({ time, user, model, caller, ...sums }) => ({
      day: dayOf(time),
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
