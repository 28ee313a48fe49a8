import { closeSync, fstatSync, openSync, readSync, statSync } from 'node:fs';
import { crc32 } from 'node:zlib';
import type { Database } from 'sql.js';
import type { Message } from '../../core/request.ts';
import { callRow } from '../call-table.ts';
import { readIfPresent, replaceFile } from '../files.ts';
import { type Frame, frameValue, readFrames } from '../frames.ts';
import { LOST_MESSAGE, newestMessages, type PackedCall } from '../packing.ts';
import { segmentFile } from './segment-files.ts';
import { type Extent, openDatabase } from './sqlite.ts';

/** The long ones come last, so that a filter on the others does not read past them. */
const COLUMNS = [
  'id',
  'time',
  'user',
  'model',
  'caller',
  'status',
  'task',
  'flagged',
  'rating',
  'reasoning',
  'text',
] as const;

const SCHEMA = `
  create table calls (seq integer primary key, offset, length, ${COLUMNS.join(', ')});
  create index by_id on calls (id);
  create table pieces (key integer primary key, offset, length);`;

/** A call's `seq` is its key, counted on from those of all earlier segments. */
const KEYS_PER_SEGMENT = 2 ** 24;
const CHECKSUM_BYTES = 4;

/** One segment's SQLite database. Its `user_version` is how many bytes of the log it covers. */
export interface SegmentIndex {
  readonly database: Database;
  /** Takes in whatever has been appended to the log. */
  catchUp(): void;
  /** Undefined if the frame is damaged. */
  read<Value>(extent: Extent): Value | undefined;
  piece(key: number): unknown;
  /** Writes the index to disk, unless it is there already. Never fails: the log can give it again. */
  save(): Promise<void>;
  close(): void;
}

export function keyOfCall(seq: number): number {
  return seq % KEYS_PER_SEGMENT;
}

async function readImage(file: string): Promise<Buffer | undefined> {
  const content = await readIfPresent(file);
  if (!content || content.length <= CHECKSUM_BYTES) return undefined;
  const image = content.subarray(0, -CHECKSUM_BYTES);
  return crc32(image) === content.readUInt32BE(image.length) ? image : undefined;
}

function saveImage(file: string, image: Uint8Array): Promise<void> {
  const checksum = Buffer.alloc(CHECKSUM_BYTES);
  checksum.writeUInt32BE(crc32(image));
  return replaceFile(file, Buffer.concat([image, checksum]));
}

function insertFrames(index: SegmentIndex, segment: number, frames: Iterable<Frame>): void {
  const { database } = index;
  const addPiece = database.prepare('insert or ignore into pieces values (?, ?, ?)');
  const addCall = database.prepare(`insert or ignore into calls values (?, ?, ?${', ?'.repeat(COLUMNS.length)})`);
  const rate = database.prepare('update calls set rating = ? where seq = ?');
  // A call's newest messages are nearly always in the frames just before it.
  const recent = new Map<number, unknown>();
  function message(key: number): Message {
    if (!recent.has(key)) recent.set(key, index.piece(key) ?? LOST_MESSAGE);
    return recent.get(key) as Message;
  }
  for (const frame of frames) {
    const { kind, key, offset, bytes } = frame;
    const seq = segment * KEYS_PER_SEGMENT + key;
    if (kind === 'piece') {
      addPiece.run([key, offset, bytes.length]);
      recent.set(key, frameValue(frame));
    } else if (kind === 'rating') {
      rate.run([frameValue(frame), seq]);
    } else if (kind === 'call') {
      const call = frameValue<PackedCall<number>>(frame);
      const row = callRow(call, newestMessages(call.request.messages, message));
      addCall.run([seq, offset, bytes.length, ...COLUMNS.map((column) => row[column])]);
    }
  }
  for (const statement of [addPiece, addCall, rate]) statement.free();
}

function coverageOf(database: Database): number {
  return Number(database.exec('pragma user_version')[0]?.values[0]?.[0]);
}

async function loadDatabase(indexFile: string, logBytes: number): Promise<Database> {
  const image = await readImage(indexFile);
  if (image) {
    const database = await openDatabase(image);
    if (coverageOf(database) <= logBytes) return database;
    // A power failure took the end of the log.
    database.close();
  }
  return (await openDatabase()).run(SCHEMA);
}

export async function openIndex(folder: string, segment: number): Promise<SegmentIndex> {
  const indexFile = segmentFile(folder, segment, 'index');
  const logFile = segmentFile(folder, segment, 'log');
  const database = await loadDatabase(indexFile, statSync(logFile).size);
  const log = openSync(logFile, 'r');
  const findPiece = database.prepare('select offset, length from pieces where key = ?');
  let covered = coverageOf(database);
  let saved = covered;

  function framesAt({ offset, length }: Extent): Frame[] {
    const buffer = Buffer.allocUnsafe(length);
    return [...readFrames(buffer.subarray(0, readSync(log, buffer, 0, length, offset)), offset)];
  }

  const index: SegmentIndex = {
    database,
    catchUp() {
      const frames = framesAt({ offset: covered, length: Math.max(0, fstatSync(log).size - covered) });
      const last = frames.at(-1);
      if (!last) return;
      database.run('begin');
      insertFrames(index, segment, frames);
      // Whatever follows the last whole frame may be a write that is still under way.
      covered = last.offset + last.bytes.length;
      database.run(`pragma user_version = ${covered}; commit`);
    },
    read(extent) {
      const [frame] = framesAt(extent);
      return frame && frameValue(frame);
    },
    piece(key) {
      const [offset, length] = findPiece.get([key]);
      findPiece.reset();
      return length ? index.read({ offset: Number(offset), length: Number(length) }) : undefined;
    },
    async save() {
      if (saved === covered) return;
      saved = covered;
      await saveImage(indexFile, database.export()).catch(() => {});
    },
    close() {
      database.close();
      closeSync(log);
    },
  };
  return index;
}
