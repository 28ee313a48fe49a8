import type { Storage } from '../../core/storage.ts';
import { listStored, prepareFolder } from '../files.ts';
import type { StoreOptions } from '../options.ts';
import { createMemoryCache } from './cache.ts';
import { createLocalCallLog } from './call-log.ts';
import { historyFolder, listSegments } from './segment-files.ts';
import { createLocalState, stateFolder } from './state.ts';

export async function openLocalStorage(options: StoreOptions): Promise<Storage> {
  const folders = { history: historyFolder(options.dataDir), state: stateFolder(options.dataDir) };
  // Listing refuses a newer format, and so comes before anything is touched.
  const [segments] = await Promise.all([listSegments(folders.history), listStored(folders.state, 'json')]);
  await Promise.all(Object.values(folders).map(prepareFolder));
  const calls = createLocalCallLog(options, segments);
  const state = createLocalState(folders.state, options.log);
  return {
    calls,
    state,
    cache: createMemoryCache(),
    async close() {
      await Promise.all([calls.close(), state.close()]);
    },
  };
}
