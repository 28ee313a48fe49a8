import type { ErrorKind } from './errors.ts';
import type { AnswerPart, FinishReason, Usage } from './events.ts';
import type { Operation, Provider } from './provider.ts';
import type { ChatRequest } from './request.ts';

export const TASK_TYPES = ['code', 'agent', 'summarise', 'translate', 'extract', 'reason', 'chat'] as const;
export type TaskType = (typeof TASK_TYPES)[number];

export type CacheOutcome = 'hit' | 'semantic' | 'miss' | 'bypass';

export interface InjectionVerdict {
  /** From 0 to 100. */
  readonly score: number;
  readonly flagged: boolean;
  /** The ids of the rules that matched. */
  readonly matches: readonly string[];
}

/** US dollars, and the tokens that were never sent. */
export interface Savings {
  readonly cache: number;
  readonly compression: number;
  readonly subscription: number;
  readonly local: number;
  readonly tokens: number;
}

export function totalSaved({ cache, compression, subscription, local }: Savings): number {
  return cache + compression + subscription + local;
}

/** What the history lists of a call. It never holds a detected value. */
export interface CallSummary {
  readonly id: string;
  readonly time: number;
  readonly user: string;
  readonly caller: string;
  /** What the caller called itself in the body. */
  readonly label?: string;
  /** The way in, such as `openai-chat`, `mcp`, `replay` or `judge`. */
  readonly entry: string;
  readonly operation: Operation;
  readonly requestedModel: string;
  /** The model that answered or failed last; the requested name if the call never reached one. */
  readonly model: string;
  readonly billing?: Provider['billing'];
  /** The models that failed before `model` was tried. */
  readonly failedModels?: readonly string[];
  readonly task: TaskType;
  readonly status: 'ok' | 'error' | 'blocked' | 'cancelled';
  readonly errorKind?: ErrorKind;
  readonly finishReason?: FinishReason;
  /** The model called a tool with arguments that are not a JSON object. */
  readonly invalidToolCall?: boolean;
  readonly cache: CacheOutcome;
  readonly inputTokens: number;
  readonly outputTokens: number;
  /** US dollars charged; null when the price is unknown. */
  readonly cost: number | null;
  readonly saved?: Savings;
  readonly firstTokenMs?: number;
  readonly durationMs: number;
  /** How many distinct values were found. */
  readonly redacted: number;
  /** The injection scan or the output defence found something. */
  readonly flagged: boolean;
  /** The start of the last prompt. */
  readonly preview: string;
  /** The same for two calls with the same conversation, which is how a retry shows. */
  readonly fingerprint: string;
  /** The user's thumbs or race vote. */
  readonly rating?: 1 | -1;
}

export interface Attempt {
  readonly model: string;
  readonly error?: string;
  readonly durationMs: number;
}

/** A whole call, with placeholders in place of every detected value. */
export interface CallRecord extends CallSummary {
  readonly request: ChatRequest;
  readonly answer: readonly AnswerPart[];
  readonly usage?: Usage;
  /** The upstream reported no usage, so the gateway counted. */
  readonly usageEstimated?: boolean;
  readonly error?: string;
  readonly route: { readonly reason: string; readonly attempts: readonly Attempt[] };
  readonly placeholders: readonly string[];
  /** Whether the model got placeholders; a local one gets the values by default. */
  readonly sentRedacted: boolean;
  readonly injection?: InjectionVerdict;
  /** What the output defence found. */
  readonly outputFindings?: readonly string[];
  readonly dropped?: readonly string[];
  /** The call that this one replays or serves, or the race that it ran in. */
  readonly parent?: string;
}
