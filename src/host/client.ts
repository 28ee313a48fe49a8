import { createHmac, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import http, { type IncomingMessage } from 'node:http';
import { Readable } from 'node:stream';
import { EventSourceParserStream } from 'eventsource-parser/stream';
import { GatewayError } from '../core/errors.ts';
import type { ErrorBody, GatewayEvent } from '../server/api.ts';
import type { GatewayClient } from './contract.ts';
import type { Address } from './lock.ts';

const VERIFY_MS = 10_000;

/** An agent of our own keeps the editor's proxy out of loopback calls. */
const direct = new http.Agent();

export function proofOf(secret: string, challenge: string): string {
  return createHmac('sha256', secret).update(challenge).digest('base64url');
}

/** A client for the holder's address, once whatever listens there has proved to be the holder. */
export async function verifiedClient({ url, token, secret }: Address, gone?: AbortSignal): Promise<GatewayClient> {
  const challenge = randomUUID();
  const health = await createClient(url, '')
    .json<{ proof?: string }>('GET', `/health?challenge=${challenge}`, undefined, AbortSignal.timeout(VERIFY_MS))
    .catch(() => undefined);
  if (health?.proof !== proofOf(secret, challenge)) {
    throw new GatewayError(
      'conflict',
      `Another process holds the data folder, but ${url} does not answer as its gateway.`,
    );
  }
  return createClient(url, token, gone);
}

/** After `gone`, the port may be anybody's, so the client sends nothing more. */
export function createClient(url: string, token: string, gone?: AbortSignal): GatewayClient {
  const request: GatewayClient['request'] = async (method, path, body, signal) => {
    if (gone?.aborted) throw new GatewayError('unavailable', 'The gateway has stopped or moved. Try again.');
    const headers = {
      accept: 'application/json, text/event-stream',
      'content-type': 'application/json',
      ...(token && { authorization: `Bearer ${token}` }),
    };
    const outgoing = http.request(url, { method, path, headers, signal, agent: direct });
    outgoing.end(body === undefined ? undefined : JSON.stringify(body));
    const [incoming] = (await once(outgoing, 'response')) as [IncomingMessage];
    // From here on a failure reaches the reader through the body.
    outgoing.on('error', (error) => incoming.destroy(error));
    const empty = incoming.statusCode === 204 && incoming.resume();
    return new Response(empty ? null : (Readable.toWeb(incoming) as ReadableStream), {
      status: incoming.statusCode,
      headers: incoming.headers as Record<string, string>,
    });
  };

  return {
    url,
    token,
    request,
    async json<Result>(...parameters: Parameters<typeof request>) {
      const response = await request(...parameters);
      const body: unknown = response.status === 204 ? undefined : await response.json();
      if (response.ok) return body as Result;
      throw new GatewayError('upstream', (body as ErrorBody).error.message, { status: response.status });
    },
    async *events(signal) {
      try {
        const response = await request('GET', '/api/dashboard/events', undefined, signal);
        for await (const { data } of serverSentEvents(response)) yield JSON.parse(data) as GatewayEvent;
      } catch {
        // A broken stream means that the gateway has gone, which the member reports.
      }
    },
  };
}

export function serverSentEvents({ body }: Response): AsyncIterable<{ readonly data: string }> | [] {
  return body?.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream()) ?? [];
}
