import type { Caller } from './caller.ts';
import type { EventStream, Usage } from './events.ts';
import type { JsonObject } from './json.ts';
import type { ChatRequest } from './request.ts';

export type Operation = 'chat' | 'completion' | 'embedding' | 'speech' | 'transcription';

/** US dollars per million tokens. */
export interface Price {
  readonly input: number;
  readonly output: number;
}

/** A limit, ability or price that is left out is unknown, and does not stop a call. */
export interface ModelInfo {
  /** The provider's own name for it. */
  readonly name: string;
  readonly display?: string;
  /** Other names that the provider takes for it, such as `llama3:latest`. */
  readonly aliases?: readonly string[];
  readonly operations?: readonly Operation[];
  readonly contextTokens?: number;
  readonly maxOutputTokens?: number;
  readonly tools?: boolean;
  readonly images?: boolean;
  readonly reasoning?: boolean;
  readonly temperature?: boolean;
  readonly price?: Price;
  /** Overrides the provider's: Ollama also lists models that run in its cloud. */
  readonly location?: 'local' | 'cloud';
}

export function canChat({ operations }: Pick<ModelInfo, 'operations'>): boolean {
  return operations?.includes('chat') ?? true;
}

export interface QuotaWindow {
  /** Such as `5 hours`. */
  readonly name: string;
  /** From 0 to 1. */
  readonly used: number;
  readonly resetsAt?: number;
  readonly durationMs?: number;
}

/** What a vendor says of a plan. All times in the gateway are milliseconds since the epoch. */
export interface QuotaReport {
  readonly plan?: string;
  readonly windows: readonly QuotaWindow[];
  /** Use past the plan would be charged for, not refused. */
  readonly chargesPastLimit?: boolean;
  /** The vendor charged for the last call. */
  readonly charged?: boolean;
}

export interface CallContext {
  readonly signal: AbortSignal;
  readonly caller: Caller;
  readonly model: ModelInfo;
  /** Add what could not be carried to this upstream, before the first content. */
  readonly dropped: Set<string>;
}

export interface ProviderStatus {
  readonly state: 'ready' | 'signed_out' | 'incompatible' | 'missing' | 'failed';
  readonly version?: string;
  readonly plan?: string;
  /** The cause and the next step. */
  readonly problem?: string;
  /** What the user should know though it works, such as a file that the CLI cannot be kept from reading. */
  readonly warnings?: readonly string[];
}

export interface EmbeddingRequest {
  readonly model: string;
  readonly inputs: readonly string[];
  readonly dimensions?: number;
  readonly extra?: JsonObject;
}

export interface Embeddings {
  readonly vectors: readonly Float32Array[];
  readonly usage?: Usage;
}

export interface Provider {
  readonly name: string;
  readonly display: string;
  readonly kind: string;
  readonly location: 'local' | 'cloud';
  readonly billing: 'subscription' | 'metered' | 'free';
  /** The account whose plan it draws on, such as `openai`. */
  readonly pool?: string;
  /** False for a key that was merely found in the environment, which serves only calls that name its provider. */
  readonly chosen: boolean;
  /** It also takes model names that `models` does not list. */
  readonly acceptsAnyModel?: boolean;
  /** Asks the upstream each time; the catalog remembers the result. */
  models(): Promise<readonly ModelInfo[]>;
  chat?(request: ChatRequest, context: CallContext): EventStream;
  /** Continues raw text. The request is one user message whose parts are the prefix and, if given, the suffix. */
  complete?(request: ChatRequest, context: CallContext): EventStream;
  embed?(request: EmbeddingRequest, context: CallContext): Promise<Embeddings>;
  /** The list price in US dollars, also where a plan pays for the call. Undefined when unknown. */
  listPrice?(model: ModelInfo, usage: Usage): number | undefined;
  status?(): Promise<ProviderStatus>;
  /** Asks the vendor what is left, without spending any of it. */
  quota?(): Promise<QuotaReport | undefined>;
  close?(): Promise<void>;
}

/** A model at a provider. */
export interface Target {
  /** `provider/model`, or `echo`. */
  readonly id: string;
  readonly provider: Provider;
  readonly model: ModelInfo;
}

export function isLocal({ provider, model }: Target): boolean {
  return (model.location ?? provider.location) === 'local';
}

export interface Catalog {
  providers(): readonly Provider[];
  /** Every listed model, `echo` included. The same array until something changes. */
  targets(): Promise<readonly Target[]>;
  /** Looks up `provider/model` or `echo`, waiting for that provider's list alone. */
  find(id: string): Promise<Target | undefined>;
}

export type Environment = Readonly<Record<string, string | undefined>>;

/** Takes lines that hold no prompt, answer or key. */
export type Log = (level: 'info' | 'warn' | 'error', message: string) => void;
