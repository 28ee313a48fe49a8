import type { TaskType } from '../core/call.ts';
import type { Caller } from '../core/caller.ts';
import type { GatewayError } from '../core/errors.ts';
import type { EventStream } from '../core/events.ts';
import type { Operation, QuotaReport, QuotaWindow, Target } from '../core/provider.ts';
import type { ChatRequest } from '../core/request.ts';

export interface RouteQuery {
  readonly request: ChatRequest;
  readonly caller: Caller;
  readonly task: TaskType;
  readonly operation: Operation;
}

export interface Route {
  /** The first choice, then its fallbacks. Never empty. */
  readonly targets: readonly Target[];
  /** Why, in a sentence for the audit. */
  readonly reason: string;
}

export interface Router {
  /** Resolves any model name. Fails with a 404 that lists near matches, or with why the named model cannot do the call. */
  route(query: RouteQuery): Promise<Route>;
}

export interface Dispatcher {
  /**
   * Runs `open` behind the target's circuit breaker, with retries and time-outs, and resolves at the first content.
   * The signal given to `open` also aborts when the reader leaves the stream early.
   */
  send(target: Target, signal: AbortSignal, open: (signal: AbortSignal) => EventStream): Promise<EventStream>;
  breakers(): Readonly<Record<string, 'closed' | 'open' | 'half-open'>>;
}

export interface Ticket {
  /** Called once, however the attempt ended. `served` is whether the upstream generated anything. */
  settle(outcome: {
    readonly served: boolean;
    readonly cost: number | null;
    readonly error?: GatewayError;
  }): Promise<void>;
}

export interface PoolView {
  readonly name: string;
  readonly providers: readonly string[];
  readonly plan?: string;
  readonly source: 'vendor' | 'estimate' | 'unknown';
  /** When the figures were true. */
  readonly asOf?: number;
  /** The share left in the tightest window. */
  readonly left?: number;
  readonly windows: readonly (QuotaWindow & { readonly runsDryAt?: number })[];
  readonly stopped?: { readonly reason: string; readonly until?: number };
  readonly callers: readonly { readonly name: string; readonly calls: number }[];
}

export interface BudgetView {
  readonly scope: 'provider' | 'caller';
  readonly name: string;
  readonly period: 'day' | 'month';
  readonly limit: number;
  readonly spent: number;
  readonly resetsAt: number;
}

export interface WalletView {
  readonly pools: readonly PoolView[];
  readonly budgets: readonly BudgetView[];
}

export interface Wallet {
  /** Reserves room for one attempt, or fails with `quota_exhausted` and the time to wait. */
  admit(target: Target, caller: Caller, request: ChatRequest): Promise<Ticket>;
  report(pool: string, report: QuotaReport): Promise<void>;
  view(): Promise<WalletView>;
}
