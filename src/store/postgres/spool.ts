import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { CallRecord } from '../../core/call.ts';
import { digest } from '../../core/memo.ts';
import type { Log } from '../../core/provider.ts';
import { listStored, prepareFolder, replaceFile, storedFile } from '../files.ts';
import { encodeFrame, readFramedValue } from '../frames.ts';
import { takeTurns } from '../scheduling.ts';

/** Holds the calls that were under way when the database went, a file each. */
export interface Spool {
  add(record: CallRecord): Promise<void>;
  /** Hands over every call, and forgets those that were taken. */
  drain(): Promise<void>;
}

export async function openSpool(
  dataDir: string,
  log: Log,
  take: (record: CallRecord) => Promise<unknown>,
): Promise<Spool> {
  const folder = join(dataDir, 'spool');
  const waiting = new Set(await listStored(folder, 'call'));
  await prepareFolder(folder);
  const inTurn = takeTurns();

  async function handOver(name: string): Promise<void> {
    const file = storedFile(folder, name, 'call');
    const record = await readFramedValue<CallRecord>(file);
    if (record) await take(record);
    else log('warn', `${file} was damaged, and its call is lost.`);
    await rm(file, { force: true });
    waiting.delete(name);
  }

  return {
    async add(record) {
      const name = digest(record.id);
      await replaceFile(storedFile(folder, name, 'call'), encodeFrame('call', 0, JSON.stringify(record)));
      waiting.add(name);
    },
    drain: () =>
      inTurn(async () => {
        for (const name of waiting) await handOver(name);
      }),
  };
}
