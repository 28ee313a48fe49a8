import { RESPONSE_ALREADY_SENT } from '@hono/node-server/utils/response';
import { offerSchema, reportSchema } from '../../bridges/editor/protocol.ts';
import { readInput } from '../body.ts';
import { EVENT_STREAM, onHangUp } from '../respond.ts';
import type { App, Services } from '../services.ts';

export function lendingRoutes(app: App, { lending }: Services): void {
  // A loan lasts as long as its response, so it also ends when the window crashes.
  app.post('/api/dashboard/loans', async (c) => {
    const offer = await readInput(c, offerSchema);
    const { outgoing } = c.env;
    const loan = lending.open(offer, (order) => outgoing.write(`data: ${JSON.stringify(order)}\n\n`));
    outgoing.writeHead(200, { ...EVENT_STREAM, location: `${c.req.path}/${loan}` }).flushHeaders();
    onHangUp(outgoing, () => lending.end(loan));
    return RESPONSE_ALREADY_SENT;
  });

  app.put('/api/dashboard/loans/:loan', async (c) => {
    lending.update(c.req.param('loan'), await readInput(c, offerSchema));
    return c.body(null, 204);
  });

  app.post('/api/dashboard/loans/:loan/calls/:call', async (c) => {
    lending.report(c.req.param('loan'), c.req.param('call'), await readInput(c, reportSchema));
    return c.body(null, 204);
  });
}
