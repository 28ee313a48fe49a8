import { type FileHandle, open, rm } from 'node:fs/promises';
import type { CallRecord } from '../../core/call.ts';
import type { GatewayError } from '../../core/errors.ts';
import { digestOf } from '../../core/memo.ts';
import type { Log } from '../../core/provider.ts';
import { makeFolder, OWNER_ONLY, replaceFile, storeClosed, storedFile, writeFailure } from '../files.ts';
import { compactFrame } from '../frames.ts';
import { newestMessages, type Piece, pack } from '../packing.ts';
import { groupCommits, repeat, takeTurns } from '../scheduling.ts';
import { DAY_MS } from '../totals.ts';
import { createTally, type Manifest, saveManifest, type Tally } from './manifest.ts';
import { segmentFile } from './segment-files.ts';

/** Small segments keep an index quick to open, and a deletion quick to rewrite. */
const MAX_CALLS = 5000;
const MAX_WEIGHT = 16 * 2 ** 20;
/** About what can be indexed in the time that the worker takes to start. */
const BACKLOG_WEIGHT = 2 ** 19;
const SYNC_MS = 1000;
const PROBE_BYTES = 2 ** 18;

interface OpenSegment {
  readonly segment: number;
  /** The time of its first call. */
  readonly began: number;
  readonly file: FileHandle;
  readonly tally: Tally;
  /** By digest. */
  readonly pieces: Map<string, { readonly key: number; readonly length: number }>;
  keys: number;
  /** The characters that the log and its index hold, before compression. */
  weight: number;
  /** Its weight when it was last handed over to be indexed. */
  handedOver: number;
  synced: boolean;
}

export interface Writer {
  assertWritable(): void;
  append(record: CallRecord): Promise<void>;
  /** Ends the open segment, or only that one if it is named. The next call starts another. */
  seal(segment?: number): Promise<void>;
  /** The open segment, if it has grown much since it was last given. */
  takeBacklog(): number | undefined;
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

function hasRoom({ tally, weight, began }: OpenSegment, time: number): boolean {
  return tally.manifest.calls < MAX_CALLS && weight < MAX_WEIGHT && Math.abs(time - began) < DAY_MS;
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
  let closed = false;

  async function begin(began: number): Promise<OpenSegment> {
    await seal();
    await makeFolder(folder);
    const segment = ++lastSegment;
    const file = await open(segmentFile(folder, segment, 'log'), 'ax', OWNER_ONLY);
    const empty = { tally: createTally(), pieces: new Map(), keys: 0, weight: 0, handedOver: 0, synced: true };
    current = { segment, began, file, ...empty };
    return current;
  }

  async function seal(): Promise<void> {
    if (!current) return;
    const { segment, file, tally } = current;
    current = undefined;
    await file.datasync().finally(() => file.close());
    await saveManifest(folder, segment, tally.manifest);
  }

  /** Takes from the front of `pending` what fits in one segment. */
  async function writeSome(pending: CallRecord[]): Promise<void> {
    const time = pending[0]?.time ?? 0;
    const target = current && hasRoom(current, time) ? current : await begin(time);
    const frames: (string | Promise<string>)[][] = [];
    for (const record of pending) {
      if (frames.length && !hasRoom(target, record.time)) break;
      frames.push(framesOf(record, target));
    }
    const all = frames.flat();
    const ready = all.every((frame) => typeof frame === 'string') ? all : await Promise.all(all);
    await writeAll(target.file, Buffer.from(ready.join('')));
    target.synced = false;
    for (const record of pending.splice(0, frames.length)) target.tally.add(record);
    manifests.set(target.segment, target.tally.manifest);
  }

  async function commit(records: readonly CallRecord[]): Promise<void> {
    const pending = [...records];
    while (pending.length) await writeSome(pending).catch(abandon);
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

  const append = groupCommits(inTurn, commit);
  return {
    assertWritable() {
      if (closed) throw storeClosed();
      if (failure) throw failure;
    },
    append: (record) => (closed ? Promise.reject(storeClosed()) : append(record)),
    seal: (segment) => inTurn(() => (segment === undefined || segment === current?.segment ? seal() : undefined)),
    takeBacklog() {
      if (!current || current.weight - current.handedOver < BACKLOG_WEIGHT) return undefined;
      current.handedOver = current.weight;
      return current.segment;
    },
    async close() {
      closed = true;
      await stopSyncing();
      await inTurn(seal);
    },
  };
}
