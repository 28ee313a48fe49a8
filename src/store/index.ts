import type { Storage } from '../core/storage.ts';
import { openLocalStorage } from './local/storage.ts';
import type { StoreOptions } from './options.ts';

export async function openStorage(options: StoreOptions): Promise<Storage> {
  return openLocalStorage(options);
}
