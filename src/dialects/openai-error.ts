import type { ErrorKind, GatewayError } from '../core/errors.ts';
import type { JsonObject } from '../core/json.ts';

/** The codes that OpenAI's clients act on. */
const CODES: Partial<Record<ErrorKind, string>> = {
  context_overflow: 'context_length_exceeded',
  rate_limited: 'rate_limit_exceeded',
  quota_exhausted: 'insufficient_quota',
  unauthenticated: 'invalid_api_key',
};

function typeOf(status: number): string {
  if (status === 429) return 'rate_limit_error';
  return status >= 500 ? 'server_error' : 'invalid_request_error';
}

/** The error body of all of OpenAI's APIs. */
export function encodeOpenaiError({ kind, status, message, facts }: GatewayError): { error: JsonObject } {
  const native = facts.native?.dialect.startsWith('openai') ? facts.native : undefined;
  const code = kind === 'context_overflow' ? CODES[kind] : (native?.code ?? CODES[kind] ?? kind);
  return {
    error: { message, type: native?.type ?? typeOf(status), param: facts.param ?? null, code, ...facts.details },
  };
}
