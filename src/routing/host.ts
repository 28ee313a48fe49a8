import type { Catalog, Log } from '../core/provider.ts';
import type { Storage } from '../core/storage.ts';
import type { RoutingSettings } from './settings.ts';

/** What the router, the dispatcher and the wallet are given. A simulation brings its own clock and dice. */
export interface RoutingHost {
  readonly catalog: Catalog;
  readonly storage: Pick<Storage, 'calls' | 'state'>;
  readonly settings: () => RoutingSettings;
  readonly log: Log;
  readonly changed: (subject: 'wallet' | 'routing') => void;
  readonly now: () => number;
  readonly random: () => number;
}
