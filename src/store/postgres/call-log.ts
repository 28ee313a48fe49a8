import type { CallRecord } from '../../core/call.ts';
import type { CallLog } from '../../core/storage.ts';
import { matching } from '../call-table.ts';
import type { StoreOptions } from '../options.ts';
import { retain } from '../retention.ts';
import { groupCommits, repeat, takeTurns } from '../scheduling.ts';
import { getCall, listCalls, sizeSegments, totalCalls } from './call-reads.ts';
import { deleteCalls, insertCalls } from './call-writes.ts';
import type { Database } from './database.ts';
import { openSpool } from './spool.ts';

const DRAIN_MS = 1000;

export async function openPostgresCallLog(
  database: Database,
  { dataDir, settings, log }: StoreOptions,
): Promise<CallLog & { close(): Promise<void> }> {
  const spool = await openSpool(dataDir, log, (record) => insertCalls(database, [record]));
  const inTurn = takeTurns();
  const stopDraining = repeat(DRAIN_MS, log, spool.drain);

  async function commit(records: readonly CallRecord[]): Promise<void> {
    await insertCalls(database, records).catch(() => Promise.all(records.map(spool.add)));
  }

  return {
    assertWritable: database.assertUp,
    append: groupCommits(inTurn, commit),
    get: (id, user) => database.run((db) => getCall(db, { id, user })),
    list: (query) => database.run((db) => listCalls(db, query)),
    totals: (filter) => database.run((db) => totalCalls(db, filter)),
    async rate(id, rating, user) {
      const { numUpdatedRows } = await database.run((db) =>
        db
          .updateTable('calls')
          .set({ rating: rating ?? null })
          .where(matching({ id, user }))
          .executeTakeFirstOrThrow(),
      );
      return numUpdatedRows > 0;
    },
    async delete(which) {
      // A call left in the spool would come back afterwards.
      await spool.drain();
      const segments = await database.run((db) => sizeSegments(db, which));
      let removed = 0;
      for (const { segment } of segments) removed += await deleteCalls(database, segment, which);
      return removed;
    },
    size: async () =>
      retain(await database.run(sizeSegments), settings(), (segment) => deleteCalls(database, segment, {})),
    close: () => inTurn(stopDraining),
  };
}
