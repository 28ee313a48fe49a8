import { INGEST_PATH, MAX_REPORT_BYTES, SIGNATURE_HEADER } from '../../routing/federation/report.ts';
import { readBody } from '../body.ts';
import type { App, Services } from '../services.ts';

/** Needs no token: a peer proves itself by the report's signature, and can do nothing else with it. */
export function peerRoutes(app: App, { routing: { federation } }: Services): void {
  app.post(INGEST_PATH, async (c) => {
    const body = String(await readBody(c, MAX_REPORT_BYTES));
    return c.json({ counted: await federation.ingest(body, c.req.header(SIGNATURE_HEADER) ?? '') });
  });
}

export function federationRoutes(app: App, { routing: { federation } }: Services): void {
  app.get('/api/dashboard/federation', async (c) => c.json(await federation.view()));

  app.post('/api/dashboard/federation/send', async (c) => {
    await federation.send();
    return c.json(await federation.view());
  });
}
