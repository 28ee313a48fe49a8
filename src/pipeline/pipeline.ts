import { randomUUID } from 'node:crypto';
import { type Answer, collect, createCollector } from '../core/answer.ts';
import type { CallRecord } from '../core/call.ts';
import { GatewayError, messageOf, toGatewayError } from '../core/errors.ts';
import type { EventFilter, EventStream, StreamEvent } from '../core/events.ts';
import type { Log } from '../core/provider.ts';
import { type ChatRequest, textOf } from '../core/request.ts';
import type { CallLog } from '../core/storage.ts';
import { estimateTokens } from '../core/tokens.ts';
import type { Guards } from '../guards/contract.ts';
import type { AsyncEventFilter } from '../plugins/index.ts';
import type { Router } from '../routing/contract.ts';
import { classify } from '../routing/index.ts';
import { type AttemptServices, type Cleared, firstToAnswer, type Served } from './attempts.ts';
import type { Call, Progress, Run } from './call.ts';
import type { Flights } from './flights.ts';
import { createInterner } from './intern.ts';
import { type PrepareServices, prepare, servedByPlugin, usesMemory } from './prepare.ts';
import { type Outcome, toRecord } from './record.ts';

export interface PipelineServices extends PrepareServices, AttemptServices {
  readonly guards: Guards;
  readonly router: Router;
  readonly calls: CallLog;
  readonly flights: Flights;
  readonly log: Log;
}

export interface Pipeline {
  run(call: Call): Run;
  /** Swaps in the messages seen before, for work that is memoized on them. */
  intern(request: ChatRequest): ChatRequest;
  /** Runs a call to its end. The answer has the real values; the record has placeholders. */
  complete(call: Call): Promise<{ readonly answer: Answer; readonly record: CallRecord }>;
}

/** A call at its first content, with the stages that its answer has yet to pass. */
interface Opened extends Served {
  readonly restore?: EventFilter;
  readonly post?: AsyncEventFilter;
}

/** The one path of every call. */
export function createPipeline(services: PipelineServices): Pipeline {
  const { guards, router, memory, calls, flights, log } = services;
  const logFailure = (failure: unknown): void => log('error', messageOf(failure));
  const intern = createInterner();

  async function ask(
    request: ChatRequest,
    entry: string,
    { caller }: Call,
    parent: string,
    signal?: AbortSignal,
  ): Promise<string> {
    const { answer } = await complete({ request, caller, entry, parent, signal, internal: true, cache: 'skip' });
    return textOf(answer.parts);
  }

  async function servedByModel(cleared: Cleared): Promise<Served> {
    const { call, request, progress } = cleared;
    const { caller, operation = 'chat' } = call;
    const route = await router.route({ request, caller, task: progress.task, operation });
    progress.reason = route.reason;
    const served = await firstToAnswer(services, route, cleared);
    route.answeredBy?.(served.target);
    return served;
  }

  /** Everything up to the first content. */
  async function open(call: Call, progress: Progress, signal: AbortSignal): Promise<Opened> {
    const { caller, entry, operation = 'chat' } = call;
    const { hooks, error, answer, ...prepared } = await prepare(services, call, progress, signal);
    const request = intern(prepared.request);
    progress.task = call.task ?? classify(request);
    const screening = guards.screen(request, caller, { callId: progress.id, entry });
    progress.screening = screening;
    // Only now, so that the audit shows what a plugin refused.
    if (error) throw error;
    if (!call.internal) await guards.admit(screening, (question) => ask(question, 'judge', call, progress.id, signal));
    progress.inputTokens = estimateTokens.request(request);
    const served = answer
      ? servedByPlugin(answer, screening, progress)
      : await servedByModel({ call, request, screening, progress, signal });
    progress.firstTokenMs = Date.now() - progress.time;
    const defend = (): EventFilter => screening.defend(progress.outputFindings);
    return {
      ...served,
      restore: progress.sentRedacted ? screening.restore() : undefined,
      post: call.send
        ? undefined
        : hooks?.post({ request, caller, entry, operation, signal, model: served.target.id }, defend),
    };
  }

  async function* stages(call: Call, progress: Progress, controller: AbortController): EventStream {
    const { signal } = controller;
    calls.assertWritable();
    const land = flights.takeOff(controller, call.signal);
    const collector = createCollector();
    let opened: Opened | undefined;

    async function audit(outcome: Outcome): Promise<CallRecord> {
      const record = toRecord(call, progress, collector.parts(), outcome);
      progress.record = record;
      await Promise.all([
        calls.append(record),
        opened?.ticket?.settle({ served: true, cost: record.cost, error: outcome.error }).catch(logFailure),
      ]);
      if (outcome.finish && usesMemory(call, memory))
        memory.learn(record, call.caller, (request) => ask(request, 'memory', call, record.id));
      return record;
    }

    let error: GatewayError | undefined;
    try {
      opened = await open(call, progress, signal);
      const { events, restore, post } = opened;
      for await (const batch of events) {
        collector.push(batch);
        const restored = restore ? restore(batch) : batch;
        const shown = post ? await post(restored) : restored;
        const last = batch.at(-1);
        yield last?.type === 'finish' ? withUsage(shown, await audit({ finish: last })) : shown;
      }
      collector.answer();
    } catch (thrown) {
      error = toGatewayError(signal.aborted ? signal.reason : thrown);
      throw error;
    } finally {
      if (!progress.record) {
        error ??= signal.aborted ? toGatewayError(signal.reason) : new GatewayError('cancelled', 'The client hung up.');
        controller.abort(error);
        await audit({ error }).catch(logFailure);
      }
      land(progress.record);
    }
  }

  function run(call: Call): Run {
    const controller = new AbortController();
    const progress: Progress = {
      id: randomUUID(),
      time: Date.now(),
      attempts: [],
      failedModels: [],
      task: call.task ?? 'chat',
      reason: '',
      sentRedacted: false,
      cache: 'bypass',
      dropped: new Set(),
      outputFindings: [],
      inputTokens: 0,
    };
    return { progress, events: stages(call, progress, controller), cancel: (reason) => controller.abort(reason) };
  }

  const complete: Pipeline['complete'] = async (call) => {
    const started = run(call);
    const answer = await collect(started.events);
    return { answer, record: recordOf(started) };
  };

  return { run, intern, complete };
}

/** Where the upstream reported no usage, the client gets the gateway's count, since agents compact by it. */
function withUsage(batch: readonly StreamEvent[], { inputTokens, outputTokens }: CallRecord): readonly StreamEvent[] {
  return batch.map((event) =>
    event.type === 'finish' && !event.usage ? { ...event, usage: { inputTokens, outputTokens } } : event,
  );
}

/** The record of a run whose events have been read to their end. */
export function recordOf({ progress }: Run): CallRecord {
  if (!progress.record) throw new GatewayError('internal', 'The call ended without a record.');
  return progress.record;
}
