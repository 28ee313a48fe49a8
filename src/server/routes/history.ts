import { RESPONSE_ALREADY_SENT } from '@hono/node-server/utils/response';
import * as z from 'zod';
import { TASK_TYPES } from '../../core/call.ts';
import { scopeOf } from '../../core/caller.ts';
import { GatewayError, validate } from '../../core/errors.ts';
import type { CallFilter } from '../../core/storage.ts';
import { keepBytes } from '../../store/settings.ts';
import type { HistoryView } from '../api.ts';
import { readInput } from '../body.ts';
import { hangUpSignal, sendJson, write } from '../respond.ts';
import type { App, Ctx, Services } from '../services.ts';

const EXPORT_TYPES = { jsonl: 'application/x-ndjson', csv: 'text/csv; charset=utf-8' };

const text = z.string().max(1000);
const moment = z.union(
  [
    z
      .string()
      .regex(/^\d{1,15}$/)
      .transform(Number),
    z.union([z.iso.date(), z.iso.datetime({ offset: true })]).transform(Date.parse),
  ],
  'Expected milliseconds since 1970, a date such as 2027-01-31, or an ISO time with its zone',
);

const filterQuery = z
  .strictObject({
    user: text,
    q: text,
    reasoning: text,
    model: text,
    caller: text,
    status: z.enum(['ok', 'error', 'blocked', 'cancelled']),
    task: z.enum(TASK_TYPES),
    flagged: z.stringbool(),
    since: moment,
    until: moment,
  })
  .partial();

const pageQuery = filterQuery.extend({
  limit: z.coerce.number().int().min(1).max(1000).default(50),
  cursor: text.optional(),
});
const exportQuery = filterQuery.extend({ format: z.enum(['jsonl', 'csv']).default('jsonl') });
const ratingInput = z.strictObject({ rating: z.literal([1, -1, null]) });

/** An empty parameter is one left out, as a form sends it. A member's query covers their own calls, whatever it says. */
function readQuery<Query extends CallFilter>(c: Ctx, schema: z.ZodType<Query>): Query {
  const query = validate(schema, Object.fromEntries(Object.entries(c.req.query()).filter(([, value]) => value)));
  return { ...query, user: userOf(c) ?? query.user };
}

function userOf(c: Ctx): string | undefined {
  return scopeOf(c.get('caller'));
}

function noSuchCall(): GatewayError {
  return new GatewayError('not_found', 'There is no call with this id. It may have been deleted.');
}

/** A failure part-way cuts the connection, so that half a file cannot pass for a whole one. */
async function sendExport(
  c: Ctx,
  format: keyof typeof EXPORT_TYPES,
  chunks: AsyncGenerator<string>,
): Promise<Response> {
  const { outgoing } = c.env;
  const first = await chunks.next();
  outgoing.writeHead(200, {
    'content-type': EXPORT_TYPES[format],
    'content-disposition': `attachment; filename="calls.${format}"`,
  });
  if (!first.done) await write(outgoing, first.value);
  for await (const chunk of chunks) await write(outgoing, chunk);
  outgoing.end();
  return RESPONSE_ALREADY_SENT;
}

export function historyRoutes(app: App, { storage: { calls, cache }, config, events }: Services): void {
  /** The cache goes too, since it may hold the same answers. */
  async function erase(user: string | undefined, id?: string): Promise<number> {
    const deleted = await calls.delete({ id, user });
    await cache.clear(user);
    events.changed('history');
    return deleted;
  }

  app.get('/api/dashboard/calls', async (c) => c.json(await calls.list(readQuery(c, pageQuery), hangUpSignal(c))));

  app.get('/api/dashboard/calls/:id', async (c) => {
    const call = await calls.get(c.req.param('id'), userOf(c));
    if (!call) throw noSuchCall();
    return sendJson(c, call);
  });

  app.put('/api/dashboard/calls/:id/rating', async (c) => {
    const { rating } = await readInput(c, ratingInput);
    if (!(await calls.rate(c.req.param('id'), rating ?? undefined, userOf(c)))) throw noSuchCall();
    events.changed('history');
    return c.json({ rating });
  });

  app.delete('/api/dashboard/calls/:id', async (c) => {
    const call = await calls.get(c.req.param('id'), userOf(c));
    if (!call) throw noSuchCall();
    return c.json({ deleted: await erase(call.user, call.id) });
  });

  // It refuses a filter: to ignore one would delete far more than was meant.
  app.delete('/api/dashboard/calls', async (c) => {
    const { user } = validate(z.strictObject({ user: text.min(1).optional() }), c.req.query());
    if (user !== undefined && user !== (userOf(c) ?? user))
      throw new GatewayError('forbidden', 'Only an admin may do this.');
    return c.json({ deleted: await erase(userOf(c) ?? user) });
  });

  app.get('/api/dashboard/export', async (c) => {
    const { format, ...filter } = readQuery(c, exportQuery);
    const { exportCsv, exportJsonLines } = await import('../../store/export.ts');
    return sendExport(c, format, (format === 'csv' ? exportCsv : exportJsonLines)(calls, filter, hangUpSignal(c)));
  });

  app.get('/api/dashboard/history', async (c) => {
    const { storage } = config.current();
    const size = await calls.size();
    const user = userOf(c);
    const own = user === undefined ? undefined : await calls.totals({ user });
    // A member learns how full the shared store is, and nothing of when or how often others called.
    const shown = own ? { bytes: size.bytes, calls: own.reduce((sum, day) => sum + day.calls, 0) } : size;
    return c.json({ ...shown, keepDays: storage.keepDays, keepBytes: keepBytes(storage) } satisfies HistoryView);
  });
}
