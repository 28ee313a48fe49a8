import type { IncomingHttpHeaders, IncomingMessage } from 'node:http';
import { posix } from 'node:path';
import type * as z from 'zod';
import { fieldPath, GatewayError, hasCode, messageOf } from '../core/errors.ts';
import { tryParseJson } from '../core/json.ts';
import { wellFormedJson } from '../dialects/request-body.ts';
import type { Key } from './keys.ts';
import { createTransport, readBody } from './transport.ts';

export const MAX_ANSWER_BYTES = 256 * 2 ** 20;
const MAX_ERROR_BYTES = 2 ** 20;
const UNTRUSTED = /self.signed certificate|issuer certificate|verify the first certificate/;

export type DecodeError = (status: number, body: string) => GatewayError;

export interface EndpointOptions {
  readonly name: string;
  readonly baseUrl: string;
  /** Never through the environment's proxy. */
  readonly direct?: boolean;
  readonly headers?: Readonly<Record<string, string>>;
  readonly keyHeader?: string;
  readonly keyRequired?: boolean;
  readonly keyAdvice: string;
  readonly key: () => Key | undefined;
  readonly decodeError: DecodeError;
}

export interface EndpointCall {
  /** Relative to the base URL; `/../` steps out of it. */
  readonly path: string;
  readonly query?: Readonly<Record<string, string>>;
  /** With a body it is a POST. */
  readonly body?: readonly Buffer[];
  readonly headers?: Readonly<Record<string, string>>;
  readonly signal: AbortSignal;
  readonly decodeError?: DecodeError;
}

/** A vendor's API under its base URL, with its key. Every failure is a GatewayError that does not hold the key. */
export interface Endpoint {
  readonly name: string;
  /** Resolves to a successful response. Pass a failure in reading it through `explain`. */
  open(call: EndpointCall): Promise<IncomingMessage>;
  read(call: EndpointCall): Promise<Buffer>;
  json(call: EndpointCall): Promise<unknown>;
  explain(error: unknown, signal: AbortSignal): GatewayError;
  /** Where the key is missing, the failure that a call would meet. */
  assertKey(): void;
}

export function jsonBody(value: unknown): Buffer[] {
  return [Buffer.from(wellFormedJson(value))];
}

export function parseAnswer(name: string, body: Buffer): unknown {
  const value = tryParseJson(body.toString());
  if (value === undefined) throw new GatewayError('upstream', `${name} did not answer with JSON. Check its baseUrl.`);
  return value;
}

export function expectShape<Schema extends z.ZodType>(
  { name }: Endpoint,
  schema: Schema,
  body: unknown,
): z.output<Schema> {
  const result = schema.safeParse(body);
  if (result.success) return result.data;
  const field = fieldPath(result.error.issues[0]?.path ?? []) || 'the body';
  throw new GatewayError(
    'upstream',
    `${name} answered in an unexpected form, at ${field}. Check its kind and baseUrl.`,
  );
}

function retryAfterMs(headers: IncomingHttpHeaders, body: string): number | undefined {
  const after = headers['retry-after'];
  const googleDelay = /"retryDelay":\s*"([\d.]+)s"/.exec(body)?.[1];
  const wait = [
    Number(headers['retry-after-ms']),
    Number(after) * 1000,
    Date.parse(after ?? '') - Date.now(),
    Number(googleDelay) * 1000,
  ].find(Number.isFinite);
  return wait === undefined ? undefined : Math.max(0, Math.ceil(wait));
}

function refusal(options: EndpointOptions, call: EndpointCall, response: IncomingMessage, body: string): GatewayError {
  const { statusCode: status = 502, headers } = response;
  if (status < 400) {
    const place = headers.location?.split('?')[0] ?? 'another address';
    return new GatewayError('upstream', `${options.name} redirects to ${place}. If you trust it, change baseUrl.`);
  }
  const error = (call.decodeError ?? options.decodeError)(status, body);
  if (error.kind === 'signed_out') {
    const source = options.key()?.source;
    const step = source ? `rejected the key in ${source}. Replace it there.` : `wants a key. ${options.keyAdvice}`;
    return new GatewayError('signed_out', `${options.name} ${step} It said: ${error.message}`);
  }
  const wait = retryAfterMs(headers, body);
  return wait === undefined
    ? error
    : new GatewayError(error.kind, error.message, { ...error.facts, retryAfterMs: wait });
}

