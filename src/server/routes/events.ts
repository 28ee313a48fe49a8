import { RESPONSE_ALREADY_SENT } from '@hono/node-server/utils/response';
import { scopeOf } from '../../core/caller.ts';
import { identify } from '../access.ts';
import { EVENT_STREAM, onHangUp } from '../respond.ts';
import type { App, Services } from '../services.ts';

const HEARTBEAT_MS = 15_000;
const MAX_UNREAD_BYTES = 1 << 20;

export function eventRoutes(app: App, { events, tokens }: Services): void {
  app.get('/api/dashboard/events', (c) => {
    const { incoming, outgoing } = c.env;
    outgoing.writeHead(200, EVENT_STREAM);
    const send = (text: string): unknown =>
      outgoing.writableLength > MAX_UNREAD_BYTES ? outgoing.destroy() : outgoing.write(text);
    const unsubscribe = events.subscribe(
      (event) => send(`data: ${JSON.stringify(event)}\n\n`),
      scopeOf(c.get('caller')),
    );
    // The stream must not outlive its token.
    const heartbeat = setInterval(
      () =>
        identify(incoming.headers, tokens).then(
          () => send(':\n\n'),
          () => outgoing.destroy(),
        ),
      HEARTBEAT_MS,
    );
    onHangUp(outgoing, () => {
      clearInterval(heartbeat);
      unsubscribe();
    });
    return RESPONSE_ALREADY_SENT;
  });
}
