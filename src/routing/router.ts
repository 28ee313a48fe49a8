import { GatewayError } from '../core/errors.ts';
import { isLocal, type Target } from '../core/provider.ts';
import { fits, obstacleTo } from './abilities.ts';
import { distinct, namesNoCloud, resolveList, unalias } from './chains.ts';
import type { Route, RouteQuery, Router } from './contract.ts';
import { allowsFallback } from './failures.ts';
import type { RoutingHost } from './host.ts';
import { ECHO, findModel, placeIn, providerOf, unknownModel } from './names.ts';
import { entryOf } from './settings.ts';

export function createRouter(host: RoutingHost, auto: (query: RouteQuery) => Promise<Route>): Router {
  function routeName(name: string, query: RouteQuery, origin: string): Promise<Route> {
    if (name === 'auto') return auto(query);
    const aliased = entryOf(host.settings().routing.aliases, name) !== undefined;
    return aliased ? routeAlias(name, query, `${origin}, by the alias ${name}`) : routeModel(name, query, origin);
  }

  async function routeAlias(alias: string, query: RouteQuery, origin: string): Promise<Route> {
    const [first = alias, ...rest] = unalias(host, [alias]);
    if (first === 'auto') return auto(query);
    const targets = await firstOfEach(host, [first, ...rest], query);
    const [target] = targets;
    // With nothing usable in the chain, routing its first name gives the reason.
    if (!target) return routeModel(first, query, origin);
    const fallbacks = rest.length ? undefined : (): Promise<Target[]> => fallbacksOf(host, target, query);
    return { targets, fallbacks, reason: `${origin}.` };
  }

  async function routeModel(name: string, query: RouteQuery, origin: string): Promise<Route> {
    let target: Target | undefined;
    try {
      target = await findModel(host, name, query);
    } catch (error) {
      return routeAround(name, query, error);
    }
    if (!target) throw await unknownModel(host, name, query);
    const obstacle = obstacleTo(target, query, host.settings());
    if (obstacle) throw new GatewayError(obstacle.kind, obstacle.message, { param: 'model' });
    return { targets: [target], fallbacks: () => fallbacksOf(host, target, query), reason: `${origin}.` };
  }

  /** A provider that cannot even list its models still has its fallbacks. */
  async function routeAround(id: string, query: RouteQuery, error: unknown): Promise<Route> {
    const provider = providerOf(host, id);
    if (!provider || !allowsFallback(error)) throw error;
    const model = { name: id.slice(provider.name.length + 1) };
    const targets = await fallbacksOf(host, { id, provider, model }, query);
    if (!targets.length) throw error;
    return { targets, reason: `A fallback, as ${provider.name} could not list its models.` };
  }

  async function routeDefault(query: RouteQuery): Promise<Route> {
    const { clientModels, defaultModel } = host.settings();
    const own = entryOf(clientModels, query.caller.name);
    const origin = own ? `The default model of ${query.caller.name}` : 'The default model';
    const name = own ?? defaultModel;
    // The status bar's choice is mostly a chat model, which says nothing about embeddings, completions or voices.
    const suits = query.operation === 'chat' || (await firstOfEach(host, [name], query)).length > 0;
    if (suits) return routeName(name, query, origin);
    return auto({ ...query, staysLocal: await namesNoCloud(host, [name], query) });
  }

  return {
    route: (query) =>
      query.request.model === 'default'
        ? routeDefault(query)
        : routeName(query.request.model, query, 'Named by the caller'),
  };
}

async function firstOfEach(host: RoutingHost, list: readonly string[], query: RouteQuery): Promise<Target[]> {
  const entries = await resolveList(host, list, query);
  return distinct(entries.flatMap((targets) => targets.find((target) => fits(target, query)) ?? targets.slice(0, 1)));
}

async function fallbacksOf(host: RoutingHost, target: Target, query: RouteQuery): Promise<Target[]> {
  const { fallbacks, order } = host.settings().routing;
  const { id, model, provider } = target;
  const listed = entryOf(fallbacks, id) ?? entryOf(fallbacks, model.name) ?? entryOf(fallbacks, provider.name);
  const staysLocal = isLocal(target) && !listed && !Number.isFinite(placeIn(order, target));
  const others = await firstOfEach(host, listed ?? nextInOrder(order, target, query), query);
  return others.filter((other) => other.id !== id && fits(other, query) && (!staysLocal || isLocal(other)));
}

/**
 * What `routing.order` offers a model that fails: the other entries, or for a local model only those after it. Vectors
 * and voices of different models do not mix, so the order applies to text alone.
 */
function nextInOrder(order: readonly string[], target: Target, { operation }: RouteQuery): readonly string[] {
  if (target.id === ECHO || (operation !== 'chat' && operation !== 'completion')) return [];
  const place = placeIn(order, target);
  if (!Number.isFinite(place)) return order;
  return [...order.slice(place + 1), ...(isLocal(target) ? [] : order.slice(0, place))];
}
