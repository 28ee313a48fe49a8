import { RESPONSE_ALREADY_SENT } from '@hono/node-server/utils/response';
import { Hono } from 'hono';
import { GatewayError, toGatewayError } from '../core/errors.ts';
import { checkHostAndOrigin, requireToken } from './access.ts';
import { sendError } from './respond.ts';
import { audioRoutes } from './routes/audio.ts';
import { batchRoutes } from './routes/batch.ts';
import { chatRoutes } from './routes/chat.ts';
import { clientRoutes } from './routes/clients.ts';
import { completionRoutes } from './routes/completions.ts';
import { embeddingRoutes } from './routes/embeddings.ts';
import { eventRoutes } from './routes/events.ts';
import { federationRoutes, peerRoutes } from './routes/federation.ts';
import { guardRoutes } from './routes/guards.ts';
import { historyRoutes } from './routes/history.ts';
import { lendingRoutes } from './routes/lending.ts';
import { mcpRoutes } from './routes/mcp.ts';
import { memoryRoutes } from './routes/memory.ts';
import { metricsRoutes } from './routes/metrics.ts';
import { modelRoutes } from './routes/models.ts';
import { overviewRoutes } from './routes/overview.ts';
import { presetRoutes } from './routes/preset.ts';
import { providerRoutes } from './routes/providers.ts';
import { publicRoutes } from './routes/public.ts';
import { raceRoutes } from './routes/races.ts';
import { replayRoutes } from './routes/replay.ts';
import { responseRoutes } from './routes/responses.ts';
import { routingRoutes } from './routes/routing.ts';
import { settingsRoutes } from './routes/settings.ts';
import { simpleRoutes } from './routes/simple.ts';
import { userRoutes } from './routes/users.ts';
import { walletRoutes } from './routes/wallet.ts';
import { webApiRoutes } from './routes/web-api.ts';
import type { App, Owner, Services } from './services.ts';

const ROUTES = [
  chatRoutes,
  responseRoutes,
  completionRoutes,
  modelRoutes,
  replayRoutes,
  settingsRoutes,
  providerRoutes,
  clientRoutes,
  eventRoutes,
  simpleRoutes,
  webApiRoutes,
  raceRoutes,
  batchRoutes,
  overviewRoutes,
  presetRoutes,
  historyRoutes,
  guardRoutes,
  walletRoutes,
  routingRoutes,
  embeddingRoutes,
  audioRoutes,
  memoryRoutes,
  userRoutes,
  metricsRoutes,
  federationRoutes,
  lendingRoutes,
];

export function createApp(services: Services, owner: Owner): App {
  const app: App = new Hono();
  app.use(checkHostAndOrigin(services));
  publicRoutes(app, services, owner);
  mcpRoutes(app, services);
  peerRoutes(app, services);

  app.use(requireToken(services));
  for (const mount of ROUTES) mount(app, services);
  app.post('/api/dashboard/restart', (c) => {
    c.env.outgoing.on('close', owner.restart);
    return c.json({}, 202);
  });

  app.notFound((c) =>
    sendError(
      c,
      new GatewayError(
        'not_found',
        `There is no ${c.req.method} ${c.req.path}. OpenAI clients need a base URL that ends in /v1; Anthropic's, one that does not.`,
      ),
    ),
  );
  app.onError((thrown, c) => {
    const error = toGatewayError(thrown);
    if (error.kind === 'internal')
      services.log('error', services.guards.inspect(thrown.stack ?? error.message).redacted);
    if (!c.env.outgoing.headersSent) return sendError(c, error);
    c.env.outgoing.destroy();
    return RESPONSE_ALREADY_SENT;
  });
  return app;
}
