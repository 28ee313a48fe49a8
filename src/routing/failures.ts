import { type ErrorKind, type GatewayError, toGatewayError } from '../core/errors.ts';

/** The model or its server is unwell. These count against its circuit breaker. */
export const OUTAGES: ReadonlySet<ErrorKind> = new Set(['upstream', 'unavailable', 'timeout']);

/** What the learner holds against a model, unlike an empty quota or a missing login. */
export function isModelFault(kind: ErrorKind | undefined): boolean {
  return kind !== undefined && (OUTAGES.has(kind) || kind === 'refused');
}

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

/** The gateway stopped waiting. The model was most likely at work, and that draws on the plan or is billed. */
export function wasAbandoned(error: GatewayError | undefined): boolean {
  return error?.kind === 'timeout' || error?.kind === 'cancelled';
}
