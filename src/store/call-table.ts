/** The searchable table of calls. SQLite and PostgreSQL run the same SQL on it. */
import { type Expression, expressionBuilder, type SelectQueryBuilder, type SqlBool, sql } from 'kysely';
import type { CallRecord } from '../core/call.ts';
import type { Message, Part } from '../core/request.ts';
import type { CallFilter, CallQuery } from '../core/storage.ts';
import { parseCursor } from './paging.ts';

export interface CallRow {
  id: string;
  time: number;
  user: string;
  model: string;
  caller: string;
  status: string;
  task: string;
  flagged: number;
  rating: 1 | -1 | null;
  text: string;
  reasoning: string;
}

export interface CallTables {
  /** `seq` is the order of arrival. */
  calls: CallRow & { seq: number };
}

export interface CallSelector extends CallFilter {
  readonly id?: string;
}

/** Neither engine can hold NUL or half a surrogate pair as text. Names survive as the inside of a JSON string. */
export function toColumn(name: string): string {
  return JSON.stringify(name).slice(1, -1);
}

export function fromColumn(column: string): string {
  return JSON.parse(`"${column}"`);
}

/** Case is folded here because SQLite knows only ASCII's, and PostgreSQL's depends on the server's locale. */
function searchable(text: string): string {
  return text
    .toLowerCase()
    .normalize()
    .replaceAll('ς', 'σ')
    .replace(/[\0\p{Surrogate}]/gu, '\ufffd');
}

function wordsOf(part: Part): string {
  if (part.type === 'text') return part.text;
  if (part.type === 'tool_call') return `${part.name} ${part.arguments}`;
  return part.type === 'tool_result' ? part.content.map(wordsOf).join('\n') : '';
}

export function callRow(call: Omit<CallRecord, 'request'>, newest: readonly Message[]): CallRow {
  const said = [...newest.flatMap((message) => message.parts), ...call.answer].map(wordsOf);
  return {
    id: toColumn(call.id),
    time: call.time,
    user: toColumn(call.user),
    model: toColumn(call.model),
    caller: toColumn(call.caller),
    status: call.status,
    task: call.task,
    flagged: Number(call.flagged),
    rating: call.rating ?? null,
    text: searchable([call.model, call.caller, call.label, call.error, ...said].join('\n')),
    reasoning: searchable(call.answer.flatMap((part) => (part.type === 'reasoning' ? [part.text] : [])).join('\n')),
  };
}

function contains(column: 'text' | 'reasoning', wanted: string): Expression<SqlBool> {
  const pattern = `%${searchable(wanted).replace(/[!%_]/g, '!$&')}%`;
  return sql`${sql.ref(column)} like ${pattern} escape '!'`;
}

export function matching(selector: CallSelector): Expression<SqlBool> {
  const { flagged, since, until, q, reasoning } = selector;
  const where = expressionBuilder<CallTables, 'calls'>();
  const conditions: Expression<SqlBool>[] = [];
  for (const column of ['id', 'user', 'model', 'caller', 'status', 'task'] as const) {
    const value = selector[column];
    if (value !== undefined) conditions.push(where(column, '=', toColumn(value)));
  }
  if (flagged !== undefined) conditions.push(where('flagged', '=', Number(flagged)));
  if (since !== undefined) conditions.push(where('time', '>=', since));
  if (until !== undefined) conditions.push(where('time', '<', until));
  if (q) conditions.push(contains('text', q));
  if (reasoning) conditions.push(contains('reasoning', reasoning));
  return where.and(conditions);
}

type Calls<Tables> = SelectQueryBuilder<Tables, 'calls' & keyof Tables, object>;

/** Narrows to one row more than the page, which shows whether another page follows. */
export function onePage<Tables extends { calls: CallRow }>(calls: Calls<Tables>, query: CallQuery): Calls<Tables> {
  const after = parseCursor(query.cursor);
  return (after ? calls.where(sql<SqlBool>`("time", "seq") < (${after.time}, ${after.seq})`) : calls)
    .where(matching(query))
    .orderBy(sql.ref('time'), 'desc')
    .orderBy(sql.ref('seq'), 'desc')
    .limit(query.limit + 1);
}
