import { randomUUID } from 'node:crypto';
import { type Answer, answerStream } from '../../core/answer.ts';
import type { CacheOutcome, TaskType } from '../../core/call.ts';
import { type Caller, callerKey } from '../../core/caller.ts';
import { toGatewayError } from '../../core/errors.ts';
import type { EventStream } from '../../core/events.ts';
import type { Log, Operation, Target } from '../../core/provider.ts';
import type { ChatRequest } from '../../core/request.ts';
import type { CacheStore } from '../../core/storage.ts';
import type { CacheSettings } from '../settings.ts';
import { type Concealer, type Entry, isWorthKeeping } from './entry.ts';
import { requestKey } from './key.ts';
import { type Asked, type Embedder, nearestQuestion, questionOf, withQuestion } from './semantic.ts';
import { createSharedCalls } from './shared-calls.ts';

/** `use` caches at any temperature, `refresh` writes without reading, `skip` does neither. */
export type CacheWish = 'use' | 'refresh' | 'skip';

export interface CacheQuery {
  readonly caller: Caller;
  readonly target: Target;
  /** The provider's settings. With another address or other overrides, the same name is another model. */
  readonly setup?: unknown;
  readonly operation: Operation;
  readonly task: TaskType;
  /** As the model would get it. */
  readonly request: ChatRequest;
  readonly screening: Concealer;
  readonly sentRedacted: boolean;
  readonly maxAgeMs?: number;
  readonly refresh: boolean;
  readonly signal: AbortSignal;
  /** Kept with an answer, and filled from it. */
  readonly dropped: Set<string>;
  readonly embed: Embedder;
}

export interface Cached {
  readonly outcome: CacheOutcome;
  readonly events: EventStream;
}

export interface Cache {
  takes(request: ChatRequest, wish: CacheWish | undefined): boolean;
  /** Answers from the cache, or calls `ask` and keeps its answer. */
  serve(query: CacheQuery, ask: () => Promise<EventStream>): Promise<Cached>;
}

export function createCache(store: CacheStore, settings: () => CacheSettings, log: Log): Cache {
  const shared = createSharedCalls<Entry>();
  /** The audit has the rest of the request, so a plain hash would let a short value be found by trying. */
  const salt = randomUUID();

  /** A cache that is out of order costs a model call, never the answer. */
  function shrug(error: unknown): undefined {
    const { kind } = toGatewayError(error);
    if (kind !== 'cancelled') log('warn', `The cache was passed over (${kind}). The history shows failed embeddings.`);
  }

  async function read<Value>({ caller }: CacheQuery, key: string): Promise<Value | undefined> {
    const stored = await store.get(caller.user, key);
    return stored && JSON.parse(stored);
  }

  function write({ caller }: CacheQuery, key: string, value: unknown): Promise<void> {
    return store.set(caller.user, key, JSON.stringify(value), Math.ceil(settings().lifetimeSeconds * 1000));
  }

  async function freshEntry(query: CacheQuery, key: string): Promise<Entry | undefined> {
    const entry = await read<Entry>(query, key);
    const limitMs = Math.min(query.maxAgeMs ?? Infinity, settings().lifetimeSeconds * 1000);
    return entry && Date.now() - entry.time <= limitMs ? entry : undefined;
  }

  function scopeOf({ caller, target, setup, operation, screening, sentRedacted }: CacheQuery): string {
    const holdsValues = !sentRedacted && screening.placeholders.length > 0;
    return JSON.stringify([callerKey(caller), target.id, setup, operation, holdsValues && salt]);
  }

  function questionIn(query: CacheQuery): ReturnType<typeof questionOf> {
    const comparable = settings().semantic && query.operation === 'chat' && !query.screening.placeholders.length;
    return comparable ? questionOf(scopeOf(query), query.request, query.task) : undefined;
  }

  async function similarEntry(query: CacheQuery): Promise<Entry | undefined> {
    const question = questionIn(query);
    const earlier = question && (await read<Asked[]>(query, question.shelf));
    const nearest = earlier && (await nearestQuestion(question.text, earlier, query.embed, settings().similarity));
    return nearest && freshEntry(query, nearest.key);
  }

  async function keep(query: CacheQuery, key: string, entry: Entry): Promise<void> {
    if (!isWorthKeeping(entry, query.screening)) return;
    await write(query, key, entry);
    const question = questionIn(query);
    if (!question) return;
    const earlier = (await read<Asked[]>(query, question.shelf)) ?? [];
    await write(query, question.shelf, withQuestion(earlier, { text: question.text, key }));
  }

  function replay({ dropped }: CacheQuery, entry: Entry, outcome: CacheOutcome): Cached {
    for (const name of entry.dropped) dropped.add(name);
    return { outcome, events: answerStream(entry.answer) };
  }

  return {
    takes({ temperature, tools }, wish) {
      const { exact, semantic } = settings();
      if (!exact && !semantic) return false;
      // A tool that the vendor runs reads the world or acts on it, and a replay would do neither.
      return wish ? wish !== 'skip' : temperature === 0 && !tools.some(({ native }) => native);
    },

    async serve(query, ask) {
      const key = requestKey(scopeOf(query), query.request);
      if (!query.refresh) {
        const same = settings().exact && (await freshEntry(query, key).catch(shrug));
        if (same) return replay(query, same, 'hit');
        const similar = !shared.isUnderWay(key) && (await similarEntry(query).catch(shrug));
        if (similar) return replay(query, similar, 'semantic');
        while (settings().exact && shared.isUnderWay(key)) {
          const entry = await shared.join(key, query.signal);
          if (entry) return replay(query, entry, 'hit');
        }
      }
      query.signal.throwIfAborted();
      const events = await shared.lead(key, query.signal, ask, async (answer: Answer) => {
        const entry = { time: Date.now(), answer, dropped: [...query.dropped] };
        await keep(query, key, entry).catch(shrug);
        return entry;
      });
      return { outcome: query.refresh ? 'bypass' : 'miss', events };
    },
  };
}
