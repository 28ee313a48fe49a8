import { isDeepStrictEqual } from 'node:util';
import type { Settings } from '../config/schema.ts';
import { type GatewayError, messageOf, toGatewayError } from '../core/errors.ts';
import type { Catalog, Log, Provider, Target } from '../core/provider.ts';
import { echoProvider } from '../providers/echo.ts';
import type { Finding, ProviderFactory } from '../providers/factory.ts';
import type { ProviderEntry } from '../providers/settings.ts';

export interface Listing {
  readonly provider: Provider;
  readonly targets: readonly Target[];
  readonly error?: GatewayError;
}

export interface LiveCatalog extends Catalog {
  listings(): Promise<readonly Listing[]>;
  /** Scans the machine, for bridges too. */
  discover(): Promise<readonly Finding[]>;
  /** Follows a change of the settings. */
  sync(): void;
  /** Scans and asks for the model lists again at next use, as after a new key. */
  forgetModels(): void;
  close(): Promise<void>;
}

export interface CatalogOptions {
  /** What it finds serves without being listed in the settings. */
  readonly http: ProviderFactory;
  /** Each must be listed, which is how the user turns it on. */
  readonly bridges: readonly ProviderFactory[];
  readonly log: Log;
  settings(): Settings;
  onChange(): void;
}

interface Wanted {
  readonly entry: ProviderEntry;
  readonly chosen: boolean;
  /** The plan behind a plain HTTP server. */
  readonly pool?: string;
}

interface Slot {
  readonly wanted?: Wanted;
  readonly provider: Provider;
  listing?: Listing;
  loading?: Promise<Listing>;
  freshUntil: number;
}

const LIST_LIFETIME_MS = 300_000;
const FAILED_LIST_LIFETIME_MS = 5000;
const SCAN_LIFETIME_MS = 30_000;

