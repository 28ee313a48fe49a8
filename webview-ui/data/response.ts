import type { ErrorBody } from '../../src/server/api.ts';

class RefusedError extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

export function isUnauthenticated(error: unknown): boolean {
  return error instanceof RefusedError && error.status === 401;
}

export function describeError(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Fails with the gateway's own message unless the status is a success. */
export async function accepted(response: Response): Promise<Response> {
  if (response.ok) return response;
  const body: Partial<ErrorBody> = await response.json().catch(() => ({}));
  throw new RefusedError(response.status, body.error?.message ?? `The gateway answered ${response.status}.`);
}

/** The whole lines of a body, as they arrive. */
export async function* linesOf(response: Response): AsyncIterable<string> {
  if (!response.body) return;
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = '';
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const lines = chunk.value.split('\n');
    lines[0] = rest + lines[0];
    rest = lines.pop() ?? '';
    yield* lines.filter(Boolean);
  }
}
