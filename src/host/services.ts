import { dirname } from 'node:path';
import { createLending } from '../bridges/editor/index.ts';
import { bridgeProviders } from '../bridges/index.ts';
import { openConfig } from '../config/file.ts';
import type { Settings } from '../config/schema.ts';
import { messageOf } from '../core/errors.ts';
import type { Log } from '../core/provider.ts';
import { createGuards } from '../guards/index.ts';
import { createFacts } from '../memory/facts.ts';
import { createMemory } from '../memory/index.ts';
import { createCatalog } from '../pipeline/catalog.ts';
import { embed } from '../pipeline/embed.ts';
import { createFlights } from '../pipeline/flights.ts';
import { createLeaderboard } from '../pipeline/leaderboard.ts';
import { createPipeline, type Pipeline } from '../pipeline/pipeline.ts';
import { createPlugins } from '../plugins/index.ts';
import type { ProviderHost } from '../providers/factory.ts';
import { httpProviders } from '../providers/index.ts';
import { createRouting } from '../routing/index.ts';
import { createCache } from '../savings/index.ts';
import { createEventHub } from '../server/events.ts';
import { createMetrics } from '../server/metrics.ts';
import type { Services } from '../server/services.ts';
import { createTokens } from '../server/tokens.ts';
import { createUsers } from '../server/users.ts';
import { openStorage } from '../store/index.ts';
import type { GatewayOptions } from './contract.ts';
import { configFileOf, dataDirOf } from './data-dir.ts';

export interface OpenServices extends Services {
  /** Gives the calls under way this long to finish, then closes everything. */
  close(graceMs: number): Promise<void>;
}

/** Builds every layer and ties them together. The caller holds the data folder. */
export async function openServices(options: GatewayOptions, ownerToken: string): Promise<OpenServices> {
  const { env, log } = options;
  const dataDir = dataDirOf(options);
  const settings = (): Settings => config.current();
  const events = createEventHub();

  const lending = createLending(() => catalog.forgetModels());
  const host: ProviderHost = {
    env,
    dataDir,
    log,
    storedKey: (provider) => lending.storedKey(provider) ?? options.storedKey?.(provider),
    reportQuota: (pool, report) =>
      void routing.wallet.report(pool, report).catch((error: unknown) => log('warn', messageOf(error))),
  };
  const http = httpProviders(host);
  const bridges = [bridgeProviders(host, () => settings().bridges), lending.factory];

  let onSettings = (): void => {};
  const config = await openConfig({
    file: configFileOf(options),
    required: options.configFile !== undefined,
    env,
    log,
    providerKinds: [http, ...bridges].flatMap(({ kinds }) => kinds),
    onChange: () => onSettings(),
  });
  const storage = await openStorage({ dataDir, log, settings: () => settings().storage }).catch((error: unknown) => {
    config.close();
    throw error;
  });

  const catalog = createCatalog({ http, bridges, log, settings, onChange: () => events.changed('providers') });
  const routing = createRouting({ catalog, storage, settings, log, changed: events.changed });
  const guards = createGuards(() => settings().guards);
  // These two report errors that may quote a prompt or an answer.
  const guardedLog: Log = (level, message) => log(level, guards.inspect(message).redacted);
  const facts = createFacts(storage.state, guards.isSensitive, () => events.changed('memory'));
  const memory = createMemory(facts, () => settings().memory, guardedLog);
  const plugins = createPlugins(() => settings().plugins, dirname(config.file), guardedLog);
  const metrics = createMetrics();
  const flights = createFlights((active, ended) => {
    events.calls(active, ended);
    metrics.count(active, ended);
  });
  const pipeline: Pipeline = createPipeline({
    ...routing,
    guards,
    memory,
    plugins,
    flights,
    log,
    settings,
    calls: storage.calls,
    cache: createCache(storage.cache, () => settings().cache, log),
    embed: (origin, request) => embed(pipeline, origin, request),
  });
  const tokens = createTokens(storage.state, ownerToken);
  onSettings = () => {
    catalog.sync();
    events.changed('settings');
  };

  return {
    config,
    storage,
    catalog,
    lending,
    guards,
    routing,
    pipeline,
    leaderboard: createLeaderboard(storage, () => events.changed('races')),
    memory,
    plugins,
    tokens,
    users: createUsers(storage.state, tokens),
    metrics,
    events,
    log,
    async close(graceMs) {
      await flights.drain(graceMs);
      config.close();
      await Promise.all([routing.close(), catalog.close()]);
      await storage.close();
    },
  };
}
