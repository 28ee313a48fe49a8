import { type GatewayError, toGatewayError } from '../core/errors.ts';
import type { Usage } from '../core/events.ts';
import { isObject } from '../core/json.ts';
import type { ModelInfo, Operation, Provider, ProviderStatus } from '../core/provider.ts';
import { type Connection, connectionOf } from './connection.ts';
import { createEndpoint, type Endpoint } from './endpoint.ts';
import type { ProviderHost } from './factory.ts';
import { howToSetKey, keyFinder } from './keys.ts';
import { operationsOf } from './model-entry.ts';
import { MODEL_LISTS } from './model-lists.ts';
import { givenCost, loadPriceList, type PriceList } from './prices.ts';
import type { ProviderEntry } from './settings.ts';
import { mainDialect, wiresOf } from './wires.ts';

const LIST_TIMEOUT_MS = 10_000;

export function endpointOf(name: string, entry: ProviderEntry, connection: Connection, host: ProviderHost): Endpoint {
  const { preset, baseUrl, location, atVendor, keyVariables } = connection;
  return createEndpoint({
    name,
    baseUrl,
    direct: location === 'local',
    headers: entry.headers,
    keyHeader: preset.keyHeader,
    keyRequired: atVendor || entry.apiKeyEnv !== undefined,
    keyAdvice: howToSetKey(name, entry, keyVariables),
    key: keyFinder(name, entry, keyVariables, host),
    decodeError: mainDialect(preset).decodeError,
  });
}

/** Undefined where the server has no list. */
async function offeredModels(
  entry: ProviderEntry,
  { preset, atVendor }: Connection,
  endpoint: Endpoint,
): Promise<readonly ModelInfo[] | undefined> {
  const runsHere = preset.localUrlVariable !== undefined;
  if (entry.models && !atVendor && !runsHere) return undefined;
  try {
    return await MODEL_LISTS[preset.list ?? 'openai'](endpoint, AbortSignal.timeout(LIST_TIMEOUT_MS));
  } catch (error) {
    // A local server's list says which models leave the machine, so there is no going on without it.
    if (runsHere || (!entry.models && toGatewayError(error).kind !== 'not_found')) throw error;
    return undefined;
  }
}

function listedModels({ models }: ProviderEntry, offered: readonly ModelInfo[] = []): readonly ModelInfo[] {
  if (!models) return offered;
  return models.map((name) => {
    const known =
      offered.find((model) => model.name === name) ?? offered.find(({ aliases }) => aliases?.includes(name));
    const operations = known ? known.operations : operationsOf(name);
    // The user's word that a model is of use beats a guess from its name.
    return { ...known, name, aliases: undefined, operations: operations?.length ? operations : undefined };
  });
}

function reportedCost({ extra }: Usage): number | undefined {
  const cost = isObject(extra?.cost) ? extra.cost.total_cost : extra?.cost;
  return typeof cost === 'number' ? cost : undefined;
}

function problemStatus({ kind, message }: GatewayError): ProviderStatus {
  return { state: kind === 'signed_out' ? 'signed_out' : 'failed', problem: message };
}

function connect(name: string, entry: ProviderEntry, chosen: boolean, host: ProviderHost): Provider {
  const connection = connectionOf(name, entry, host.env);
  const { preset, location, baseUrl } = connection;
  const endpoint = endpointOf(name, entry, connection, host);
  const wires = wiresOf(preset, endpoint);
  const textOperations: readonly Operation[] = wires.complete ? ['chat', 'completion'] : ['chat'];
  // Nothing is assumed of a server that could be anything.
  const usualOperations = connection.keyVariables.length ? textOperations : undefined;
  let prices: PriceList | undefined;
  let hasNoList = false;

  async function models(): Promise<readonly ModelInfo[]> {
    const [offered, priceList] = await Promise.all([
      offeredModels(entry, connection, endpoint),
      prices ?? (location === 'cloud' ? loadPriceList(preset.prices, baseUrl) : undefined),
    ]);
    prices = priceList;
    hasNoList = !offered;
    return listedModels(entry, offered)
      .map((model) => ({
        ...(priceList?.describe(model) ?? model),
        operations: model.operations ?? usualOperations,
        ...entry.overrides?.['*'],
        ...entry.overrides?.[model.name],
      }))
      .filter(({ operations }) => operations?.length !== 0);
  }

  return {
    name,
    display: name === entry.kind ? preset.display : name,
    kind: entry.kind,
    location,
    billing: location === 'local' ? 'free' : 'metered',
    chosen,
    get acceptsAnyModel() {
      return !entry.models && (hasNoList || preset.acceptsAnyModel === true);
    },
    models,
    ...wires,
    listPrice: (model, usage) =>
      (preset.reportsCost ? reportedCost(usage) : undefined) ?? (prices?.cost ?? givenCost)(model, usage),
    async status() {
      try {
        endpoint.assertKey();
        return { state: 'ready' };
      } catch (error) {
        return problemStatus(toGatewayError(error));
      }
    },
  };
}

/** An entry that lacks something still has a provider, which says what. */
export function httpProvider(name: string, entry: ProviderEntry, chosen: boolean, host: ProviderHost): Provider {
  try {
    return connect(name, entry, chosen, host);
  } catch (error) {
    return {
      name,
      display: name,
      kind: entry.kind,
      location: 'cloud',
      billing: 'metered',
      chosen,
      models: () => Promise.reject(error),
      status: async () => problemStatus(toGatewayError(error)),
    };
  }
}
