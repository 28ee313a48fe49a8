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
  /** `auto` may choose only among models on this machine. */
  readonly staysLocal?: boolean;
}

export interface Route {
  /** The models to try, in order. Never empty. */
  readonly targets: readonly Target[];
  /** More for when those have all failed. Finding them may ask their providers, so it waits until then. */
  readonly fallbacks?: () => Promise<readonly Target[]>;
  /** Why, in a sentence for the audit. */
  readonly reason: string;
  /** Call it with the target that answered, so that `auto` keeps the conversation there. */
  answeredBy?(target: Target): void;
}

export interface Router {
  /** Resolves any model name. Fails with a 404 that lists near matches, or with why the named model cannot do the call. */
  route(query: RouteQuery): Promise<Route>;
}

export interface SendOptions {
  /** The upstream is asked for a stream, so it need not be given the time of a whole answer to say something. */
  readonly stream?: boolean;
  /** Hears of each failure that is tried again, for the audit. */
  readonly onRetry?: (error: GatewayError) => void;
}

export type BreakerState = 'closed' | 'open' | 'half-open';

export interface Dispatcher {
  /**
   * Runs `open` behind the target's circuit breaker, with retries and time-outs, and resolves at the first content.
   * The signal given to `open` also aborts when the reader leaves the stream early.
   */
  send(
    target: Target,
    signal: AbortSignal,
    open: (signal: AbortSignal) => EventStream,
    options?: SendOptions,
  ): Promise<EventStream>;
  /** By model, for those that have been called. */
  breakers(): Readonly<Record<string, BreakerState>>;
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

/** `GET /api/dashboard/wallet?refresh=`. `POST /api/dashboard/wallet/pools/:name/resume` lifts a stop. */
export interface WalletView {
  readonly pools: readonly PoolView[];
  readonly budgets: readonly BudgetView[];
}

export interface Wallet {
  /** Reserves room for one attempt, or fails with `quota_exhausted` and the time to wait. */
  admit(target: Target, caller: Caller, request: ChatRequest): Promise<Ticket>;
  report(pool: string, report: QuotaReport): Promise<void>;
  /** With `refresh`, asks the vendors first, which may start their CLIs. */
  view(options?: { readonly refresh?: boolean }): Promise<WalletView>;
  resume(pool: string): Promise<void>;
}

export interface BeliefView {
  readonly model: string;
  /** This gateway's own calls. */
  readonly calls: number;
  /** How many calls the peers' reports count as. */
  readonly peerWeight: number;
  /** The estimated chance of success, from 0 to 1. */
  readonly success: number;
  /** US dollars for a typical call; for a subscription, the worth of the quota. */
  readonly cost: number;
  /** On the Pareto front: no other model is both likelier to succeed and cheaper. */
  readonly front: boolean;
  readonly chosen: boolean;
}

/** `GET /api/dashboard/routing`. `POST /api/dashboard/routing/learn` reads the history now, and gives the same. */
export interface RoutingView {
  readonly learning: boolean;
  readonly learnedAt?: number;
  readonly tasks: readonly { readonly task: TaskType; readonly models: readonly BeliefView[] }[];
  readonly breakers: Readonly<Record<string, BreakerState>>;
}

export interface FederationTotal {
  readonly task: TaskType;
  /** The name in the public price list, never the provider's own. */
  readonly model: string;
  readonly calls: number;
  readonly successes: number;
}

/** All that a gateway tells its peers. */
export interface FederationReport {
  readonly version: 1;
  /** Random, and made for this purpose alone. */
  readonly sender: string;
  readonly time: number;
  readonly totals: readonly FederationTotal[];
}

/** `GET /api/dashboard/federation`. `POST /api/dashboard/federation/send` sends now, and gives the same. */
export interface FederationView {
  readonly enabled: boolean;
  readonly report: FederationReport;
  readonly peers: readonly { readonly url: string; readonly sentAt?: number; readonly problem?: string }[];
  readonly received: readonly FederationReport[];
}
