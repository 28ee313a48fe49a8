/** What the worker thread does, each task to one segment. Tasks run one at a time. */
import { existsSync } from 'node:fs';
import { appendFile, stat } from 'node:fs/promises';
import { LRUCache } from 'lru-cache';
import type { CallRecord } from '../../core/call.ts';
import type { CallFilter, CallQuery } from '../../core/storage.ts';
import { type CallSelector, matching, onePage } from '../call-table.ts';
import { replaceFile, unlessMissing, writeFailure } from '../files.ts';
import { encodeFrame, type Frame, frameValue, readFrameFile } from '../frames.ts';
import { keysOf, type PackedCall, summaryOf, unpack, withRating } from '../packing.ts';
import type { Hit } from '../paging.ts';
import { createTally, type Manifest, saveManifest } from './manifest.ts';
import { removeSegmentFile, segmentFile } from './segment-files.ts';
import { keyOfCall, openIndex, type SegmentIndex } from './segment-index.ts';
import { type IndexTables, queries, select } from './sqlite.ts';

const OPEN_INDEXES = 3;
const LOCATION = ['seq', 'time', 'rating', 'offset', 'length'] as const;

type Located = Pick<IndexTables['calls'], (typeof LOCATION)[number]>;
type Doomed = Pick<CallSelector, 'id' | 'user'>;

export interface SegmentTasks {
  /** Reads a finished segment's manifest off its log, and saves it. Undefined if the log is gone. */
  survey(segment: number): Promise<Manifest | undefined>;
  /** Brings the index on disk up to date, also that of the open segment. */
  index(segment: number): Promise<void>;
  count(segment: number, filter: CallFilter): Promise<number>;
  page(segment: number, query: CallQuery): Promise<Hit[]>;
  get(segment: number, selector: CallSelector): Promise<CallRecord | undefined>;
  rate(segment: number, selector: CallSelector, rating: 1 | -1 | null): Promise<boolean>;
  /** Rewrites a finished segment without some calls, and gives how many went. */
  remove(segment: number, doomed: Doomed): Promise<number>;
  drop(segment: number): Promise<void>;
}

/** The frames of the other calls, with their ratings and the pieces that they still use. */
function without(frames: readonly Frame[], { id, user }: Doomed): { kept: Frame[]; removed: number } {
  const needed = new Set<number>();
  let removed = 0;
  for (const frame of frames.filter(({ kind }) => kind === 'call')) {
    const call = frameValue<PackedCall<number>>(frame);
    if ((id ?? call.id) === call.id && (user ?? call.user) === call.user) removed++;
    else for (const key of [frame.key, ...keysOf(call)]) needed.add(key);
  }
  return { kept: frames.filter(({ key }) => needed.has(key)), removed };
}

export function createSegmentTasks(folder: string): SegmentTasks {
  const indexes = new LRUCache<number, SegmentIndex>({ max: OPEN_INDEXES, dispose: (index) => index.close() });
  const logOf = (segment: number): string => segmentFile(folder, segment, 'log');

  /** Undefined for a segment that was dropped while the task waited. */
  async function indexOf(segment: number): Promise<SegmentIndex | undefined> {
    if (!existsSync(logOf(segment))) return undefined;
    const index = indexes.get(segment) ?? (await openIndex(folder, segment));
    indexes.set(segment, index);
    try {
      index.catchUp();
    } catch (error) {
      indexes.delete(segment);
      throw error;
    }
    if (existsSync(segmentFile(folder, segment, 'manifest'))) await index.save();
    return index;
  }

  function locate({ database }: SegmentIndex, selector: CallSelector): Located | undefined {
    return select(database, queries.selectFrom('calls').select(LOCATION).where(matching(selector)).limit(1))[0];
  }

  /** Comes before any change to the log, so that no crash can leave an index that remembers more. */
  async function forget(segment: number): Promise<void> {
    indexes.delete(segment);
    await removeSegmentFile(folder, segment, 'index');
    await removeSegmentFile(folder, segment, 'manifest');
  }

  async function drop(segment: number): Promise<void> {
    await forget(segment);
    await removeSegmentFile(folder, segment, 'log');
  }

  return {
    drop,
    async survey(segment) {
      const file = await unlessMissing(stat(logOf(segment)));
      if (!file) return undefined;
      const { manifest, add } = createTally();
      for (const frame of await readFrameFile(logOf(segment))) if (frame.kind === 'call') add(frameValue(frame));
      // A log with no readable call is not ours to throw away before its time.
      if (!manifest.calls) manifest.newest = file.mtimeMs;
      await saveManifest(folder, segment, manifest);
      return manifest;
    },
    async index(segment) {
      const inUse = indexes.has(segment);
      await (await indexOf(segment))?.save();
      // WebAssembly's memory never shrinks, so work ahead of need holds one index at a time.
      if (!inUse) indexes.delete(segment);
    },
    async count(segment, filter) {
      const index = await indexOf(segment);
      const query = queries
        .selectFrom('calls')
        .select(queries.fn.countAll<number>().as('calls'))
        .where(matching(filter));
      return (index && select(index.database, query)[0]?.calls) ?? 0;
    },
    async page(segment, query) {
      const index = await indexOf(segment);
      if (!index) return [];
      return select(index.database, onePage(queries.selectFrom('calls'), query).select(LOCATION)).flatMap((row) => {
        const call = index.read<PackedCall<number>>(row);
        return call ? [{ time: row.time, seq: row.seq, call: withRating(summaryOf(call), row.rating) }] : [];
      });
    },
    async get(segment, selector) {
      const index = await indexOf(segment);
      const row = index && locate(index, selector);
      const call = row && index.read<PackedCall<number>>(row);
      return call && withRating(unpack(call, index.piece), row.rating);
    },
    async rate(segment, selector, rating) {
      const index = await indexOf(segment);
      const row = index && locate(index, selector);
      if (!row) return false;
      // One write in append mode cannot land inside a frame that the main thread is writing.
      const frame = encodeFrame('rating', keyOfCall(row.seq), JSON.stringify(rating));
      await appendFile(logOf(segment), frame).catch((error) => Promise.reject(writeFailure(folder, error)));
      return true;
    },
    async remove(segment, doomed) {
      const { kept, removed } = without(await readFrameFile(logOf(segment)), doomed);
      await forget(segment);
      if (kept.length) await replaceFile(logOf(segment), Buffer.concat(kept.map(({ bytes }) => bytes)));
      else await drop(segment);
      return removed;
    },
  };
}
