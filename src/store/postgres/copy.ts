import { listStored } from '../files.ts';
import { historyFolder, listSegments, readSegment } from '../local/segment-files.ts';
import { readEntries, stateFolder } from '../local/state.ts';
import { MAX_GROUP } from '../scheduling.ts';
import { insertCalls } from './call-writes.ts';
import { connect, type Database } from './database.ts';
import { migrate } from './migrations.ts';
import { addressOf } from './state.ts';

async function copyCalls(folder: string, database: Database): Promise<number> {
  let copied = 0;
  for (const segment of await listSegments(folder)) {
    const records = await readSegment(folder, segment);
    while (records.length) copied += await insertCalls(database, records.splice(0, MAX_GROUP));
  }
  return copied;
}

async function copyState(folder: string, database: Database): Promise<number> {
  let copied = 0;
  for (const name of await listStored(folder, 'json')) {
    for (const { user, key, value } of await readEntries(folder, name)) {
      const row = { ...addressOf(decodeURIComponent(name), user, key), json: JSON.stringify(value) };
      const inserted = await database.run((db) =>
        db
          .insertInto('state')
          .values(row)
          .onConflict((conflict) => conflict.doNothing())
          .executeTakeFirstOrThrow(),
      );
      copied += Number(inserted.numInsertedOrUpdatedRows);
    }
  }
  return copied;
}

/**
 * Adds a data folder's calls and state to a database, and says how many were new. It only reads the folder and
 * replaces nothing in the database, so it is safe beside running gateways, and safe to repeat.
 */
export async function copyToPostgres(options: {
  readonly dataDir: string;
  readonly databaseUrl: string;
}): Promise<{ readonly calls: number; readonly entries: number }> {
  const database = connect(options.databaseUrl, () => {});
  try {
    await migrate(database);
    return {
      calls: await copyCalls(historyFolder(options.dataDir), database),
      entries: await copyState(stateFolder(options.dataDir), database),
    };
  } finally {
    await database.close();
  }
}