function networkFailure(name: string, server: URL, error: unknown, answered: boolean): GatewayError {
  if (hasCode(error, 'ECONNRESET')) {
    return new GatewayError('upstream', `${name} closed the connection before its answer was complete.`);
  }
  // A refusal on both IP versions is an AggregateError with no message of its own.
  const cause = messageOf(error instanceof AggregateError ? error.errors[0] : error);
  if (answered) return new GatewayError('upstream', `${name} sent an answer that cannot be read: ${cause}`);
  const advice = UNTRUSTED.test(cause)
    ? '. If you trust its issuer, name that certificate in NODE_EXTRA_CA_CERTS.'
    : '';
  return new GatewayError('unavailable', `${name} cannot be reached at ${server.origin}: ${cause}${advice}`);
}

function withoutSecrets(error: GatewayError, secrets: readonly (string | undefined)[]): GatewayError {
  // A shorter one is a dummy such as `none`, and would take ordinary words with it.
  const message = secrets.reduce<string>(
    (text, secret) => (secret && secret.length >= 8 ? text.replaceAll(secret, '[key]') : text),
    error.message,
  );
  return message === error.message ? error : new GatewayError(error.kind, message, error.facts);
}

export function createEndpoint(options: EndpointOptions): Endpoint {
  const { name, keyHeader } = options;
  const server = new URL(options.baseUrl);
  const basePath = server.pathname.replace(/\/+$/, '');
  const transport = createTransport(server, options.direct);
  let lastKey: string | undefined;

  function keyHeaders(): Record<string, string> {
    lastKey = options.key()?.value;
    if (lastKey) return keyHeader ? { [keyHeader]: lastKey } : { authorization: `Bearer ${lastKey}` };
    if (options.keyRequired) throw new GatewayError('signed_out', `${name} has no key. ${options.keyAdvice}`);
    return {};
  }

  function explain(error: unknown, signal: AbortSignal, answered = true): GatewayError {
    if (signal.aborted) {
      if (signal.reason instanceof GatewayError) return signal.reason;
      return signal.reason?.name === 'TimeoutError'
        ? new GatewayError('timeout', `${name} at ${server.origin} did not answer in time.`)
        : new GatewayError('cancelled', 'The call was cancelled.');
    }
    const failure = error instanceof GatewayError ? error : networkFailure(name, server, error, answered);
    return withoutSecrets(failure, [lastKey, ...Object.values(options.headers ?? {})]);
  }

  async function open(call: EndpointCall): Promise<IncomingMessage> {
    const { body, signal, query } = call;
    const search = query
      ? `${server.search || '?'}${server.search && '&'}${new URLSearchParams(query)}`
      : server.search;
    try {
      const response = await transport({
        method: body ? 'POST' : 'GET',
        path: (call.path.startsWith('/..') ? posix.join(basePath, call.path) : basePath + call.path) + search,
        headers: {
          // Said outright, since the agent that the editor puts in place of ours would ask to close.
          connection: 'keep-alive',
          'user-agent': 'adaptive-llm-gateway',
          'content-type': 'application/json',
          // Without it, a server is free to compress.
          'accept-encoding': 'identity',
          ...call.headers,
          ...keyHeaders(),
          ...options.headers,
          ...(body && { 'content-length': body.reduce((bytes, piece) => bytes + piece.length, 0) }),
        },
        body,
        signal,
      });
      if ((response.statusCode ?? 0) < 300) return response;
      const text = await readBody(response, MAX_ERROR_BYTES).then(String, () => '');
      throw refusal(options, call, response, text);
    } catch (error) {
      throw explain(error, signal, false);
    }
  }

  async function read(call: EndpointCall): Promise<Buffer> {
    return readBody(await open(call), MAX_ANSWER_BYTES).catch((error) => {
      throw explain(error, call.signal);
    });
  }

  return {
    name,
    open,
    read,
    explain,
    json: async (call) => parseAnswer(name, await read(call)),
    assertKey: keyHeaders,
  };
}
