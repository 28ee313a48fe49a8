import type { Environment, Log, Provider, ProviderStatus, QuotaReport } from '../core/provider.ts';
import type { ProviderEntry } from './settings.ts';

export interface ProviderHost {
  /** Use this, never `process.env`. */
  readonly env: Environment;
  readonly dataDir: string;
  readonly log: Log;
  /** A key from an editor's secret storage, by provider name. Windows lend them at any time, so ask for each call. */
  storedKey(provider: string): string | undefined;
  /** Passes on what a vendor said of a plan. */
  reportQuota(pool: string, report: QuotaReport): void;
}

/** One line of the scan of this machine, whether or not the thing was there. */
export interface Finding {
  readonly name: string;
  readonly display: string;
  readonly type: 'bridge' | 'local' | 'key';
  readonly found: boolean;
  /** Where it was found, or what to install or set. */
  readonly detail: string;
  readonly status?: ProviderStatus;
  /** What connecting it writes under `providers`. */
  readonly entry: ProviderEntry;
  /** It may be billed by use, or risks more than a plan does, so "connect all" leaves it to the user's own tick. */
  readonly optIn?: boolean;
  /** What the user reads, after `BRIDGE_NOTICE`, before turning a bridge on. */
  readonly notice?: { readonly text: string; readonly termsUrl: string };
}

export const BRIDGE_NOTICE =
  'Calls run under your own login, for you alone. A vendor may charge, block or suspend your account, so read its terms first.';

/** A family of provider kinds. */
export interface ProviderFactory {
  readonly kinds: readonly string[];
  /** Starts nothing and asks nobody: that waits for first use. */
  create(name: string, entry: ProviderEntry, options: { readonly chosen: boolean }): Provider;
  discover(): Promise<readonly Finding[]>;
}
