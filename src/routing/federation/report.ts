import { createHmac, timingSafeEqual } from 'node:crypto';
import * as z from 'zod';
import { TASK_TYPES } from '../../core/call.ts';
import { GatewayError, validate } from '../../core/errors.ts';
import { parseJson } from '../../core/json.ts';
import type { FederationReport } from '../contract.ts';
import { duration, MINUTE } from '../time.ts';

export const INGEST_PATH = '/v1/federation/ingest';
export const SIGNATURE_HEADER = 'x-gateway-signature';
export const MAX_REPORT_BYTES = 128 * 1024;
export const MAX_TOTALS = 500;
/** A smaller group could give away what one person did. */
export const MIN_GROUP = 20;
const MAX_AGE = 10 * MINUTE;

const total = z
  .strictObject({
    task: z.enum(TASK_TYPES),
    model: z.string().regex(/^[\w.:/@+ -]{1,120}$/),
    calls: z.int().min(MIN_GROUP),
    successes: z.int().nonnegative(),
  })
  .refine(({ calls, successes }) => successes <= calls, 'There are more successes than calls');

const report = z.strictObject({
  version: z.literal(1),
  sender: z.uuid(),
  time: z.int(),
  totals: z
    .array(total)
    .max(MAX_TOTALS)
    .refine((totals) => new Set(totals.map(groupOf)).size === totals.length, 'A task and model is listed twice'),
});

export function groupOf({ task, model }: { readonly task: string; readonly model: string }): string {
  return `${task} ${model}`;
}

export function sign(body: string, secret: string): string {
  return `sha256=${createHmac('sha256', secret).update(body).digest('hex')}`;
}

/** Checks the signature before anything of the body is read, then its shape and its age. */
export function openReport(body: string, signature: string, secret: string, now: number): FederationReport {
  const [given, expected] = [Buffer.from(signature), Buffer.from(sign(body, secret))];
  if (given.length !== expected.length || !timingSafeEqual(given, expected)) {
    throw new GatewayError(
      'unauthenticated',
      `${SIGNATURE_HEADER} does not match. Peers must share federation.secret.`,
    );
  }
  const opened = validate(report, parseJson(body));
  if (Math.abs(now - opened.time) > MAX_AGE) {
    const message = `time: The report is not from within ${duration(MAX_AGE)} of now. Check both clocks.`;
    throw new GatewayError('invalid_request', message, { param: 'time' });
  }
  return opened;
}
