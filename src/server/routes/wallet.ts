import type { App, Services } from '../services.ts';

export function walletRoutes(app: App, { routing: { wallet } }: Services): void {
  app.get('/api/dashboard/wallet', async (c) => {
    const refresh = ['1', 'true'].includes(c.req.query('refresh') ?? '');
    return c.json(await wallet.view({ refresh }));
  });

  app.post('/api/dashboard/wallet/pools/:name/resume', async (c) => {
    await wallet.resume(c.req.param('name'));
    return c.json(await wallet.view());
  });
}
