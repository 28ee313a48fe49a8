import { type FileHandle, open, rm } from 'node:fs/promises';
import type { CallRecord } from '../../core/call.ts';
import type { GatewayError } from '../../core/errors.ts';
import { digestOf } from '../../core/memo.ts';
import type { Log } from '../../core/provider.ts';
import { makeFolder, OWNER_ONLY, replaceFile, storedFile, writeFailure } from '../files.ts';
import { compactFrame } from '../frames.ts';
import { newestMessages, type Piece, pack } from '../packing.ts';
import { groupCommits, repeat, takeTurns } from '../scheduling.ts';
import { DAY_MS } from '../totals.ts';
import { createTally, type Manifest, saveManifest, type Tally } from './manifest.ts';
import { segmentFile } from './segment-files.ts';

/** Small segments keep an index quick to open, and a deletion quick to rewrite. */
const MAX_CALLS = 5000;
const MAX_WEIGHT = 16 * 2 ** 20;
const SYNC_MS = 1000;
const PROBE_BYTES = 2 ** 18;

interface OpenSegment {
  readonly segment: number;
  readonly file: FileHandle;
  readonly tally: Tally;
  /** By digest. */
  readonly pieces: Map<string, { readonly key: number; readonly length: number }>;
  keys: number;
  /** The characters that the log and its index hold, before compression. */
  weight: number;
  synced: boolean;
}

export interface Writer {
  assertWritable(): void;
  append(record: CallRecord): Promise<void>;
  /** Ends the open segment, or only that one if it is named. The next call starts another. */
  seal(segment?: number): Promise<void>;
  close(): Promise<void>;
}

function framesOf(record: CallRecord, target: OpenSegment): (string | Promise<string>)[] {
  const frames: (string | Promise<string>)[] = [];
  function addFrame(kind: 'piece' | 'call', value: object): { key: number; length: number } {
    const json = JSON.stringify(value);
    const key = target.keys++;
    frames.push(compactFrame(kind, key, json));
    target.weight += json.length;
    return { key, length: json.length };
  }
  function store(piece: Piece): { key: number; length: number } {
    const stored = target.pieces.get(digestOf(piece)) ?? addFrame('piece', piece);
    target.pieces.set(digestOf(piece), stored);
    return stored;
  }
  addFrame(
    'call',
    pack(record, (piece) => store(piece).key),
  );
  // The index repeats a call's newest messages, even where the log does not.
  for (const message of newestMessages(record.request.messages, (same) => same)) target.weight += store(message).length;
  return frames;
}

function hasRoom({ tally: { manifest }, weight }: OpenSegment, time: number): boolean {
  return manifest.calls < MAX_CALLS && weight < MAX_WEIGHT && Math.abs(time - manifest.oldest) < DAY_MS;
}

async function writeAll(file: FileHandle, bytes: Buffer): Promise<void> {
  for (let done = 0; done < bytes.length; ) done += (await file.write(bytes, done)).bytesWritten;
}

/**
 * Appends to a segment of its own and never to an earlier one, so opening reads nothing and a torn tail needs no repair.
 * It keeps its segments' entries in `manifests` current.
 */
export function createWriter(folder: string, manifests: Map<number, Manifest | undefined>, log: Log): Writer {
  const inTurn = takeTurns();
  let lastSegment = Math.max(0, ...manifests.keys());
  let current: OpenSegment | undefined;
  let failure: GatewayError | undefined;

  async function begin(): Promise<OpenSegment> {
    await seal();
    await makeFolder(folder);
    const segment = ++lastSegment;
    const file = await open(segmentFile(folder, segment, 'log'), 'ax', OWNER_ONLY);
    current = { segment, file, tally: createTally(), pieces: new Map(), keys: 0, weight: 0, synced: true };
    return current;
  }

  async function seal(): Promise<void> {
    if (!current) return;
    const { segment, file, tally } = current;
    current = undefined;
    await file.datasync().finally(() => file.close());
    await saveManifest(folder, segment, tally.manifest);
  }

  async function commit(records: readonly CallRecord[]): Promise<void> {
    const target = current && hasRoom(current, records[0]?.time ?? 0) ? current : await begin();
    const frames = records.flatMap((record) => framesOf(record, target));
    const ready = frames.every((frame) => typeof frame === 'string') ? frames : await Promise.all(frames);
    await writeAll(target.file, Buffer.from(ready.join('')));
    target.synced = false;
    for (const record of records) target.tally.add(record);
    manifests.set(target.segment, target.tally.manifest);
  }

  /** Part of a failed write may have landed, so only a reading of the log can say what the segment holds. */
  async function abandon(error: unknown): Promise<never> {
    const reason = writeFailure(folder, error);
    if (!failure) log('error', reason.message);
    failure = reason;
    const broken = current;
    current = undefined;
    await broken?.file.close().catch(() => {});
    if (broken) manifests.set(broken.segment, undefined);
    throw reason;
  }

  async function probe(): Promise<void> {
    const file = storedFile(folder, 'space', 'probe');
    await makeFolder(folder);
    await replaceFile(file, Buffer.alloc(PROBE_BYTES));
    await rm(file);
    failure = undefined;
    log('info', 'The history can be written again.');
  }

  const stopSyncing = repeat(SYNC_MS, log, async () => {
    if (failure) return probe().catch(() => {});
    if (!current || current.synced) return;
    current.synced = true;
    await current.file.datasync();
  });

  return {
    assertWritable() {
      if (failure) throw failure;
    },
    append: groupCommits(inTurn, (records) => commit(records).catch(abandon)),
    seal: (segment) => inTurn(() => (segment === undefined || segment === current?.segment ? seal() : undefined)),
    async close() {
      await stopSyncing();
      await inTurn(seal);
    },
  };
}
