import { answerEvents, textAnswer } from '../core/answer.ts';
import { GatewayError } from '../core/errors.ts';
import type { EventStream, Usage } from '../core/events.ts';
import type { CallContext, Target } from '../core/provider.ts';
import type { ChatRequest } from '../core/request.ts';
import type { Call, Run } from './call.ts';
import type { Pipeline } from './pipeline.ts';

/** Who makes a call, and how, apart from what it asks. */
export type Origin = Omit<Call, 'request' | 'operation' | 'send'>;

/** A call whose result is not a stream of text. */
export interface Job<Result> {
  readonly run: Run;
  /** Once the run's events have been read to their end. */
  result(): Result;
}

interface Done<Result> {
  readonly result: Result;
  /** What the audit shows as the answer. */
  readonly text: string;
  readonly usage?: Usage;
}

/** The call's texts travel as a chat request, so that the guards and the audit treat them like any others. */
export function startJob<Result>(
  pipeline: Pipeline,
  call: Call,
  perform: (target: Target, request: ChatRequest, context: CallContext) => Promise<Done<Result>>,
): Job<Result> {
  let done: Done<Result> | undefined;

  async function* send(target: Target, request: ChatRequest, context: CallContext): EventStream {
    done = await perform(target, request, context);
    yield answerEvents({ ...textAnswer(done.text), finish: { type: 'finish', reason: 'stop', usage: done.usage } });
  }

  return {
    run: pipeline.run({ ...call, send }),
    result() {
      if (!done) throw new GatewayError('blocked', `A plugin answered with text, which is no ${call.operation}.`);
      return done.result;
    },
  };
}
