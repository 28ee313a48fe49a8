import type { Storage } from '../core/storage.ts';
import { openLocalStorage } from './local/storage.ts';
import type { StoreOptions } from './options.ts';

export async function openStorage(options: StoreOptions): Promise<Storage> {
  const { databaseUrl } = options.settings();
  if (!databaseUrl) return openLocalStorage(options);
  const { openPostgresStorage } = await import('./postgres/storage.ts');
  return openPostgresStorage(databaseUrl, options);
}
