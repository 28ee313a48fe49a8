import type { IncomingMessage } from 'node:http';
import { answerEvents } from '../core/answer.ts';
import { callerKey } from '../core/caller.ts';
import type { EventStream } from '../core/events.ts';
import type { CallContext } from '../core/provider.ts';
import type { ChatRequest } from '../core/request.ts';
import type { Quirks, UpstreamDialect } from '../dialects/dialect.ts';
import { type Endpoint, MAX_ANSWER_BYTES, parseAnswer } from './endpoint.ts';
import { readBody } from './transport.ts';

const DRAIN_MS = 5000;

/** Some servers answer whole when asked to stream, and some the other way round. */
function isStream(response: IncomingMessage, asked: boolean): boolean {
  const type = response.headers['content-type'] ?? '';
  return /event-stream|ndjson/.test(type) || (asked && !/json|html/.test(type));
}

/** Reads past the last event to the end of the body, so that the socket can serve the next call. */
function release(response: IncomingMessage): void {
  if (!response.complete) {
    const deadline = setTimeout(() => response.destroy(), DRAIN_MS).unref();
    response.once('close', () => clearTimeout(deadline));
  }
  response.resume();
}

/** One call to an upstream in its dialect. Nothing is read ahead of the consumer, and leaving early hangs up. */
export async function* converse(
  endpoint: Endpoint,
  dialect: UpstreamDialect,
  quirks: Quirks,
  request: ChatRequest,
  { signal, caller, model, dropped }: CallContext,
): EventStream {
  const exchange = dialect.exchange(request, {
    quirks,
    model,
    scope: `${callerKey(caller)}\n${endpoint.name}`,
    dropped,
  });
  const { body, headers } = exchange;
  const response = await endpoint.open({ path: dialect.path, body, headers, signal, decodeError: dialect.decodeError });
  let finished = false;
  try {
    if (!isStream(response, request.stream === true)) {
      const whole = await readBody(response, MAX_ANSWER_BYTES);
      finished = true;
      yield answerEvents(exchange.decodeAnswer(parseAnswer(endpoint.name, whole)));
      return;
    }
    const decoder = exchange.streamDecoder();
    for await (const chunk of response.iterator({ destroyOnReturn: false })) {
      const batch = decoder.push(chunk);
      finished = batch.at(-1)?.type === 'finish';
      yield batch;
      if (finished) return;
    }
    yield decoder.end();
  } catch (error) {
    throw endpoint.explain(error, signal);
  } finally {
    if (finished) release(response);
    else response.destroy();
  }
}
