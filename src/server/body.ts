import type { IncomingMessage } from 'node:http';
import { promisify } from 'node:util';
import zlib from 'node:zlib';
import pLimit from 'p-limit';
import type * as z from 'zod';
import { GatewayError, hasCode, validate } from '../core/errors.ts';
import { parseJson } from '../core/json.ts';
import { parseResent } from './resent.ts';
import type { Ctx } from './services.ts';

const MAX_BODY_BYTES = 64 << 20;
/** Across all the uploads under way. */
const MAX_BUFFERED_BYTES = 4 * MAX_BODY_BYTES;
const WORTH_REMEMBERING = 16 << 10;

type Decompress = (
  input: Buffer,
  options: zlib.ZlibOptions,
  done: (error: Error | null, output: Buffer) => void,
) => void;

const DECOMPRESSORS = new Map<string, Decompress | undefined>([
  ['gzip', zlib.gunzip],
  ['deflate', zlib.inflate],
  ['br', zlib.brotliDecompress],
  // Node has it from 22.15.
  ['zstd', (zlib as { zstdDecompress?: Decompress }).zstdDecompress],
]);

const utf8 = new TextDecoder('utf-8', { fatal: true });
/** A small body can grow to the limit, so few are decompressed at a time. */
const inTurn = pLimit(2);
let buffered = 0;

/** The request's body, decompressed. It reads Node's own stream, since a web Request costs more than a short call. */
export async function readBody({ env: { incoming } }: Ctx, limit = MAX_BODY_BYTES): Promise<Buffer> {
  const encoding = incoming.headers['content-encoding']?.toLowerCase() ?? 'identity';
  if (encoding === 'identity') return receive(incoming, limit);
  const decompress = DECOMPRESSORS.get(encoding);
  if (!decompress) {
    const known = [...DECOMPRESSORS].flatMap(([name, available]) => (available ? name : []));
    throw new GatewayError(
      'unsupported_media',
      `Content-Encoding: this gateway reads ${known.join(', ')}, not ${encoding}.`,
    );
  }
  const compressed = await receive(incoming, limit);
  try {
    return await inTurn(promisify(decompress), compressed, { maxOutputLength: limit, chunkSize: 1 << 18 });
  } catch (error) {
    throw hasCode(error, 'ERR_BUFFER_TOO_LARGE')
      ? tooLarge(limit)
      : new GatewayError('invalid_request', `The request body is not valid ${encoding}.`);
  }
}

export async function readJson(c: Ctx, limit?: number): Promise<unknown> {
  return parseJson(textOf(await readBody(c, limit)));
}

/** The JSON body of a call that may repeat an earlier one's history. */
export async function readConversation(c: Ctx): Promise<unknown> {
  const body = await readBody(c);
  return body.length < WORTH_REMEMBERING ? parseJson(textOf(body)) : parseResent(body, textOf);
}

/** The JSON body, checked against a schema. No body reads as `{}`. */
export async function readInput<Schema extends z.ZodType>(c: Ctx, schema: Schema): Promise<z.output<Schema>> {
  return validate(schema, parseJson(textOf(await readBody(c)) || '{}'));
}

function textOf(bytes: Buffer): string {
  try {
    return utf8.decode(bytes);
  } catch {
    throw new GatewayError('invalid_request', 'The request body is not UTF-8.');
  }
}

function tooLarge(limit: number): GatewayError {
  const size = limit >= 1 << 20 ? `${limit >> 20} MB` : `${limit >> 10} KB`;
  return new GatewayError('too_large', `The request body is larger than ${size}.`);
}

function receive(incoming: IncomingMessage, limit: number): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    if (Number(incoming.headers['content-length']) > limit) throw tooLarge(limit);
    const chunks: Buffer[] = [];
    let size = 0;

    function settle(error?: GatewayError): void {
      incoming.off('data', take).off('end', settle).off('close', hangUp);
      buffered -= size;
      if (error) reject(error);
      else resolve(Buffer.concat(chunks, size));
    }
    function take(chunk: Buffer): void {
      chunks.push(chunk);
      size += chunk.length;
      buffered += chunk.length;
      if (size > limit) settle(tooLarge(limit));
      else if (buffered > MAX_BUFFERED_BYTES)
        settle(new GatewayError('rate_limited', 'Too many large uploads at once.', { retryAfterMs: 1000 }));
    }
    function hangUp(): void {
      settle(new GatewayError('cancelled', 'The client hung up.'));
    }

    if (incoming.destroyed) hangUp();
    else incoming.on('data', take).on('end', settle).on('close', hangUp);
  });
}
