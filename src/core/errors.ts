import type * as z from 'zod';
import type { JsonObject } from './json.ts';
import type { DialectName } from './request.ts';

const STATUS = {
  invalid_request: 400,
  /** The history does not fit the model. Clients compact when they see the vendor's wording. */
  context_overflow: 400,
  /** The call is valid, but this model or bridge cannot do it. */
  unsupported: 400,
  unauthenticated: 401,
  payment_required: 402,
  forbidden: 403,
  /** The vendor declined to serve the call. */
  refused: 403,
  not_found: 404,
  conflict: 409,
  too_large: 413,
  unsupported_media: 415,
  /** A guard or a plugin stopped the call. */
  blocked: 422,
  /** The provider's login or key is missing or rejected. Not 401, which would blame the gateway's token. */
  signed_out: 424,
  /** The CLI is too old, or too new to lock down. */
  incompatible: 424,
  rate_limited: 429,
  /** A plan's window or a budget is used up, so a quick retry is pointless. */
  quota_exhausted: 429,
  cancelled: 499,
  internal: 500,
  upstream: 502,
  unavailable: 503,
  timeout: 504,
} as const;

export type ErrorKind = keyof typeof STATUS;

export interface ErrorFacts {
  /** Overrides the kind's status, to keep an upstream's own. */
  readonly status?: number;
  /** The path of the field at fault, such as `messages[2].content`. */
  readonly param?: string;
  readonly retryAfterMs?: number;
  /** More fields for the error object that the client receives. */
  readonly details?: JsonObject;
  /** The upstream's own error type and code, which a client of the same dialect gets back. */
  readonly native?: { readonly dialect: DialectName; readonly type?: string; readonly code?: string };
  readonly cause?: unknown;
}

/** A failure whose message is fit to show: it names the cause and, where there is one, the next step. */
export class GatewayError extends Error {
  readonly kind: ErrorKind;
  readonly status: number;
  readonly facts: ErrorFacts;

  constructor(kind: ErrorKind, message: string, facts: ErrorFacts = {}) {
    super(message, { cause: facts.cause });
    this.kind = kind;
    this.status = facts.status ?? STATUS[kind];
    this.facts = facts;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function toGatewayError(error: unknown): GatewayError {
  if (error instanceof GatewayError) return error;
  if (error instanceof Error && error.name === 'AbortError')
    return new GatewayError('cancelled', 'The call was cancelled.');
  return new GatewayError('internal', messageOf(error), { cause: error });
}

/** Whether a Node system error has this code, such as `ENOENT`. */
export function hasCode(error: unknown, code: string): boolean {
  return error instanceof Error && 'code' in error && error.code === code;
}

export function fieldPath(path: readonly PropertyKey[]): string {
  return path.map((key, at) => (typeof key === 'number' ? `[${key}]` : `${at ? '.' : ''}${String(key)}`)).join('');
}

/** Checks a caller's input, and fails with a 400 that names the field. */
export function validate<Schema extends z.ZodType>(schema: Schema, input: unknown): z.output<Schema> {
  const result = schema.safeParse(input);
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  const param = fieldPath(issue?.path ?? []);
  throw new GatewayError('invalid_request', `${param || 'body'}: ${issue?.message}`, param ? { param } : {});
}
