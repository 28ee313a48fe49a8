import { type ErrorKind, GatewayError } from '../core/errors.ts';
import { isObject, type JsonObject, tryParseJson } from '../core/json.ts';
import type { DialectName } from '../core/request.ts';
import { defined, objectAt } from './extras.ts';

const MAX_MESSAGE = 2000;

const OVERFLOW =
  /context[ _](length|window|size)|(prompt|input) is too long|maximum prompt length|input token count.{0,40}exceeds|reduce the length of the messages|exceeds? (the )?(model's )?(context|token) limit/i;
/** Groq names the context window where only the output limit is too high, which no compacting would cure. */
const OUTPUT_LIMIT = /max_\w*tokens\W+must be/;
const QUOTA = /insufficient_quota|usage_limit_reached|usage limit/i;
const PAYMENT = /credit balance is too low|billing_error/i;
/** Google and xAI answer a bad key with a 400, and NVIDIA and others with a 403. */
const BAD_KEY =
  /\b(invalid|incorrect|valid|wrong)[ _]api[ _-]?key|api key (is )?(not valid|invalid|expired)|authorization failed/i;

const KINDS: Readonly<Record<number, ErrorKind>> = {
  401: 'signed_out',
  402: 'payment_required',
  403: 'refused',
  404: 'not_found',
  408: 'timeout',
  413: 'too_large',
  429: 'rate_limited',
  498: 'unavailable',
  503: 'unavailable',
  504: 'timeout',
  529: 'unavailable',
};

/** An error inside a stream has no status of its own. */
const STATUS_BY_NAME: readonly [RegExp, number][] = [
  [/rate_limit|insufficient_quota|usage_limit/, 429],
  [/overloaded/, 529],
  [/authentication/, 401],
  [/permission/, 403],
  [/invalid_|context_length/, 400],
];

function kindOf(status: number, words: string): ErrorKind {
  if (status === 429) return QUOTA.test(words) ? 'quota_exhausted' : 'rate_limited';
  if (OVERFLOW.test(words) && !OUTPUT_LIMIT.test(words)) return 'context_overflow';
  if (PAYMENT.test(words)) return 'payment_required';
  if (status <= 403 && BAD_KEY.test(words)) return 'signed_out';
  return KINDS[status] ?? (status >= 400 && status < 500 ? 'invalid_request' : 'upstream');
}

const firstOf = (value: unknown): unknown => (Array.isArray(value) ? value[0] : value);
const stringOf = (value: unknown): string | undefined => (typeof value === 'string' && value ? value : undefined);

/** Reads any vendor's error object, from an error response or from inside a stream. */
export function upstreamError(dialect: DialectName, payload: unknown, httpStatus?: number): GatewayError {
  const outer = firstOf(payload);
  const inner = isObject(outer) ? (outer.error ?? firstOf(outer.errors) ?? outer) : outer;
  const error: JsonObject = isObject(inner) ? inner : { message: inner };
  const [type, code] = [stringOf(error.type), stringOf(error.code)];
  const said = error.message ?? error.detail ?? inner;
  // OpenRouter says only "Provider returned error", and keeps the cause apart.
  const cause = stringOf(objectAt(error, 'metadata')?.raw);
  const text = [typeof said === 'string' ? said.trim() : JSON.stringify(said), cause].filter(Boolean).join(': ');
  const message = text.slice(0, MAX_MESSAGE) || `The upstream failed with ${httpStatus ?? 'no reason given'}.`;

  const names = `${type} ${code}`;
  const numbered = typeof error.code === 'number' && error.code < 600 ? error.code : undefined;
  const status = httpStatus ?? numbered ?? STATUS_BY_NAME.find(([name]) => name.test(names))?.[1] ?? 502;
  const kind = kindOf(status, `${names} ${message}`);
  // A 401 would blame the gateway's token, and clients compact only on a 400.
  const keepsStatus =
    Number.isInteger(status) && status >= 400 && status < 600 && kind !== 'signed_out' && kind !== 'context_overflow';
  const native = kind === 'signed_out' ? undefined : defined({ dialect, type, code });
  return new GatewayError(kind, message, defined({ status: keepsStatus ? status : undefined, native }));
}

export function decodeErrorBody(dialect: DialectName, status: number, body: string): GatewayError {
  return upstreamError(dialect, tryParseJson(body) ?? body, status);
}

export function malformed(problem: string): GatewayError {
  return new GatewayError('upstream', `The upstream's answer is malformed: ${problem}`);
}

/** Field readers blame the caller. In an answer, the fault is the upstream's. */
export function blameUpstream<Result>(read: () => Result): Result {
  try {
    return read();
  } catch (error) {
    throw error instanceof GatewayError && error.facts.param ? malformed(`${error.message}.`) : error;
  }
}
