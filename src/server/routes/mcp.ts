import { identify, missingToken } from '../access.ts';
import type { McpTransports } from '../mcp/transports.ts';
import type { App, Ctx, Services } from '../services.ts';

export function mcpRoutes(app: App, services: Services): void {
  let transports: Promise<McpTransports> | undefined;

  /** The SDK is large, and many users never call it. */
  function load(): Promise<McpTransports> {
    transports ??= import('../mcp/transports.ts').then(({ createMcpTransports }) => createMcpTransports(services));
    return transports;
  }

  async function serve(c: Ctx, way: Exclude<keyof McpTransports, 'anonymous'>): Promise<Response> {
    const caller = await identify(c.env.incoming.headers, services.tokens);
    if (caller) return (await load())[way](c, caller);
    if (way === 'streamable' && (await services.users.list()).length) return (await load()).anonymous(c);
    throw missingToken();
  }

  app.post('/mcp', (c) => serve(c, 'streamable'));
  // The gateway sends nothing unasked and stores no session, so there is no stream to open and none to end.
  app.on(['GET', 'DELETE'], '/mcp', (c) => c.body(null, 405, { allow: 'POST' }));
  app.get('/mcp/sse', (c) => serve(c, 'openSse'));
  app.post('/mcp/sse', (c) => serve(c, 'postSse'));
}
