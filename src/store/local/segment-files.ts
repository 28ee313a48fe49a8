import { rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import type { CallRecord } from '../../core/call.ts';
import { listStored, storedFile, unlessMissing } from '../files.ts';
import { frameValue, readFrameFile } from '../frames.ts';
import { type PackedCall, unpack, withRating } from '../packing.ts';

/** The log is the record. The other two are made from it, and made again when missing or damaged. */
type SegmentFile = 'log' | 'manifest' | 'index';

export function historyFolder(dataDir: string): string {
  return join(dataDir, 'history');
}

export function segmentFile(folder: string, segment: number, ending: SegmentFile): string {
  return storedFile(folder, String(segment).padStart(8, '0'), ending);
}

export async function listSegments(folder: string, ending: SegmentFile = 'log'): Promise<number[]> {
  const stems = await listStored(folder, ending);
  return stems
    .filter((stem) => /^\d{8}$/.test(stem))
    .map(Number)
    .sort((a, b) => a - b);
}

export async function segmentBytes(folder: string, segment: number): Promise<number> {
  const files = (['log', 'manifest', 'index'] as const).map((ending) => segmentFile(folder, segment, ending));
  const stats = await Promise.all(files.map((file) => unlessMissing(stat(file))));
  return stats.reduce((bytes, file) => bytes + (file?.size ?? 0), 0);
}

export function removeSegmentFile(folder: string, segment: number, ending: SegmentFile): Promise<void> {
  return rm(segmentFile(folder, segment, ending), { force: true });
}

/** Every call of a segment, from its log alone. */
export async function readSegment(folder: string, segment: number): Promise<CallRecord[]> {
  const pieces = new Map<number, unknown>();
  const calls = new Map<number, CallRecord>();
  for (const frame of await readFrameFile(segmentFile(folder, segment, 'log'))) {
    const { kind, key } = frame;
    const call = calls.get(key);
    if (kind === 'piece') pieces.set(key, frameValue(frame));
    else if (kind === 'call')
      calls.set(
        key,
        unpack(frameValue<PackedCall<number>>(frame), (piece) => pieces.get(piece)),
      );
    else if (call) calls.set(key, withRating(call, frameValue(frame)));
  }
  return [...calls.values()];
}
