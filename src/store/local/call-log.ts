import pLimit from 'p-limit';
import type { CallLog } from '../../core/storage.ts';
import type { CallSelector } from '../call-table.ts';
import type { StoreOptions } from '../options.ts';
import { retain } from '../retention.ts';
import { repeat, takeTurns } from '../scheduling.ts';
import { dayOf, totalsOf } from '../totals.ts';
import { type Candidate, listCalls } from './listing.ts';
import { countCandidates, type Manifest, readManifest } from './manifest.ts';
import { historyFolder, listSegments, segmentBytes } from './segment-files.ts';
import { createIndexWorker } from './worker-client.ts';
import { createWriter } from './writer.ts';

const TIDY_MS = 60_000;
/** Indexing ahead of need must not compete with a burst of calls. A query indexes whatever it finds missing. */
const INDEXED_PER_TIDY = 10;
const FILES_AT_ONCE = 16;

export function createLocalCallLog(
  { dataDir, settings, log }: StoreOptions,
  segments: readonly number[],
): CallLog & { close(): Promise<void> } {
  const folder = historyFolder(dataDir);
  /** Undefined until first needed. */
  const manifests = new Map<number, Manifest | undefined>(segments.map((segment) => [segment, undefined]));
  const writer = createWriter(folder, manifests, log);
  const worker = createIndexWorker(folder);
  /** Keeps a manifest from being read while its segment is rewritten. */
  const inTurn = takeTurns();
  const sideBySide = pLimit(FILES_AT_ONCE);
  let lastFound = 0;

  async function load(segment: number): Promise<void> {
    const manifest = (await readManifest(folder, segment)) ?? (await worker.run('survey', segment));
    if (manifest) manifests.set(segment, manifest);
    else manifests.delete(segment);
  }

  /** Every segment, in order of its newest call. */
  async function survey(selector: CallSelector = {}): Promise<Candidate[]> {
    const found: Candidate[] = [];
    const unread: number[] = [];
    for (const [segment, manifest] of manifests) {
      if (manifest) found.push({ segment, manifest, calls: countCandidates(manifest, selector) });
      else unread.push(segment);
    }
    if (!unread.length) return found.sort((a, b) => b.manifest.newest - a.manifest.newest);
    await Promise.all(unread.map((segment) => sideBySide(load, segment)));
    return survey(selector);
  }

  async function candidates(selector: CallSelector): Promise<Candidate[]> {
    return (await inTurn(() => survey(selector))).filter(({ calls }) => calls > 0);
  }

  async function firstFound<Found>(
    selector: CallSelector,
    look: (segment: number) => Promise<Found>,
  ): Promise<Found | undefined> {
    // An export reads call after call from one segment, and must not search all the others for each.
    const last = manifests.get(lastFound);
    const nearby = last && countCandidates(last, selector) > 0 && (await look(lastFound));
    if (nearby) return nearby;
    for (const { segment } of await candidates(selector)) {
      const found = await look(segment);
      lastFound = segment;
      if (found) return found;
    }
    return undefined;
  }

  async function drop(segment: number): Promise<number> {
    await writer.seal(segment);
    const calls = manifests.get(segment)?.calls ?? 0;
    await worker.run('drop', segment);
    manifests.delete(segment);
    return calls;
  }

  async function remove(segment: number, which: CallSelector): Promise<number> {
    await writer.seal(segment);
    manifests.set(segment, undefined);
    return worker.run('remove', segment, which);
  }

  function size(): ReturnType<CallLog['size']> {
    return inTurn(async () => {
      const sizes = (await survey()).map(({ segment, manifest }) =>
        sideBySide(async () => ({ ...manifest, segment, bytes: await segmentBytes(folder, segment) })),
      );
      return retain(await Promise.all(sizes), settings(), drop);
    });
  }

  const stopTidying = repeat(TIDY_MS, log, async () => {
    await size();
    // The first page after a pause would otherwise wait for the whole of the open segment to be indexed.
    const growing = writer.takeBacklog();
    if (growing !== undefined) await worker.run('index', growing);
    const indexed = new Set(await listSegments(folder, 'index'));
    const due = (await listSegments(folder, 'manifest')).filter((segment) => !indexed.has(segment));
    for (const segment of due.slice(-INDEXED_PER_TIDY)) await worker.run('index', segment);
  });

  return {
    assertWritable: writer.assertWritable,
    append: writer.append,
    size,
    get: (id, user) => firstFound({ id, user }, (segment) => worker.run('get', segment, { id, user })),
    list: async (query, signal) => listCalls(await candidates(query), query, worker, signal),
    async totals({ user, since = 0 }) {
      const groups = (await candidates({ user })).flatMap(({ manifest }) => manifest.groups);
      return totalsOf(groups.filter((group) => group.day >= dayOf(since) && (user ?? group.user) === group.user));
    },
    rate: async (id, rating, user) =>
      (await firstFound({ id, user }, (segment) => worker.run('rate', segment, { id, user }, rating ?? null))) ?? false,
    delete: (which) =>
      inTurn(async () => {
        const everything = which.id === undefined && which.user === undefined;
        let removed = 0;
        for (const { segment, calls } of await survey(which)) {
          if (everything) removed += await drop(segment);
          else if (calls) removed += await remove(segment, which);
        }
        return removed;
      }),
    async close() {
      await stopTidying();
      await inTurn(() => writer.close().finally(worker.close));
    },
  };
}
