import type { HttpBindings } from '@hono/node-server';
import type { Context, Hono } from 'hono';
import type { Lending } from '../bridges/editor/index.ts';
import type { Config } from '../config/file.ts';
import type { Caller } from '../core/caller.ts';
import type { Log } from '../core/provider.ts';
import type { Storage } from '../core/storage.ts';
import type { Guards } from '../guards/contract.ts';
import type { Memory } from '../memory/index.ts';
import type { LiveCatalog } from '../pipeline/catalog.ts';
import type { Leaderboard } from '../pipeline/leaderboard.ts';
import type { Pipeline } from '../pipeline/pipeline.ts';
import type { Hooks } from '../plugins/index.ts';
import type { createRouting } from '../routing/index.ts';
import type { EventHub } from './events.ts';
import type { Metrics } from './metrics.ts';
import type { Tokens } from './tokens.ts';
import type { Users } from './users.ts';

/** Everything that a route may use. */
export interface Services {
  readonly config: Config;
  readonly storage: Storage;
  readonly catalog: LiveCatalog;
  readonly lending: Lending;
  readonly guards: Guards;
  readonly routing: ReturnType<typeof createRouting>;
  readonly pipeline: Pipeline;
  readonly leaderboard: Leaderboard;
  readonly memory: Memory;
  plugins(): Promise<Hooks> | undefined;
  readonly tokens: Tokens;
  readonly users: Users;
  readonly metrics: Metrics;
  readonly events: EventHub;
  readonly log: Log;
}

/** What the process that owns the gateway lets its routes do. */
export interface Owner {
  /** Answers a challenge in a way that only the holder of the data folder can. */
  prove(challenge: string): string;
  restart(): void;
}

interface AppEnv {
  Bindings: HttpBindings;
  Variables: { caller: Caller };
}

export type App = Hono<AppEnv>;
export type Ctx = Context<AppEnv>;
