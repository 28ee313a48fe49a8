/** What a segment holds, in brief: enough to total the history, and to know which segments a query can pass over. */
import { crc32 } from 'node:zlib';
import type { CallSummary } from '../../core/call.ts';
import type { CallSelector } from '../call-table.ts';
import { replaceFile } from '../files.ts';
import { encodeFrame, readFramedValue } from '../frames.ts';
import { addSums, dayOf, type Group, measure } from '../totals.ts';
import { segmentFile } from './segment-files.ts';

const FACETS = ['user', 'model', 'caller', 'status', 'task', 'flagged'] as const;

export interface Manifest {
  calls: number;
  oldest: number;
  newest: number;
  /** A short tag for each call's id, end to end. */
  tags: string;
  readonly groups: (Group & Pick<CallSummary, (typeof FACETS)[number]>)[];
}

export interface Tally {
  readonly manifest: Manifest;
  add(call: CallSummary): void;
}

function tagOf(id: string): string {
  return crc32(id).toString(36).slice(-5);
}

export function createTally(): Tally {
  const manifest: Manifest = { calls: 0, oldest: 0, newest: 0, tags: '', groups: [] };
  const groups = new Map<string, Group>();
  return {
    manifest,
    add(call) {
      const { time, user, model, caller, status, task, flagged } = call;
      manifest.oldest = manifest.calls++ ? Math.min(manifest.oldest, time) : time;
      manifest.newest = Math.max(manifest.newest, time);
      manifest.tags += tagOf(call.id);
      const day = dayOf(time);
      const key = JSON.stringify([day, user, model, caller, status, task, flagged]);
      const known = groups.get(key);
      if (known) return addSums(known.sums, measure(call));
      const group = { day, user, model, caller, status, task, flagged, sums: measure(call) };
      groups.set(key, group);
      manifest.groups.push(group);
    },
  };
}

/** How many of a segment's calls can match, at most. */
export function countCandidates(manifest: Manifest, selector: CallSelector): number {
  const { id, since = -Infinity, until = Infinity } = selector;
  if (manifest.newest < since || manifest.oldest >= until) return 0;
  if (id !== undefined && !manifest.tags.includes(tagOf(id))) return 0;
  const facets = FACETS.filter((facet) => selector[facet] !== undefined);
  return manifest.groups
    .filter((group) => facets.every((facet) => group[facet] === selector[facet]))
    .reduce((calls, group) => calls + group.sums.calls, 0);
}

export function readManifest(folder: string, segment: number): Promise<Manifest | undefined> {
  return readFramedValue(segmentFile(folder, segment, 'manifest'));
}

/** Never fails: the log can give the manifest again. */
export async function saveManifest(folder: string, segment: number, manifest: Manifest): Promise<void> {
  const frame = encodeFrame('manifest', segment, JSON.stringify(manifest));
  await replaceFile(segmentFile(folder, segment, 'manifest'), frame).catch(() => {});
}
