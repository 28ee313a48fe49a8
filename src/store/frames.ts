/**
 * A frame is one line: a record separator, a CRC-32 of the rest, a kind, a key and a JSON value. Neither delimiter can
 * occur inside it, so no text can pose as a frame, and a reader finds the next one after any damage.
 */
import { promisify } from 'node:util';
import { constants, crc32, deflateRaw, inflateRawSync } from 'node:zlib';
import { readIfPresent } from './files.ts';

export type FrameKind = 'piece' | 'call' | 'rating' | 'manifest';

export interface Frame {
  readonly kind: FrameKind;
  /** Names a piece or a call within its segment. A rating has the key of its call. */
  readonly key: number;
  readonly offset: number;
  /** The whole frame, delimiters included. */
  readonly bytes: Buffer;
  readonly payloadStart: number;
}

const START = '\x1e';
const END = '\n';
const DEFLATED = '~';
const CHECKED_FROM = 9;
const HEAD = /^.([0-9a-f]{8}) (piece|call|rating|manifest) (\d{1,10}) /s;
const MAX_HEAD = 32;

/** Below this, setting up the compressor costs more than the space is worth. */
const COMPRESS_FROM = 16_384;

const deflate = promisify(deflateRaw);

export function encodeFrame(kind: FrameKind, key: number, payload: string): string {
  const checked = ` ${kind} ${key} ${payload}`;
  return START + crc32(checked).toString(16).padStart(8, '0') + checked + END;
}

/** Compresses a large value, off the main thread. */
export function compactFrame(kind: FrameKind, key: number, json: string): string | Promise<string> {
  if (json.length < COMPRESS_FROM) return encodeFrame(kind, key, json);
  return deflate(json, { level: constants.Z_BEST_SPEED }).then((deflated) => {
    const text = DEFLATED + deflated.toString('base64');
    return encodeFrame(kind, key, text.length < json.length ? text : json);
  });
}

/** Every intact frame. `base` is where the buffer begins in its file. */
export function* readFrames(buffer: Buffer, base = 0): Generator<Frame> {
  for (let start = buffer.indexOf(START); start !== -1; ) {
    const next = buffer.indexOf(START, start + 1);
    const span = buffer.subarray(start, next === -1 ? buffer.length : next);
    const frame = checkFrame(span.subarray(0, span.indexOf(END) + 1), base + start);
    if (frame) yield frame;
    start = next;
  }
}

function checkFrame(bytes: Buffer, offset: number): Frame | undefined {
  const [head, checksum = '', kind, key] = HEAD.exec(bytes.toString('latin1', 0, MAX_HEAD)) ?? [];
  if (!head || Number.parseInt(checksum, 16) !== crc32(bytes.subarray(CHECKED_FROM, -1))) return undefined;
  return { kind: kind as FrameKind, key: Number(key), offset, bytes, payloadStart: head.length };
}

export function frameValue<Value>({ bytes, payloadStart }: Frame): Value {
  const payload = bytes.toString('utf8', payloadStart, bytes.length - 1);
  const deflated = payload.startsWith(DEFLATED);
  return JSON.parse(deflated ? inflateRawSync(Buffer.from(payload.slice(1), 'base64')).toString() : payload);
}

/** The intact frames of a file; none if it is missing. */
export async function readFrameFile(file: string): Promise<Frame[]> {
  const content = await readIfPresent(file);
  return content ? [...readFrames(content)] : [];
}

/** The value in a file of one frame; undefined if it is missing or damaged. */
export async function readFramedValue<Value>(file: string): Promise<Value | undefined> {
  const [frame] = await readFrameFile(file);
  return frame && frameValue(frame);
}
