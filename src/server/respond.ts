import type { OutgoingHttpHeaders, ServerResponse } from 'node:http';
import { RESPONSE_ALREADY_SENT } from '@hono/node-server/utils/response';
import { GatewayError, toGatewayError } from '../core/errors.ts';
import type { JsonObject } from '../core/json.ts';
import { anthropic } from '../dialects/anthropic/index.ts';
import { openaiChat } from '../dialects/openai-chat/index.ts';
import type { Ctx } from './services.ts';

export const EVENT_STREAM = {
  'content-type': 'text/event-stream',
  'cache-control': 'no-cache',
  'x-accel-buffering': 'no',
};

/** A client that reads nothing for this long is gone. */
const STALLED_READER_MS = 300_000;

/** Writes straight to Node's response, which is several times cheaper than a web Response. */
export function sendJson(
  { env: { outgoing } }: Ctx,
  body: unknown,
  status = 200,
  headers?: OutgoingHttpHeaders,
): Response {
  const text = JSON.stringify(body);
  outgoing.writeHead(status, {
    'content-type': 'application/json',
    'content-length': Buffer.byteLength(text),
    ...headers,
  });
  outgoing.end(text);
  return RESPONSE_ALREADY_SENT;
}

export function speaksAnthropic({ req, env }: Ctx): boolean {
  return req.path.startsWith('/v1/messages') || 'anthropic-version' in env.incoming.headers;
}

function errorBody(c: Ctx, error: GatewayError): JsonObject {
  return (speaksAnthropic(c) ? anthropic : openaiChat).encodeError(error);
}

export function sendError(c: Ctx, error: GatewayError, headers?: OutgoingHttpHeaders): Response {
  const { retryAfterMs } = error.facts;
  return sendJson(c, errorBody(c, error), error.status, {
    ...headers,
    ...(retryAfterMs !== undefined && { 'retry-after': String(Math.max(1, Math.ceil(retryAfterMs / 1000))) }),
  });
}

/** Aborts when the client hangs up before the response is complete. */
export function hangUpSignal({ env: { outgoing } }: Ctx): AbortSignal {
  const controller = new AbortController();
  onHangUp(outgoing, () => controller.abort());
  return controller.signal;
}

export function onHangUp(outgoing: ServerResponse, listener: () => void): void {
  if (outgoing.destroyed) listener();
  else outgoing.on('close', () => outgoing.writableFinished || listener());
}

/** Writes, and waits while the client is behind, so that a slow reader slows the upstream and nothing piles up. */
export function write(outgoing: ServerResponse, text: string): Promise<void> | undefined {
  if (outgoing.destroyed) throw new GatewayError('cancelled', 'The client hung up.');
  if (outgoing.write(text)) return undefined;
  return new Promise((resolve) => {
    const stalled = setTimeout(() => outgoing.destroy(), STALLED_READER_MS);
    function resume(): void {
      clearTimeout(stalled);
      outgoing.off('drain', resume).off('close', resume);
      resolve();
    }
    outgoing.on('drain', resume).on('close', resume);
  });
}

/** Streams JSON Lines. A failure before the first line keeps its status; a later one is the last line. */
export async function sendLines(
  c: Ctx,
  produce: (send: (line: unknown) => Promise<void>) => Promise<void>,
): Promise<Response> {
  const { outgoing } = c.env;
  try {
    await produce(async (line) => {
      if (!outgoing.headersSent) outgoing.writeHead(200, { ...EVENT_STREAM, 'content-type': 'application/x-ndjson' });
      await write(outgoing, `${JSON.stringify(line)}\n`);
    });
    outgoing.end();
  } catch (error) {
    if (!outgoing.headersSent) throw error;
    outgoing.end(`${JSON.stringify(errorBody(c, toGatewayError(error)))}\n`);
  }
  return RESPONSE_ALREADY_SENT;
}
