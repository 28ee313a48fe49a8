import * as z from 'zod';
import { scopeOf } from '../../core/caller.ts';
import { validate } from '../../core/errors.ts';
import { overviewOf } from '../overview.ts';
import type { App, Services } from '../services.ts';

const overviewQuery = z.object({ days: z.coerce.number().int().min(1).max(366).default(30) });

export function overviewRoutes(app: App, { storage }: Services): void {
  app.get('/api/dashboard/overview', async (c) => {
    const { days } = validate(overviewQuery, c.req.query());
    return c.json(overviewOf(await storage.calls.totals({ user: scopeOf(c.get('caller')) }), days, Date.now()));
  });
}
