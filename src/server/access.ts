import type { IncomingHttpHeaders } from 'node:http';
import type { MiddlewareHandler } from 'hono';
import type { Settings } from '../config/schema.ts';
import type { Caller } from '../core/caller.ts';
import { GatewayError } from '../core/errors.ts';
import type { Ctx, Services } from './services.ts';
import type { Tokens } from './tokens.ts';

const LOOPBACK_NAMES = ['127.0.0.1', 'localhost', '[::1]'];

/** The parts of the dashboard's API that show a member only what is theirs. The rest is for admins. */
const FOR_MEMBERS = /^\/api\/dashboard\/(calls|export|overview|models|events|races|clients|history)(\/|$)/;

/** Refuses what a web page could send to a local port: a rebound host name, or a call from a foreign origin. */
export function checkHostAndOrigin({ config }: Services): MiddlewareHandler {
  return async ({ env: { incoming, outgoing }, body }: Ctx, next) => {
    const { host = '', origin } = incoming.headers;
    const { server } = config.current();
    const name = host.replace(/:\d+$/, '').toLowerCase();
    if (!LOOPBACK_NAMES.includes(name) && !server.allowedHosts.some((allowed) => allowed.toLowerCase() === name)) {
      throw new GatewayError('forbidden', 'This host name is not in server.allowedHosts.');
    }
    if (origin === undefined || origin === `http://${host}` || origin === `https://${host}`) return next();
    if (!allowsOrigin(server, origin))
      throw new GatewayError('forbidden', 'This origin is not in server.allowedOrigins.');

    outgoing
      .setHeader('access-control-allow-origin', origin)
      .setHeader('access-control-expose-headers', '*')
      .setHeader('vary', 'origin');
    if (incoming.method !== 'OPTIONS') return next();
    return body(null, 204, {
      'access-control-allow-methods': 'GET, POST, PUT, PATCH, DELETE',
      'access-control-allow-headers': incoming.headers['access-control-request-headers'] ?? '',
      'access-control-max-age': '600',
    });
  };
}

function allowsOrigin({ allowedOrigins }: Settings['server'], origin: string): boolean {
  return origin !== 'null' && allowedOrigins.some((allowed) => new URL(allowed).origin === origin);
}

/** Some clients send both headers, with a leftover in one of them. */
export function offeredTokens(headers: IncomingHttpHeaders): string[] {
  return [headers.authorization?.replace(/^bearer +/i, ''), headers['x-api-key']].filter(Boolean).map(String);
}

/** Who sent a request. Undefined if it has no token; a wrong one is an error. */
export async function identify(headers: IncomingHttpHeaders, tokens: Tokens): Promise<Caller | undefined> {
  const offered = offeredTokens(headers);
  for (const token of offered) {
    const caller = await tokens.identify(token);
    if (caller) return caller;
  }
  if (offered.length)
    throw new GatewayError(
      'unauthenticated',
      'This token is wrong, expired or revoked. `llm-gateway token` prints yours.',
    );
  return undefined;
}

export function missingToken(): GatewayError {
  return new GatewayError(
    'unauthenticated',
    'Send a token as "Authorization: Bearer" or "x-api-key". `llm-gateway token` prints yours.',
  );
}

/** Guards every route that is mounted after it. */
export function requireToken({ tokens }: Services): MiddlewareHandler {
  return async (c: Ctx, next) => {
    const caller = await identify(c.env.incoming.headers, tokens);
    if (!caller) throw missingToken();
    const { path } = c.req;
    if (caller.role !== 'admin' && path.startsWith('/api/dashboard')) {
      if (caller.role === 'client')
        throw new GatewayError('forbidden', "A client's token cannot read the history or change settings.");
      if (!FOR_MEMBERS.test(path)) throw new GatewayError('forbidden', 'Only an admin may do this.');
    }
    c.set('caller', caller);
    return next();
  };
}
