import { crc32 } from 'node:zlib';
import { LRUCache } from 'lru-cache';
import { type JsonScan, parseJson, scanJson } from '../core/json.ts';

/** A message or a tool: an object or array that lies two levels deep in a body. */
interface Item {
  readonly bytes: Buffer;
  readonly value: unknown;
  /** What it counts towards a body's limit. */
  readonly values: number;
}

/** An item's end is not known before it is read, so it is looked up by its beginning, and then compared. */
const KEY_BYTES = 256;

const seen = new LRUCache<number, Item>({ max: 8192, maxSize: 8 << 20, sizeCalculation: ({ bytes }) => bytes.length });

/**
 * Gives what parsing the whole body would, but parses only the items that no earlier body held: an agent resends its
 * history with every turn, and comparing bytes costs a fiftieth of parsing them. Items are shared, and must not be changed.
 */
export function parseResent(body: Buffer, decode: (bytes: Buffer) => string): unknown {
  const items: unknown[] = [];
  const scan: JsonScan = { text: body, values: 0, atItem };
  /** The body with `[n]` in place of each item, at a character for each byte. */
  let outline = '';
  let copied = 0;

  function read(start: number, key: number): Item {
    const before = scan.values;
    const bytes = Buffer.copyBytesFrom(body, start, scanJson(scan, start + 1, 3) + 1 - start);
    const item = { bytes, value: JSON.parse(decode(bytes)), values: scan.values - before };
    seen.set(key, item);
    return item;
  }

  function recall(start: number, key: number): Item | undefined {
    const item = seen.get(key);
    if (!item?.bytes.equals(body.subarray(start, start + item.bytes.length))) return undefined;
    scan.values += item.values;
    return item;
  }

  function atItem(start: number): number {
    // Thirty bits, which a map holds as a small integer.
    const key = crc32(body.subarray(start, start + KEY_BYTES)) >>> 2;
    const { bytes, value } = recall(start, key) ?? read(start, key);
    outline += `${body.toString('latin1', copied, start)}[${items.push(value) - 1}]`;
    copied = start + bytes.length;
    return copied - 1;
  }

  try {
    scanJson(scan);
    const whole: unknown = JSON.parse(decode(Buffer.from(outline + body.toString('latin1', copied), 'latin1')));
    fillIn(whole, items);
    return whole;
  } catch {
    // Only a reading of the whole can say where the fault is.
    return parseJson(decode(body));
  }
}

/** Puts each item in its place, two levels down. */
function fillIn(outline: unknown, items: readonly unknown[], depth = 0): void {
  if (typeof outline !== 'object' || !outline) return;
  // An array's `keys` makes no list of them, which for millions of numbers would fill the heap.
  for (const key of Array.isArray(outline) ? outline.keys() : Object.keys(outline)) {
    const inner: unknown = Reflect.get(outline, key);
    if (depth === 0) fillIn(inner, items, 1);
    else if (Array.isArray(inner)) Reflect.set(outline, key, items[inner[0]]);
  }
}