export function createCatalog({ http, bridges, log, settings, onChange }: CatalogOptions): LiveCatalog {
  let slots = new Map<string, Slot>();
  let found: readonly Finding[] = [];
  let scanned: Promise<unknown> | undefined;
  let scanFreshUntil = 0;
  let all: readonly Target[] | undefined;
  let closed = false;
  const echo: Slot = { provider: echoProvider, freshUntil: 0 };

  function changed(): void {
    all = undefined;
    onChange();
  }

  function create(name: string, wanted: Wanted): Slot {
    const factory = bridges.find(({ kinds }) => kinds.includes(wanted.entry.kind)) ?? http;
    const made = factory.create(name, wanted.entry, wanted);
    const provider: Provider = wanted.pool
      ? { ...made, billing: 'subscription', pool: wanted.pool, acceptsAnyModel: true }
      : made;
    return { wanted, provider, freshUntil: 0 };
  }

  async function retire({ provider }: Slot): Promise<void> {
    await provider.close?.().catch((error: unknown) => log('warn', `${provider.name}: ${messageOf(error)}`));
  }

  function sync(): void {
    if (closed) return;
    const before = [...slots.values()];
    const keepOrCreate = ([name, wanted]: [string, Wanted]): [string, Slot] => {
      const slot = slots.get(name);
      return [name, slot && isDeepStrictEqual(slot.wanted, wanted) ? slot : create(name, wanted)];
    };
    slots = new Map([...wantedProviders(settings(), found)].map(keepOrCreate));
    const after = [...slots.values()];
    for (const slot of before) if (!after.includes(slot)) void retire(slot);
    if (after.length !== before.length || after.some((slot, at) => slot !== before[at])) changed();
  }

  async function scan(): Promise<readonly Finding[]> {
    scanFreshUntil = Date.now() + SCAN_LIFETIME_MS;
    found = await http.discover();
    sync();
    return found;
  }

  /** Waits for the first scan only. Later ones notice a local server that was started since. */
  function awaitScan(): Promise<unknown> | undefined {
    if (settings().discovery && Date.now() > scanFreshUntil) {
      const running = scan().catch((error: unknown) => log('warn', `Discovery failed: ${messageOf(error)}`));
      scanned ??= running;
    }
    return scanned;
  }

  async function load(slot: Slot): Promise<Listing> {
    const { provider, listing: before } = slot;
    let listing: Listing;
    try {
      const id = (name: string): string => (slot === echo ? name : `${provider.name}/${name}`);
      listing = {
        provider,
        targets: (await provider.models()).map((model) => ({ id: id(model.name), provider, model })),
      };
    } catch (error) {
      listing = { provider, targets: before?.targets ?? [], error: toGatewayError(error) };
    }
    slot.freshUntil = Date.now() + (listing.error ? FAILED_LIST_LIFETIME_MS : LIST_LIFETIME_MS);
    slot.loading = undefined;
    const shown = ({ targets, error }: Listing): unknown => [targets.map(({ model }) => model), error?.message];
    if (before && isDeepStrictEqual(shown(before), shown(listing))) return before;
    slot.listing = listing;
    changed();
    return listing;
  }

  /** A stale list serves while the next one loads, unless it is empty. */
  function listingOf(slot: Slot): Listing | Promise<Listing> {
    if (slot.listing && Date.now() < slot.freshUntil) return slot.listing;
    slot.loading ??= load(slot);
    return slot.listing?.targets.length ? slot.listing : slot.loading;
  }

  async function listings(): Promise<readonly Listing[]> {
    await awaitScan();
    return Promise.all([...slots.values(), echo].map(listingOf));
  }

  sync();
  return {
    providers: () => [...slots.values(), echo].map(({ provider }) => provider),
    listings,
    async targets() {
      await awaitScan();
      // A provider that is down is asked again in the background, so that it does not slow calls to the others.
      const firstListing = (slot: Slot): unknown => {
        const loading = listingOf(slot);
        return slot.listing ?? loading;
      };
      await Promise.all([...slots.values(), echo].map(firstListing));
      all ??= [...slots.values(), echo].flatMap(({ listing }) => listing?.targets ?? []);
      return all;
    },
    async find(id) {
      if (id === 'echo') return (await listingOf(echo)).targets[0];
      const slash = id.indexOf('/');
      if (slash < 1) return undefined;
      const [providerName, name] = [id.slice(0, slash), id.slice(slash + 1)];
      if (!slots.has(providerName)) await awaitScan();
      const slot = slots.get(providerName);
      if (!slot || !name) return undefined;
      const { provider, targets, error } = await listingOf(slot);
      const listed = targets.find(({ model }) => model.name === name);
      if (listed) return listed;
      const aliased = targets.find(({ model }) => model.aliases?.includes(name));
      if (aliased || provider.acceptsAnyModel) return { id, provider, model: { ...aliased?.model, name } };
      if (error) throw error;
      return undefined;
    },
    async discover() {
      const findings = await Promise.all([...bridges.map((factory) => factory.discover()), scan()]);
      return findings.flat();
    },
    sync,
    forgetModels() {
      [scanned, scanFreshUntil] = [undefined, 0];
      for (const slot of slots.values()) Object.assign(slot, { listing: undefined, freshUntil: 0 });
      changed();
    },
    async close() {
      closed = true;
      await Promise.all([...slots.values()].map(retire));
    },
  };
}

function wantedProviders(
  { providers, discovery, codexBridgeUrl }: Settings,
  findings: readonly Finding[],
): Map<string, Wanted> {
  const wanted = new Map<string, Wanted>(
    Object.entries(providers).map(([name, entry]) => [name, { entry, chosen: true }]),
  );
  if (codexBridgeUrl) {
    wanted.set('codex-bridge', { entry: { kind: 'openai', baseUrl: codexBridgeUrl }, chosen: true, pool: 'openai' });
  }
  for (const { name, found, entry, type } of discovery ? findings : []) {
    if (found && !wanted.has(name)) wanted.set(name, { entry, chosen: type === 'local' });
  }
  return wanted;
}
