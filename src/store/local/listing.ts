import type { CallFilter, CallPage, CallQuery } from '../../core/storage.ts';
import { type Hit, pageOf, parseCursor, searchesText } from '../paging.ts';
import type { Manifest } from './manifest.ts';
import type { IndexWorker } from './worker-client.ts';

export interface Candidate {
  readonly segment: number;
  readonly manifest: Manifest;
  /** How many of its calls can match, going by the manifest. */
  readonly calls: number;
}

function manifestDecides({ oldest, newest }: Manifest, filter: CallFilter): boolean {
  const { since = -Infinity, until = Infinity } = filter;
  return !searchesText(filter) && since <= oldest && newest < until;
}

/** Opens only the segments that can add to the page. `candidates` are in order of their newest call. */
export async function listCalls(
  candidates: readonly Candidate[],
  query: CallQuery,
  worker: IndexWorker,
  signal?: AbortSignal,
): Promise<CallPage> {
  const after = parseCursor(query.cursor);
  let hits: Hit[] = [];
  let total = 0;
  let partial = false;
  for (const { segment, manifest, calls } of candidates) {
    signal?.throwIfAborted();
    // A call is stored when it ends, under the time it began, so neighbouring segments overlap.
    const outranked = manifest.newest < (hits[query.limit]?.time ?? -Infinity);
    const passed = manifest.oldest > (after?.time ?? Infinity);
    const wanted = !outranked && !passed;
    if (!wanted && searchesText(query)) {
      partial = true;
      continue;
    }
    const matches = manifestDecides(manifest, query) ? calls : await worker.run('count', segment, query);
    total += matches;
    if (!wanted || !matches) continue;
    hits = [...hits, ...(await worker.run('page', segment, query))]
      .sort((a, b) => b.time - a.time || b.seq - a.seq)
      .slice(0, query.limit + 1);
  }
  return pageOf(hits, query.limit, total, partial);
}
