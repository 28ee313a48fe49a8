import * as z from 'zod';
import type { Caller } from '../../core/caller.ts';
import { validate } from '../../core/errors.ts';
import { readInput } from '../body.ts';
import type { App, Ctx, Services } from '../services.ts';
import { accountName } from '../tokens.ts';

const GUARDS = '/api/dashboard/guards';

const inspectInput = z.object({ input: z.string() });
const allowInput = z.strictObject({ callId: z.string(), placeholder: z.string() });
const pausedCaller = z.object({ user: accountName, name: accountName });

function callerInPath(c: Ctx): Pick<Caller, 'user' | 'name'> {
  return validate(pausedCaller, { user: c.req.query('user') ?? c.get('caller').user, name: c.req.param('caller') });
}

export function guardRoutes(app: App, { guards, events }: Services): void {
  const { exceptions } = guards;

  function changed(c: Ctx): Response {
    events.changed('settings');
    return c.json(exceptions.view());
  }

  app.post('/v1/inspect', async (c) => c.json(guards.inspect((await readInput(c, inspectInput)).input)));
  app.get(GUARDS, (c) => c.json(exceptions.view()));

  app.post(`${GUARDS}/allowances`, async (c) => {
    const { callId, placeholder } = await readInput(c, allowInput);
    exceptions.allow(callId, placeholder);
    return changed(c);
  });

  app.delete(`${GUARDS}/allowances/:id`, (c) => {
    exceptions.disallow(c.req.param('id'));
    return changed(c);
  });

  app.put(`${GUARDS}/pauses/:caller`, (c) => {
    exceptions.pause(callerInPath(c));
    return changed(c);
  });

  app.delete(`${GUARDS}/pauses/:caller`, (c) => {
    exceptions.resume(callerInPath(c));
    return changed(c);
  });
}
