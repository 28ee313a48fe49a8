import { seesWholeGateway } from '../../core/caller.ts';
import { GatewayError } from '../../core/errors.ts';
import type { App, Services } from '../services.ts';

export function metricsRoutes(app: App, { metrics, routing }: Services): void {
  app.get('/metrics', (c) => {
    if (!seesWholeGateway(c.get('caller')))
      throw new GatewayError('forbidden', "Metrics need an admin's token, or a client token of the owner's.");
    return c.body(metrics.render(routing.dispatcher.breakers()), 200, {
      'content-type': 'text/plain; version=0.0.4; charset=utf-8',
    });
  });
}
