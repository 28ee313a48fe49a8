import * as z from 'zod';
import { offeredTokens } from '../access.ts';
import { readInput } from '../body.ts';
import type { App, Services } from '../services.ts';
import { newUser, password } from '../users.ts';

const passwordInput = z.strictObject({ password });

export function userRoutes(app: App, { users, tokens }: Services): void {
  app.get('/api/user/info', (c) => {
    const { user, role } = c.get('caller');
    return c.json({ username: user, role });
  });

  app.delete('/api/user/session', async (c) => {
    await Promise.all(offeredTokens(c.env.incoming.headers).map(tokens.endSession));
    return c.body(null, 204);
  });

  app.get('/api/dashboard/users', async (c) => c.json({ users: await users.list() }));

  app.post('/api/dashboard/users', async (c) => {
    await users.add(await readInput(c, newUser));
    return c.body(null, 204);
  });

  app.put('/api/dashboard/users/:name/password', async (c) => {
    await users.setPassword(c.req.param('name').toLowerCase(), (await readInput(c, passwordInput)).password);
    return c.body(null, 204);
  });

  app.delete('/api/dashboard/users/:name', async (c) => {
    await users.remove(c.req.param('name').toLowerCase());
    return c.body(null, 204);
  });
}
