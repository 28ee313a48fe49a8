import type { Answer } from '../../core/answer.ts';
import { callerKey } from '../../core/caller.ts';
import { GatewayError } from '../../core/errors.ts';
import type { Reply } from '../../dialects/dialect.ts';
import { openaiResponses } from '../../dialects/openai-responses/index.ts';
import { createStoredResponses } from '../../dialects/openai-responses/stored.ts';
import { readConversation } from '../body.ts';
import { callFrom, serveCall } from '../serve-call.ts';
import type { App, Services } from '../services.ts';

export function responseRoutes(app: App, { pipeline }: Services): void {
  const stored = createStoredResponses();

  // Codex tries a WebSocket first, and falls back to HTTP on this status.
  app.get('/v1/responses', () => {
    throw new GatewayError('unsupported', 'Use POST: there is no WebSocket here.', { status: 426 });
  });

  app.post('/v1/responses', async (c) => {
    const scope = callerKey(c.get('caller'));
    // Interned here already, so that the stored turns of a conversation share their messages.
    const request = pipeline.intern(stored.decodeRequest(await readConversation(c), scope));
    const keep = (answer: Answer, reply: Reply): void => stored.keep(answer, reply, scope);
    const run = pipeline.run(callFrom(c, openaiResponses.name, request));
    return serveCall(c, run, openaiResponses, request, request.extra?.store === false ? undefined : keep);
  });
}
