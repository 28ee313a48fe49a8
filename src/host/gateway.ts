import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import { type AddressInfo, Server as NetServer, type Socket } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { GatewayError, hasCode, messageOf } from '../core/errors.ts';
import { createApp } from '../server/app.ts';
import type { Services } from '../server/services.ts';
import { proofOf } from './client.ts';
import type { GatewayOptions } from './contract.ts';
import { ownerToken } from './data-dir.ts';
import type { Address } from './lock.ts';
import { openServices } from './services.ts';

export interface Gateway extends Address {
  readonly services: Services;
  /** Gives the calls under way this long to finish; the rest end with an error that clients retry. */
  close(graceMs?: number): Promise<void>;
}

const LOOPBACK = ['127.0.0.1', 'localhost', '::1'];
/** Longer than clients keep an idle connection, so that the gateway never closes one as a request is on its way. */
const KEEP_ALIVE_MS = 120_000;

/** Builds the whole gateway and listens. The caller holds the data folder: see `joinGateway`. */
export async function startGateway(options: GatewayOptions, restart: () => void): Promise<Gateway> {
  const token = await ownerToken(options);
  const secret = randomUUID();
  const services = await openServices(options, token);
  const app = createApp(services, { prove: (challenge) => proofOf(secret, challenge), restart });
  // By default the adapter replaces the global Request and Response, for every other extension too.
  const server = createServer(
    { keepAliveTimeout: KEEP_ALIVE_MS },
    getRequestListener(app.fetch, { overrideGlobalObjects: false }),
  );

  const sockets = new Set<Socket>();
  server.on('connection', (socket) => sockets.add(socket.on('close', () => sockets.delete(socket))));

  async function close(graceMs = 0): Promise<void> {
    const drained = once(server, 'close', { signal: AbortSignal.timeout(graceMs) }).catch(() => {});
    // Only stops listening. HTTP's own `close` would also cut an answer that is complete but not yet read.
    NetServer.prototype.close.call(server);
    await services.close(graceMs);
    for (const socket of sockets) socket.destroySoon();
    await drained;
    server.close().closeAllConnections();
  }

  try {
    const { port, allowedHosts } = services.config.current().server;
    const host = options.host ?? '127.0.0.1';
    if (!LOOPBACK.includes(host) && !allowedHosts.length) {
      throw new GatewayError(
        'invalid_request',
        `To listen on ${host}, list the names that clients will use in server.allowedHosts or LLM_GATEWAY_ALLOWED_HOSTS.`,
      );
    }
    return { url: await listen(server, host, options.port ?? port), token, secret, services, close };
  } catch (error) {
    await close();
    throw error;
  }
}

/** Resolves to the URL at which this machine reaches the server. */
async function listen(server: Server, host: string, port: number): Promise<string> {
  try {
    await once(server.listen({ port, host, backlog: 2048 }), 'listening');
  } catch (error) {
    const cause = hasCode(error, 'EADDRINUSE')
      ? 'another program is using it. Close that program, or set server.port'
      : messageOf(error);
    throw new GatewayError('conflict', `Cannot listen on port ${port}: ${cause}.`);
  }
  const bound = server.address() as AddressInfo;
  const address = ['0.0.0.0', '::'].includes(bound.address) ? '127.0.0.1' : bound.address;
  return `http://${address.includes(':') ? `[${address}]` : address}:${bound.port}`;
}
