import type { Log } from '../core/provider.ts';
import type { StoreSettings } from './settings.ts';

export interface StoreOptions {
  /** Only one process at a time may open a folder. */
  readonly dataDir: string;
  readonly settings: () => StoreSettings;
  readonly log: Log;
}
