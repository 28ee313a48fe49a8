import { GatewayError } from '../core/errors.ts';
import { isLocal, type Target } from '../core/provider.ts';
import { obstacleTo } from './abilities.ts';
import type { RouteQuery } from './contract.ts';
import type { RoutingHost } from './host.ts';
import { ECHO, findModel, providerOf } from './names.ts';
import { entryOf } from './settings.ts';
import { shortlist } from './shortlist.ts';

/** Replaces aliases by what they stand for. Inside its own definition a name is the model's, so none can loop. */
export function unalias(host: RoutingHost, names: readonly string[], within: readonly string[] = []): string[] {
  const { aliases } = host.settings().routing;
  return names.flatMap((name) => {
    const meaning = within.includes(name) ? undefined : entryOf(aliases, name);
    return meaning === undefined ? [name] : unalias(host, [meaning].flat(), [...within, name]);
  });
}

/**
 * For each entry of a list in the settings, the models that can take the call: one for a model's name, any number for
 * a provider's. An entry that names nothing just now, such as a model of a server that is down, has none.
 */
export function resolveList(host: RoutingHost, list: readonly string[], query: RouteQuery): Promise<Target[][]> {
  return Promise.all(unalias(host, list).map((entry) => resolveEntry(host, entry, query)));
}

/** All that a list offers `auto`. */
export async function targetsOf(host: RoutingHost, list: readonly string[], query: RouteQuery): Promise<Target[]> {
  return distinct((await resolveList(host, list, query)).flat()).filter(({ id }) => id !== ECHO);
}

async function resolveEntry(host: RoutingHost, entry: string, query: RouteQuery): Promise<Target[]> {
  const usable = (target: Target): boolean => !obstacleTo(target, query, host.settings());
  const models = entry.includes('/') ? [] : shortlist(await host.catalog.targets(), entry, query.operation, usable);
  if (models.length) return models;
  try {
    const target = await findModel(host, entry, query);
    return target && usable(target) ? [target] : [];
  } catch (error) {
    if (error instanceof GatewayError) return [];
    throw error;
  }
}

/** Whether a list is free of clouds. A name that leads nowhere just now may be that of a local server which is down. */
export async function namesNoCloud(host: RoutingHost, list: readonly string[], query: RouteQuery): Promise<boolean> {
  const mayBeCloud = async (name: string): Promise<boolean> => {
    const target = await findModel(host, name, query).catch(() => undefined);
    return target ? !isLocal(target) : name === 'auto' || providerOf(host, name)?.location === 'cloud';
  };
  return !(await Promise.all(unalias(host, list).map(mayBeCloud))).includes(true);
}

export function distinct(targets: readonly Target[]): Target[] {
  return [...new Map(targets.map((target) => [target.id, target])).values()];
}
