import { setFlagsFromString } from 'node:v8';

/**
 * V8 sizes its heap by the machine's memory, and under load lets garbage grow to several times what is in use. These two
 * flags are read at each collection, so they work after the start. They are for a process of our own, never the editor's.
 */
export function keepHeapSmall(): void {
  setFlagsFromString('--semi-space-growth-factor=1');
  // Buffers count towards this, so with less room each few large bodies would start a full collection.
  setFlagsFromString('--heap-growing-percent=150');
}
