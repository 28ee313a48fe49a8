/** The stages that make a call cheaper: compression and the gateway's own cache. */
import type { EventStream } from '../core/events.ts';
import { type EmbeddingRequest, isLocal, type Target } from '../core/provider.ts';
import { type ChatRequest, promptRequest } from '../core/request.ts';
import type { Router } from '../routing/contract.ts';
import { type Cache, compress, modeOf } from '../savings/index.ts';
import type { SavingsSettings } from '../savings/settings.ts';
import type { Cleared } from './attempts.ts';
import type { Embedded } from './embed.ts';
import type { Origin } from './job.ts';

export interface SavingServices {
  readonly cache: Cache;
  readonly router: Router;
  settings(): SavingsSettings & { readonly providers: Readonly<Record<string, unknown>> };
  embed(origin: Origin, request: EmbeddingRequest): Promise<Embedded>;
}

/** An embedding model that takes longer would cost more time than a hit saves. */
const EMBEDDING_TIMEOUT_MS = 10_000;

export async function compressed(
  { settings }: SavingServices,
  target: Target,
  request: ChatRequest,
  { call, progress }: Cleared,
): Promise<ChatRequest> {
  const { compression } = settings();
  const mode = modeOf(call.compression, call.caller, compression);
  if (mode === 'off' || call.internal || (call.operation ?? 'chat') !== 'chat') return request;
  const result = await compress(request, mode, compression, target.model);
  progress.compressedTokens = result.savedTokens;
  return result.request;
}

/** The answer from the cache, or else from `ask`. */
export async function cached(
  services: SavingServices,
  target: Target,
  request: ChatRequest,
  cleared: Cleared,
  ask: () => Promise<EventStream>,
): Promise<EventStream> {
  const { call, screening, progress, signal } = cleared;
  if (call.internal || call.send || !services.cache.takes(request, call.cache)) return ask();
  const { task, sentRedacted, dropped } = progress;
  const { outcome, events } = await services.cache.serve(
    {
      caller: call.caller,
      operation: call.operation ?? 'chat',
      refresh: call.cache === 'refresh',
      maxAgeMs: call.cacheMaxAgeMs,
      embed: (texts) => embedQuestions(services, target, texts, cleared),
      setup: services.settings().providers[target.provider.name],
      target,
      request,
      task,
      screening,
      sentRedacted,
      dropped,
      signal,
    },
    ask,
  );
  progress.cache = outcome;
  return events;
}

async function embedQuestions(
  { router, settings, embed }: SavingServices,
  asked: Target,
  inputs: readonly string[],
  { call: { caller }, progress, signal }: Cleared,
): Promise<readonly Float32Array[]> {
  let model = settings().cache.embeddingModel;
  if (model === 'auto' && isLocal(asked)) {
    const query = { request: promptRequest(model, ''), caller, task: progress.task, operation: 'embedding' } as const;
    const [embedder] = (await router.route({ ...query, staysLocal: true })).targets;
    model = (embedder as Target).id;
  }
  const patience = AbortSignal.any([signal, AbortSignal.timeout(EMBEDDING_TIMEOUT_MS)]);
  const origin = { caller, entry: 'cache', parent: progress.id, internal: true, signal: patience };
  return (await embed(origin, { model, inputs })).vectors;
}
