import * as z from 'zod';
import { GatewayError } from '../../core/errors.ts';
import type { ClientView } from '../api.ts';
import { readInput } from '../body.ts';
import type { App, Services } from '../services.ts';
import { accountName, type Grant } from '../tokens.ts';

const clientInput = z.strictObject({ name: accountName });

function isClient(user: string, name?: string): (grant: Grant) => boolean {
  return (grant) => grant.role === 'client' && grant.user === user && grant.name === (name ?? grant.name);
}

export function clientRoutes(app: App, { tokens, events }: Services): void {
  app.get('/api/dashboard/clients', async (c) => {
    const grants = (await tokens.list()).filter(isClient(c.get('caller').user));
    return c.json({ clients: grants.map(({ name, createdAt }): ClientView => ({ name, createdAt })) });
  });

  app.post('/api/dashboard/clients', async (c) => {
    const { name } = await readInput(c, clientInput);
    const { user } = c.get('caller');
    // It would share its user's cache, memory and replays.
    if (name === user)
      throw new GatewayError('invalid_request', 'name: a client cannot have the name of its user.', { param: 'name' });
    await tokens.revoke(isClient(user, name));
    const token = await tokens.issue({ user, name, role: 'client' });
    events.changed('clients');
    return c.json({ name, token });
  });

  app.delete('/api/dashboard/clients/:name', async (c) => {
    const revoked = await tokens.revoke(isClient(c.get('caller').user, c.req.param('name')));
    events.changed('clients');
    return c.json({ revoked });
  });
}
