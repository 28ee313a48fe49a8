import * as z from 'zod';
import { createCollector, readable } from '../core/answer.ts';
import type { CallRecord } from '../core/call.ts';
import { type Caller, scopeOf } from '../core/caller.ts';
import { GatewayError } from '../core/errors.ts';
import { type ChatRequest, lastPrompt, type Message, textMessage } from '../core/request.ts';
import type { CallLog } from '../core/storage.ts';
import { type Pipeline, recordOf } from './pipeline.ts';

export const replayInput = z.strictObject({
  callId: z.string().describe('The call to repeat, from the history or the x-gateway-call-id header.'),
  model: z.string().min(1).optional().describe('Left out: the model that answered.'),
  system: z.string().optional().describe('Replaces the system prompt.'),
  prompt: z.string().min(1).optional().describe('Replaces the last thing that the user typed.'),
  temperature: z.number().min(0).max(2).optional(),
});

export type ReplayInput = z.output<typeof replayInput>;

export interface DiffSpan {
  readonly type: 'same' | 'added' | 'removed';
  readonly text: string;
}

export interface ReplaySide
  extends Pick<CallRecord, 'model' | 'status' | 'durationMs' | 'cost' | 'inputTokens' | 'outputTokens'> {
  readonly callId: string;
  /** The answer's text and tool calls. */
  readonly text: string;
}

export interface ReplayResult {
  /** The new call. */
  readonly callId: string;
  readonly original: ReplaySide;
  readonly replay: ReplaySide;
  readonly diff: readonly DiffSpan[];
}

export interface ReplayContext {
  readonly pipeline: Pipeline;
  readonly calls: CallLog;
  readonly caller: Caller;
  readonly signal: AbortSignal;
  onText?(text: string): Promise<void>;
}

const DIFF_TIME_LIMIT_MS = 1000;

/** Sends a stored call again, placeholders and all. It skips the cache, and tool calls are only shown. */
export async function replay(
  input: ReplayInput,
  { pipeline, calls, caller, signal, onText }: ReplayContext,
): Promise<ReplayResult> {
  const original = await calls.get(input.callId, scopeOf(caller));
  if (!original || (caller.role === 'client' && original.caller !== caller.name)) {
    throw new GatewayError('not_found', 'callId: there is no such call in your history.', { param: 'callId' });
  }
  const { operation } = original;
  if (operation !== 'chat' && operation !== 'completion') {
    throw new GatewayError('unsupported', `Only calls that answer in text can be replayed, and this is ${operation}.`);
  }

  const request = edited(original, input);
  const run = pipeline.run({
    request,
    caller,
    signal,
    operation,
    entry: 'replay',
    parent: original.id,
    task: original.task,
    cache: 'skip',
    fallback: false,
  });
  const collector = createCollector();
  let shown = 0;
  for await (const batch of run.events) {
    collector.push(batch);
    if (!onText) continue;
    const text = readable(collector.parts());
    if (text.length > shown) await onText(text.slice(shown));
    shown = text.length;
  }

  const [before, after] = [sideOf(original), sideOf(recordOf(run))];
  return { callId: after.callId, original: before, replay: after, diff: await wordDiff(before.text, after.text) };
}

function edited({ request, model }: CallRecord, input: ReplayInput): ChatRequest {
  const { system, prompt } = input;
  const replaced = lastPrompt(request);
  const at = replaced ? request.messages.lastIndexOf(replaced) : request.messages.length;
  const reworded = (text: string): Message => ({
    role: 'user',
    parts: [...(replaced?.parts.filter(({ type }) => type !== 'text') ?? []), { type: 'text', text }],
  });
  return {
    ...request,
    model: input.model ?? model,
    system: system === undefined ? request.system : [system].filter(Boolean).map((text) => textMessage('system', text)),
    messages: prompt === undefined ? request.messages : request.messages.toSpliced(at, 1, reworded(prompt)),
    temperature: input.temperature ?? request.temperature,
    stream: true,
  };
}

function sideOf({ id, model, status, durationMs, cost, inputTokens, outputTokens, answer }: CallRecord): ReplaySide {
  return { callId: id, model, status, durationMs, cost, inputTokens, outputTokens, text: readable(answer) };
}

/** A diff is quadratic at worst, so it yields to other work and gives up on long texts that share little. */
async function wordDiff(before: string, after: string): Promise<DiffSpan[]> {
  const { diffWordsWithSpace } = await import('diff');
  return new Promise((resolve) => {
    diffWordsWithSpace(before, after, {
      timeout: DIFF_TIME_LIMIT_MS,
      callback(changes) {
        const whole: DiffSpan[] = [
          { type: 'removed', text: before },
          { type: 'added', text: after },
        ];
        resolve(
          changes?.map(({ added, removed, value }) => ({
            type: added ? 'added' : removed ? 'removed' : 'same',
            text: value,
          })) ?? whole,
        );
      },
    });
  });
}
