import type { CallRecord, CallSummary, Savings, TaskType } from './call.ts';

/** Throughout, a `user` that is left out means every user, which only an admin may ask for. */
export interface CallFilter {
  readonly user?: string;
  /** Text to find in a call's newest messages or answer, its model or its caller, in any letter case. */
  readonly q?: string;
  /** Text to find in the reasoning trace alone. */
  readonly reasoning?: string;
  readonly model?: string;
  readonly caller?: string;
  readonly status?: CallSummary['status'];
  readonly task?: TaskType;
  readonly flagged?: boolean;
  readonly since?: number;
  /** Exclusive. */
  readonly until?: number;
}

export interface CallQuery extends CallFilter {
  readonly limit: number;
  /** The `next` of the page before. */
  readonly cursor?: string;
}

export interface CallPage {
  /** Newest first. */
  readonly calls: readonly CallSummary[];
  readonly total: number;
  /** A text search stopped once it had a page, so `total` is a lower bound. */
  readonly partial?: boolean;
  readonly next?: string;
}

/** One user's calls on one UTC day, to one model, from one caller. */
export interface CallTotals {
  /** `YYYY-MM-DD`. */
  readonly day: string;
  readonly user: string;
  readonly model: string;
  readonly caller: string;
  readonly calls: number;
  readonly errors: number;
  readonly cacheHits: number;
  readonly redacted: number;
  readonly inputTokens: number;
  readonly outputTokens: number;
  readonly cost: number;
  /** Calls whose price is unknown, and so is missing from `cost`. */
  readonly unpriced: number;
  readonly durationMs: number;
  readonly saved: Savings;
}

export interface CallLog {
  /** Fails when a call could not be recorded now, so that it is refused before it spends anything. */
  assertWritable(): void;
  /** Resolves once the call would survive a kill. */
  append(record: CallRecord): Promise<void>;
  get(id: string, user?: string): Promise<CallRecord | undefined>;
  /** A search for text may read the whole history, so it stops early where it can once `signal` aborts. */
  list(query: CallQuery, signal?: AbortSignal): Promise<CallPage>;
  /** Whole days, oldest first, from the UTC day that `since` falls on. */
  totals(filter: Pick<CallFilter, 'user' | 'since'>): Promise<readonly CallTotals[]>;
  /** Resolves to whether the call exists. */
  rate(id: string, rating: 1 | -1 | undefined, user?: string): Promise<boolean>;
  /** Removes one call, or all, from disk. Resolves to how many went. */
  delete(which: { readonly id?: string; readonly user?: string }): Promise<number>;
  /** Applies the limits of age and size, and measures what is left. */
  size(): Promise<{ readonly calls: number; readonly bytes: number; readonly oldest?: number }>;
}

/** Small JSON values, by user and key. They are replaced, never changed in place. Retention never touches them. */
export interface Collection<Value> {
  get(user: string, key: string): Promise<Value | undefined>;
  list(user?: string): Promise<readonly { readonly user: string; readonly key: string; readonly value: Value }[]>;
  /** Atomic, also among gateways that share a database. Returning undefined deletes; throwing changes nothing. */
  update<Next extends Value | undefined>(
    user: string,
    key: string,
    change: (current: Value | undefined) => Next,
  ): Promise<Next>;
}

export interface State {
  /**
   * An update is on disk when it resolves, and what it replaced is gone from disk. For counters that change with
   * every call, `lazy` lets a local store write up to a second later.
   */
  collection<Value>(name: string, options?: { readonly lazy?: boolean }): Collection<Value>;
}

/** Bounded, and free to forget. */
export interface CacheStore {
  get(user: string, key: string): Promise<string | undefined>;
  set(user: string, key: string, value: string, lifetimeMs: number): Promise<void>;
  clear(user?: string): Promise<void>;
}

export interface Storage {
  readonly calls: CallLog;
  readonly state: State;
  readonly cache: CacheStore;
  close(): Promise<void>;
}
