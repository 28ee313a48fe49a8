import assert from 'node:assert/strict';
import * as z from 'zod';
import { answerStream, textAnswer } from '../../src/core/answer.ts';
import type { CallSummary } from '../../src/core/call.ts';
import { type Caller, OWNER_CALLER } from '../../src/core/caller.ts';
import { GatewayError } from '../../src/core/errors.ts';
import type { Catalog, ModelInfo, Provider, Target } from '../../src/core/provider.ts';
import { type ChatRequest, promptRequest } from '../../src/core/request.ts';
import type { RouteQuery } from '../../src/routing/contract.ts';
import { createRouting, type RoutingOptions } from '../../src/routing/index.ts';
import { routingShape } from '../../src/routing/settings.ts';

export const START = Date.parse('2027-03-10T12:00:00Z');
export const MEMBER: Caller = { user: 'member', name: 'member', role: 'member' };
export const client = (name: string): Caller => ({ user: 'owner', name, role: 'client' });

export type Listed = Provider & { listed: ModelInfo[] };

export function provider(name: string, models: (string | ModelInfo)[], fields: Partial<Provider> = {}): Listed {
  const listed = models.map((model) => (typeof model === 'string' ? { name: model } : model));
  return {
    name,
    display: name,
    kind: 'openai',
    location: 'cloud',
    billing: 'metered',
    chosen: true,
    listed,
    models: async () => listed,
    chat: () => answerStream(textAnswer('Hello.')),
    complete: () => answerStream(textAnswer('Hello.')),
    embed: async () => ({ vectors: [] }),
    listPrice: ({ price }, usage) =>
      price && (price.input * usage.inputTokens + price.output * usage.outputTokens) / 1e6,
    ...fields,
  };
}

export const PLAN = { billing: 'subscription' } as const;
export const LOCAL = { billing: 'free', location: 'local' } as const;

function catalogOf(providers: Listed[]): Catalog {
  const echo = provider('echo', ['echo'], LOCAL);
  const all = [...providers, echo];
  const targets = all.flatMap((provider) =>
    provider.listed.map((model) => ({
      id: provider === echo ? 'echo' : `${provider.name}/${model.name}`,
      provider,
      model,
    })),
  );
  return {
    providers: () => all,
    targets: async () => targets,
    find: async (id) => targets.find((each) => each.id === id),
  };
}

/** State and history in memory, for tests with a clock of their own. */
function memoryStorage(history: CallSummary[]): RoutingOptions['storage'] {
  function collection() {
    const values = new Map<string, unknown>();
    return {
      get: async (_: string, key: string) => values.get(key),
      list: async (user: string) => [...values].map(([key, value]) => ({ user, key, value })),
      async update(_: string, key: string, change: (value: unknown) => unknown) {
        const value = change(values.get(key));
        if (value === undefined) values.delete(key);
        else values.set(key, value);
        return value;
      },
    };
  }
  const collections: Record<string, unknown> = {};
  const list = async ({ since }: any) => ({ calls: history.filter(({ time }) => time >= since).reverse() });
  return {
    state: { collection: (name: string) => (collections[name] ??= collection()) },
    calls: { list, totals: async () => [] },
  } as any;
}

export function seededRandom(seed: number): () => number {
  let state = seed;
  return () => {
    state = (state + 0x9e3779b9) | 0;
    let mixed = Math.imul(state ^ (state >>> 16), 0x21f0aaad);
    mixed = Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97);
    return ((mixed ^ (mixed >>> 15)) >>> 0) / 2 ** 32;
  };
}

let summaries = 0;

export function summary(fields: Partial<CallSummary>): CallSummary {
  const id = `call-${++summaries}`;
  return {
    id,
    time: START,
    user: 'owner',
    caller: 'owner',
    entry: 'openai-chat',
    operation: 'chat',
    requestedModel: 'auto',
    model: 'work/large',
    task: 'chat',
    status: 'ok',
    finishReason: 'stop',
    cache: 'bypass',
    inputTokens: 1000,
    outputTokens: 300,
    cost: 0,
    durationMs: 1000,
    redacted: 0,
    flagged: false,
    preview: '',
    fingerprint: id,
    ...fields,
  };
}

export type Ask = Partial<Omit<RouteQuery, 'request'>> & { request?: Partial<ChatRequest> };

/** Routing over made-up providers. Its only timer is unreferenced, so it needs no closing. */
export function rig(providers: Listed[], given: object = {}, options: Partial<RoutingOptions> = {}) {
  const parse = (settings: object) => z.object(routingShape).parse(settings);
  let settings = parse(given);
  const clock = { now: START };
  const history: CallSummary[] = [];
  const catalog = options.catalog ?? catalogOf(providers);
  const storage = options.storage ?? memoryStorage(history);
  const routing = createRouting({
    catalog,
    storage,
    settings: () => settings,
    log: () => {},
    changed: () => {},
    now: () => clock.now,
    random: seededRandom(1),
    ...options,
  });
  const route = (model: string, { request, ...query }: Ask = {}) =>
    routing.router.route({
      request: { ...promptRequest(model, 'Hello'), ...request },
      caller: OWNER_CALLER,
      task: 'chat',
      operation: 'chat',
      ...query,
    });
  const target = async (id: string) => (await catalog.find(id)) as Target;
  return {
    ...routing,
    catalog,
    storage,
    clock,
    history,
    route,
    target,
    configure(next: object) {
      settings = parse(next);
    },
    /** Every model that the call would try, in order. */
    async chain(model: string, ask?: Ask) {
      const { targets, fallbacks } = await route(model, ask);
      return [...targets, ...((await fallbacks?.()) ?? [])].map(({ id }) => id);
    },
    first: async (model: string, ask?: Ask) => (await route(model, ask)).targets[0]!.id,
    admit: async (id: string, caller = OWNER_CALLER, request: Partial<ChatRequest> = {}) =>
      routing.wallet.admit(await target(id), caller, { ...promptRequest(id, 'Hello'), ...request }),
  };
}

export type Rig = ReturnType<typeof rig>;

export async function failure(pending: Promise<unknown>): Promise<GatewayError> {
  const error = await pending.then(
    () => assert.fail('It did not fail.'),
    (error) => error,
  );
  assert.ok(error instanceof GatewayError, error);
  return error;
}
