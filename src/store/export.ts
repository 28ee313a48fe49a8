import { stringify } from 'csv-stringify/sync';
import type { CallSummary } from '../core/call.ts';
import type { CallFilter, CallLog } from '../core/storage.ts';

const PAGE = 500;
/** Few, since a whole call can be large. */
const READ_AT_ONCE = 8;

const COLUMNS = [
  'id',
  'time',
  'user',
  'caller',
  'label',
  'entry',
  'requestedModel',
  'model',
  'task',
  'status',
  'errorKind',
  'finishReason',
  'cache',
  'inputTokens',
  'outputTokens',
  'cost',
  'firstTokenMs',
  'durationMs',
  'redacted',
  'flagged',
  'rating',
  'preview',
] satisfies (keyof CallSummary)[];

/** Where a spreadsheet may begin a cell with a formula. One that splits at semicolons or tabs ignores our quotes. */
const FORMULA_START = /(^|[;\t\r\n])(?=[ \0\u00a0"]*[=+\-@＝＋－＠])/g;

async function* pages(log: CallLog, filter: CallFilter, signal?: AbortSignal): AsyncGenerator<readonly CallSummary[]> {
  let cursor: string | undefined;
  do {
    const page = await log.list({ ...filter, limit: PAGE, cursor }, signal);
    yield page.calls;
    cursor = page.next;
  } while (cursor);
}

/** Whole calls, newest first. */
export async function* exportJsonLines(log: CallLog, filter: CallFilter, signal?: AbortSignal): AsyncGenerator<string> {
  for await (const calls of pages(log, filter, signal)) {
    for (let at = 0; at < calls.length; at += READ_AT_ONCE) {
      const records = await Promise.all(calls.slice(at, at + READ_AT_ONCE).map(({ id }) => log.get(id, filter.user)));
      for (const record of records) if (record) yield `${JSON.stringify(record)}\n`;
    }
  }
}

/** A row for each call, newest first, with an apostrophe before anything that a spreadsheet would run. */
export async function* exportCsv(log: CallLog, filter: CallFilter, signal?: AbortSignal): AsyncGenerator<string> {
  let first = true;
  for await (const calls of pages(log, filter, signal)) {
    const rows = calls.map((call) => ({ ...call, time: new Date(call.time).toISOString() }));
    yield stringify(rows, {
      columns: COLUMNS,
      header: first,
      // Without it, Excel reads the file in the system's old code page.
      bom: first,
      record_delimiter: 'windows',
      quoted_string: true,
      cast: { boolean: (value) => String(value), string: (text) => text.replace(FORMULA_START, "$1'") },
    });
    first = false;
  }
}
