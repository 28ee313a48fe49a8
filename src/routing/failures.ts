import { type ErrorKind, toGatewayError } from '../core/errors.ts';

/** The model or its server is unwell. These count against its circuit breaker. */
export const OUTAGES: ReadonlySet<ErrorKind> = new Set(['upstream', 'unavailable', 'timeout']);

/**
 * Another model may well succeed. Left out are the caller's own mistakes, a history that is too long, whose wording
 * makes clients compact it, and a vendor's refusal, which the user must get to read.
 */
const PECULIAR_TO_TARGET: ReadonlySet<ErrorKind> = new Set([
  ...OUTAGES,
  'rate_limited',
  'quota_exhausted',
  'payment_required',
  'signed_out',
  'incompatible',
  'not_found',
  'unsupported',
] as const);

export function allowsFallback(error: unknown): boolean {
  return PECULIAR_TO_TARGET.has(toGatewayError(error).kind);
}
