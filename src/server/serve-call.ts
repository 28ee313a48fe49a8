import type { OutgoingHttpHeaders } from 'node:http';
import { RESPONSE_ALREADY_SENT } from '@hono/node-server/utils/response';
import * as z from 'zod';
import { type Answer, collect, createCollector } from '../core/answer.ts';
import { TASK_TYPES } from '../core/call.ts';
import { toGatewayError, validate } from '../core/errors.ts';
import type { ChatRequest } from '../core/request.ts';
import type { ClientDialect, Reply, StreamEncoder } from '../dialects/dialect.ts';
import type { Call, Progress, Run } from '../pipeline/call.ts';
import { EVENT_STREAM, onHangUp, sendError, sendJson, write } from './respond.ts';
import type { Ctx } from './services.ts';

/** Until then a failure keeps its status and the call can fall back; after it, clients would time out. */
const HOLD_HEADERS_MS = 15_000;
const MAX_DROPPED_HEADER = 2000;

const taskHeader = z.object({ 'x-gateway-task': z.enum(TASK_TYPES).optional() });

export function headerReader({ env: { incoming } }: Ctx): (name: string) => string | undefined {
  return (name) => incoming.headers[name]?.toString();
}

/** A call with what the token and the request headers say of it. */
export function callFrom(c: Ctx, entry: string, request: ChatRequest): Call {
  const header = headerReader(c);
  const task = header('x-gateway-task');
  return {
    request,
    entry,
    caller: c.get('caller'),
    task: task ? validate(taskHeader, { 'x-gateway-task': task })['x-gateway-task'] : undefined,
    ...cacheWish(header('cache-control')?.toLowerCase() ?? ''),
    compression: header('x-gateway-compression'),
  };
}

function cacheWish(cacheControl: string): Pick<Call, 'cache' | 'cacheMaxAgeMs'> {
  if (cacheControl.includes('no-store')) return { cache: 'skip' };
  const seconds = Number(/max-age="?(\d+)/.exec(cacheControl)?.[1]);
  if (seconds === 0 || cacheControl.includes('no-cache')) return { cache: 'refresh' };
  return seconds ? { cache: 'use', cacheMaxAgeMs: seconds * 1000 } : {};
}

/** Model and field names come from outside, so anything but plain ASCII is percent-encoded. */
function headerText(text: string): string {
  return text.replace(/[^\x20-\x7e]+/g, (run) => Buffer.from(run).toString('hex').replace(/../g, '%$&'));
}

export function callHeaders({
  id,
  target,
  cache,
  screening,
  sentRedacted,
  dropped,
}: Readonly<Progress>): OutgoingHttpHeaders {
  const headers: OutgoingHttpHeaders = {
    'x-gateway-call-id': id,
    'x-gateway-cache': cache,
    'x-gateway-redacted': sentRedacted ? (screening?.placeholders.length ?? 0) : 0,
    'x-gateway-injection': screening?.injection?.score ?? 0,
  };
  if (target) headers['x-gateway-model'] = headerText(target.id);
  if (dropped.size) headers['x-gateway-dropped'] = headerText([...dropped].join(', ')).slice(0, MAX_DROPPED_HEADER);
  return headers;
}

/** Answers a run whole, with whatever `encode` makes of it. */
export async function serveWhole(c: Ctx, run: Run, encode: (answer: Answer) => unknown): Promise<Response> {
  onHangUp(c.env.outgoing, run.cancel);
  try {
    return sendJson(c, encode(await collect(run.events)), 200, callHeaders(run.progress));
  } catch (error) {
    return sendError(c, toGatewayError(error), callHeaders(run.progress));
  }
}

/** Answers a run in a client's dialect. `onAnswer` sees the complete answer before the client sees its end. */
export function serveCall(
  c: Ctx,
  run: Run,
  dialect: ClientDialect,
  request: ChatRequest,
  onAnswer?: (answer: Answer, reply: Reply) => void,
): Promise<Response> {
  const reply = (): Reply => {
    const { id, target, inputTokens } = run.progress;
    return { request, callId: id, model: target?.id ?? request.model, inputTokens };
  };
  if (request.stream) return serveStream(c, run, dialect, reply, onAnswer);
  return serveWhole(c, run, (answer) => {
    onAnswer?.(answer, reply());
    return dialect.encodeAnswer(answer, reply());
  });
}

async function serveStream(
  c: Ctx,
  run: Run,
  dialect: ClientDialect,
  reply: () => Reply,
  onAnswer?: (answer: Answer, reply: Reply) => void,
): Promise<Response> {
  const { outgoing } = c.env;
  onHangUp(outgoing, run.cancel);
  const begin = (): unknown =>
    outgoing.headersSent || outgoing.writeHead(200, { ...EVENT_STREAM, ...callHeaders(run.progress) });
  const keepAlive = setInterval(() => {
    begin();
    if (!outgoing.writableNeedDrain) outgoing.write(dialect.keepAlive);
  }, HOLD_HEADERS_MS);
  const collector = onAnswer && createCollector();
  let encoder: StreamEncoder | undefined;
  try {
    for await (const batch of run.events) {
      encoder ??= dialect.streamEncoder(reply());
      collector?.push(batch);
      const text = encoder.push(batch);
      begin();
      if (batch.at(-1)?.type === 'finish') {
        if (collector) onAnswer(collector.answer(), reply());
        clearInterval(keepAlive);
        outgoing.end(text);
      } else if (text) {
        await write(outgoing, text);
      }
    }
  } catch (thrown) {
    const error = toGatewayError(thrown);
    if (!outgoing.headersSent) return sendError(c, error, callHeaders(run.progress));
    if (!outgoing.writableEnded) outgoing.end((encoder ?? dialect.streamEncoder(reply())).fail(error));
  } finally {
    clearInterval(keepAlive);
  }
  return RESPONSE_ALREADY_SENT;
}
