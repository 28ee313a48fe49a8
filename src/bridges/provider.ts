import { GatewayError, messageOf, toGatewayError } from '../core/errors.ts';
import type { ModelInfo, Provider, ProviderStatus } from '../core/provider.ts';
import type { ProviderHost } from '../providers/factory.ts';
import { howToSetKey, keyFinder } from '../providers/keys.ts';
import { loadPriceList, type PriceList } from '../providers/prices.ts';
import type { ProviderEntry } from '../providers/settings.ts';
import type { Account, Bridge, BridgeModel, Server } from './bridge.ts';
import { createCalls, retireIfStale } from './calls.ts';
import { modelList } from './model-list.ts';
import { type Child, launch } from './process/child.ts';
import { allowedVariables, searchPath } from './process/environment.ts';
import { locate } from './process/locate.ts';
import { createScratch, type Scratch } from './process/scratch.ts';
import { supervise } from './process/supervisor.ts';
import type { BridgeSettings } from './settings.ts';

export interface BridgeOptions {
  readonly name: string;
  readonly entry: ProviderEntry;
  readonly chosen: boolean;
  readonly host: ProviderHost;
  readonly settings: () => BridgeSettings;
}

/** Only a key that the entry asks for replaces the login, never one that happens to be around. */
function usesKey({ apiKey, apiKeyEnv, apiKeyFile }: ProviderEntry): boolean {
  return Boolean(apiKey || apiKeyEnv || apiKeyFile);
}

function findKey({ name, entry, host }: BridgeOptions): string | undefined {
  if (!usesKey(entry)) return undefined;
  const key = keyFinder(name, entry, [], host)();
  if (!key) throw new GatewayError('signed_out', `${name} has no key. ${howToSetKey(name, entry, [])}`);
  return key.value;
}

async function startServer(
  bridge: Bridge,
  options: BridgeOptions,
  lent: { scratch(): Scratch; reportVersion(version: string): void },
  adopt: (child: Child) => Child,
): Promise<Server> {
  const { name, entry, host } = options;
  const command = entry.command ?? bridge.program;
  const [driver, program, PATH] = await Promise.all([bridge.driver(), locate(command, host.env), searchPath(host.env)]);
  if (!program) {
    const next = `Install it with \`${bridge.install}\`, or set providers.${name}.command.`;
    throw new GatewayError('not_found', `${bridge.display} was not found as \`${command}\`. ${next}`, { status: 424 });
  }
  const apiKey = findKey(options);
  const { folder, workingDirectory } = lent.scratch();
  const inherited = { ...allowedVariables(host.env, bridge.variables), PATH };
  return driver.start({
    bridge,
    baseUrl: entry.baseUrl,
    apiKey,
    folder,
    workingDirectory,
    program,
    env: inherited,
    launch: (args, env, other = program) =>
      adopt(launch(bridge, other, args, { cwd: workingDirectory, env: { ...inherited, ...env } })),
    reportVersion: lent.reportVersion,
    reportQuota: (report) => apiKey || !bridge.pool || host.reportQuota(bridge.pool, report),
  });
}

function statusOf(error: unknown): ProviderStatus {
  const { kind, message: problem } = toGatewayError(error);
  if (kind === 'signed_out' || kind === 'incompatible') return { state: kind, problem };
  return { state: kind === 'not_found' ? 'missing' : 'failed', problem };
}

export function bridgeProvider(row: Bridge, options: BridgeOptions): Provider {
  const { name, entry, chosen, host, settings } = options;
  const metered = usesKey(entry) || !row.pool;
  const bridge = usesKey(entry) ? { ...row, howToSetKey: howToSetKey(name, entry, []) } : row;
  let scratch: Scratch | undefined;
  let version: string | undefined;
  const remembered = modelList(host.dataDir, entry);
  let prices: PriceList | undefined;
  let listed: readonly BridgeModel[] = [];
  const fullName = (name: string): string => listed.find((model) => model.name === name)?.aliasOf ?? name;
  const lent = {
    scratch: (): Scratch => (scratch ??= createScratch()),
    reportVersion(reported: string): void {
      version = reported;
    },
  };
  const supervisor = supervise({
    display: bridge.display,
    settings,
    log: host.log,
    start: (adopt) => startServer(bridge, options, lent, adopt),
  });
  if (chosen && settings().autoSpawn) supervisor.warm();

  async function ask<Result>(question: (server: Server) => Promise<Result>): Promise<Result> {
    const lease = await supervisor.lease();
    try {
      return await question(lease.server);
    } catch (error) {
      retireIfStale(lease, error);
      throw error;
    } finally {
      lease.release();
    }
  }

  async function listModels(): Promise<readonly BridgeModel[]> {
    const warm = await supervisor
      .peek()
      ?.then((server) => server.models())
      .catch(() => undefined);
    const known = warm ? undefined : await remembered.read();
    if (known) return known;
    const fresh = warm ?? (await ask((server) => server.models()));
    await remembered.write(fresh).catch((error) => host.log('warn', `${name}: ${messageOf(error)}`));
    return fresh;
  }

  async function models(): Promise<readonly ModelInfo[]> {
    prices ??= await loadPriceList(bridge.vendor);
    listed = entry.models?.map((name) => ({ name })) ?? (await listModels());
    return listed.map(({ aliasOf: _, ...model }) => ({
      ...model,
      ...entry.overrides?.['*'],
      ...entry.overrides?.[model.name],
    }));
  }

  return {
    name,
    display: bridge.display,
    kind: bridge.kind,
    location: entry.location ?? 'cloud',
    billing: metered ? 'metered' : 'subscription',
    pool: metered ? undefined : bridge.pool,
    chosen,
    acceptsAnyModel: !entry.models,
    models,
    chat: createCalls(bridge, supervisor, settings),
    listPrice: (model, usage) => prices?.cost({ ...model, name: fullName(model.name) }, usage),
    async status() {
      const ready = (account: Account): ProviderStatus => ({ state: 'ready', ...account });
      return { ...(await ask((server) => server.account()).then(ready, statusOf)), version };
    },
    quota: metered ? undefined : () => ask(async (server) => server.quota?.()),
    async close() {
      await supervisor.close();
      await scratch?.remove();
    },
  };
}
