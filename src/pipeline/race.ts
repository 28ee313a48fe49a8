import { randomUUID } from 'node:crypto';
import * as z from 'zod';
import { collect, readable } from '../core/answer.ts';
import type { CallRecord } from '../core/call.ts';
import { GatewayError, toGatewayError } from '../core/errors.ts';
import type { ChatRequest } from '../core/request.ts';
import type { Call, Run } from './call.ts';
import type { Leaderboard } from './leaderboard.ts';
import type { Pipeline } from './pipeline.ts';

const MAX_RUNNERS = 8;

export const raceOptions = z.object({
  models: z
    .array(z.string().min(1))
    .min(2)
    .max(MAX_RUNNERS)
    .refine((models) => new Set(models).size === models.length, 'A model is named twice'),
  mode: z
    .enum(['first', 'all'])
    .default('first')
    .describe('first: the first good answer, cancelling the rest. all: every answer.'),
});

export interface RaceEntry extends Pick<CallRecord, 'model' | 'status' | 'error' | 'durationMs' | 'cost'> {
  readonly callId: string;
  readonly text: string;
}

export interface RaceResult {
  readonly id: string;
  readonly mode: 'first' | 'all';
  /** The first model to give a good answer: one that is complete, not empty and not a refusal. */
  readonly winner?: string;
  /** The winner's answer. */
  readonly text?: string;
  readonly results: readonly RaceEntry[];
}

export async function race(
  { pipeline, leaderboard }: { readonly pipeline: Pipeline; readonly leaderboard: Leaderboard },
  request: ChatRequest,
  { models, mode, ...origin }: z.output<typeof raceOptions> & Pick<Call, 'caller' | 'signal' | 'task' | 'compression'>,
): Promise<RaceResult> {
  const id = randomUUID();
  const runs = models.map((model) =>
    pipeline.run({
      request: { ...request, model, stream: true },
      ...origin,
      entry: 'race',
      parent: id,
      cache: 'skip',
      fallback: false,
    }),
  );
  const errors: GatewayError[] = [];
  let winner: RaceEntry | undefined;

  async function finish(run: Run, at: number): Promise<RaceEntry> {
    const outcome = await collect(run.events).catch(toGatewayError);
    const { id: callId, target, record } = run.progress;
    const entry = {
      callId,
      model: target?.id ?? models[at] ?? '',
      durationMs: record?.durationMs ?? 0,
      cost: record ? record.cost : 0,
    };
    if (outcome instanceof GatewayError) {
      errors.push(outcome);
      return { ...entry, status: record?.status ?? 'error', text: '', error: outcome.message };
    }
    const answered: RaceEntry = { ...entry, status: 'ok', text: readable(outcome.parts) };
    if (
      !winner &&
      answered.text.trim() &&
      ['stop', 'tool_calls'].includes(outcome.finish.reason) &&
      !record?.invalidToolCall
    ) {
      winner = answered;
      if (mode === 'first')
        for (const other of runs)
          if (other !== run) other.cancel(new GatewayError('cancelled', 'Another model won the race.'));
    }
    return answered;
  }

  const results = await Promise.all(runs.map(finish));
  if (errors[0] && errors.length === runs.length && mode === 'first') throw errors[0];
  const result = { id, mode, winner: winner?.model, text: winner?.text, results };
  // A name that led to no model stays off the board, and two names for one model enter it once.
  const ran = results.filter((_, at) => runs[at]?.progress.target);
  const entries = new Map([...ran, ...(winner ? [winner] : [])].map((entry) => [entry.model, entry]));
  await leaderboard.enter(origin.caller.user, { ...result, results: [...entries.values()] });
  return result;
}
