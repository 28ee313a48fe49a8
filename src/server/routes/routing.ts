import type { App, Services } from '../services.ts';

export function routingRoutes(app: App, { routing }: Services): void {
  app.get('/api/dashboard/routing', async (c) => c.json(await routing.view()));

  app.post('/api/dashboard/routing/learn', async (c) => {
    await routing.learn();
    return c.json(await routing.view());
  });
}
