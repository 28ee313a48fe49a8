import * as z from 'zod';
import { GatewayError } from '../../core/errors.ts';
import { type Holder, statement } from '../../memory/facts.ts';
import { readInput } from '../body.ts';
import type { App, Ctx, Services } from '../services.ts';

const factInput = z.strictObject({ ...statement.shape, caller: z.string().min(1).max(64).optional() });

/** A person may open the memory of any of their own clients; a client, only its own. */
function holderOf(c: Ctx, typed = c.req.query('caller')): Holder {
  const name = typed?.toLowerCase();
  const caller = c.get('caller');
  if (name && name !== caller.name && caller.role === 'client')
    throw new GatewayError('forbidden', "A client cannot open another caller's memory.");
  return { user: caller.user, name: name || caller.name };
}

export function memoryRoutes(app: App, { memory: { facts } }: Services): void {
  app.get('/v1/memory', async (c) => {
    const { user, name, role } = c.get('caller');
    const callers = role === 'client' ? [name] : [...new Set([name, ...(await facts.holders(user))])];
    return c.json({ facts: await facts.list(holderOf(c), c.req.query('q')), callers });
  });

  app.post('/v1/memory', async (c) => {
    const { caller, ...stated } = await readInput(c, factInput);
    return c.json(await facts.add(holderOf(c, caller), stated));
  });

  app.delete('/v1/memory/:id', async (c) => {
    await facts.forget(holderOf(c), c.req.param('id'));
    return c.json({ forgotten: c.req.param('id') });
  });
}
