import type { Storage } from '../../core/storage.ts';
import type { StoreOptions } from '../options.ts';
import { repeat } from '../scheduling.ts';
import { createPostgresCache, trimCache } from './cache.ts';
import { openPostgresCallLog } from './call-log.ts';
import { connect } from './database.ts';
import { migrate } from './migrations.ts';
import { createPostgresState } from './state.ts';

const TIDY_MS = 600_000;

export async function openPostgresStorage(url: string, options: StoreOptions): Promise<Storage> {
  const database = connect(url, options.log);
  try {
    await migrate(database);
    const calls = await openPostgresCallLog(database, options);
    const stopTidying = repeat(TIDY_MS, options.log, () => calls.size().then(() => database.run(trimCache)));
    return {
      calls,
      state: createPostgresState(database),
      cache: createPostgresCache(database),
      async close() {
        await Promise.all([stopTidying(), calls.close()]);
        await database.close();
      },
    };
  } catch (error) {
    await database.close();
    throw error;
  }
}
