import type { Attempt, CacheOutcome, CallRecord, TaskType } from '../core/call.ts';
import type { Caller } from '../core/caller.ts';
import type { GatewayError } from '../core/errors.ts';
import type { EventStream } from '../core/events.ts';
import type { CallContext, Operation, Target } from '../core/provider.ts';
import type { ChatRequest } from '../core/request.ts';
import type { Screening } from '../guards/contract.ts';
import type { CacheWish } from '../savings/index.ts';

/** What every entry hands to the pipeline. */
export interface Call {
  readonly request: ChatRequest;
  readonly caller: Caller;
  /** The way in, for the audit. */
  readonly entry: string;
  readonly signal?: AbortSignal;
  /** Left out: chat. */
  readonly operation?: Operation;
  /**
   * For an operation whose result is not text. It gets the request as that target may see it, keeps its result to
   * itself, and yields at least a `finish`. Such a call is never cached.
   */
  readonly send?: (target: Target, request: ChatRequest, context: CallContext) => EventStream;
  readonly task?: TaskType;
  readonly label?: string;
  readonly parent?: string;
  readonly cache?: CacheWish;
  /** The oldest answer that the caller takes from the cache. */
  readonly cacheMaxAgeMs?: number;
  /** False where only the named model will do, as in a race. */
  readonly fallback?: boolean;
  /** For a request with no temperature, where the model takes one. */
  readonly usualTemperature?: number;
  /** A compression mode for this call alone. */
  readonly compression?: string;
  /** The gateway's own call about text that has passed the guards: no plugins, memory or injection verdict. */
  readonly internal?: boolean;
}

/** What is known of a call so far. The stages fill it in; response headers and the audit are made from it. */
export interface Progress {
  readonly id: string;
  readonly time: number;
  readonly attempts: Attempt[];
  /** Those that failed of their own fault before another was tried. */
  readonly failedModels: string[];
  task: TaskType;
  /** The request's last system message holds remembered facts. */
  recalled?: boolean;
  screening?: Screening;
  reason: string;
  target?: Target;
  sentRedacted: boolean;
  cache: CacheOutcome;
  compressedTokens?: number;
  dropped: Set<string>;
  outputFindings: string[];
  inputTokens: number;
  firstTokenMs?: number;
  /** Set once the call has ended. */
  record?: CallRecord;
}

export interface Run {
  readonly progress: Readonly<Progress>;
  /** Reading it makes the call. The first batch has content; `finish` comes once the call is in the audit. */
  readonly events: EventStream;
  cancel(reason?: GatewayError): void;
}
