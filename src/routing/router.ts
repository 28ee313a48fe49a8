import { GatewayError } from '../core/errors.ts';
import { isLocal, type Target } from '../core/provider.ts';
import { fits, obstacleTo } from './abilities.ts';
import { distinct, resolveList, unalias } from './chains.ts';
import type { Route, RouteQuery, Router } from './contract.ts';
import type { RoutingHost } from './host.ts';
import { ECHO, findModel, placeIn, unknownModel } from './names.ts';
import { entryOf } from './settings.ts';

export function createRouter(host: RoutingHost, auto: (query: RouteQuery) => Promise<Route>): Router {
  async function routeName(name: string, query: RouteQuery, origin: string): Promise<Route> {
    if (name === 'auto') return auto(query);
    if (!entryOf(host.settings().routing.aliases, name)) return routeModel(name, query, origin);

    const chain = unalias(host, [name]);
    const [first = name] = chain;
    if (first === 'auto') return auto(query);
    const aliased = `${origin} by its alias ${name}`;
    const targets = distinct(await firstOfEach(chain, query));
    const [only] = targets;
    // With nothing usable in the chain, routing its first name gives the reason.
    if (!only) return routeModel(first, query, aliased);
    return { targets: chain.length > 1 ? targets : await withFallbacks(only, query), reason: `${aliased}.` };
  }

  async function routeModel(name: string, query: RouteQuery, origin: string): Promise<Route> {
    const target = await findModel(host, name, query);
    if (!target) throw await unknownModel(host, name, query);
    const obstacle = obstacleTo(target, query, host.settings());
    if (obstacle) throw new GatewayError(obstacle.kind, obstacle.message, { param: 'model' });
    return { targets: await withFallbacks(target, query), reason: `${origin}.` };
  }

  async function firstOfEach(list: readonly string[], query: RouteQuery): Promise<Target[]> {
    const entries = await resolveList(host, list, query);
    return entries.flatMap((targets) => targets.find((target) => fits(target, query)) ?? targets.slice(0, 1));
  }

  function withFallbacks(target: Target, query: RouteQuery): Target[] | Promise<Target[]> {
    const { fallbacks } = host.settings().routing;
    const listed =
      entryOf(fallbacks, target.id) ??
      entryOf(fallbacks, target.model.name) ??
      entryOf(fallbacks, target.provider.name);
    const list = listed ?? nextInOrder(host.settings().routing.order, target, query);
    if (!list.length) return [target];
    const leavesMachine = (other: Target): boolean => isLocal(target) && !isLocal(other);
    const mayLeave = listed !== undefined || Number.isFinite(placeIn(host.settings().routing.order, target));
    return firstOfEach(list, query).then((others) =>
      distinct([target, ...others.filter((other) => fits(other, query) && (mayLeave || !leavesMachine(other)))]),
    );
  }

  async function routeDefault(query: RouteQuery): Promise<Route> {
    const { clientModels, defaultModel } = host.settings();
    const own = entryOf(clientModels, query.caller.name);
    const origin = own ? `The default model of ${query.caller.name}` : 'The default model';
    try {
      return await routeName(own ?? defaultModel, query, origin);
    } catch (error) {
      // The status bar's choice is a chat model, and says nothing about embeddings, completions or voices.
      if (query.operation !== 'chat' && error instanceof GatewayError && error.kind === 'unsupported') {
        return auto(query);
      }
      throw error;
    }
  }

  return {
    route: (query) =>
      query.request.model === 'default'
        ? routeDefault(query)
        : routeName(query.request.model, query, 'Named by the caller'),
  };
}

/**
 * What `routing.order` offers a model that fails: the other entries, or for a local model only those after it. Vectors
 * and voices of different models do not mix, so the order applies to text alone.
 */
function nextInOrder(order: readonly string[], target: Target, { operation }: RouteQuery): readonly string[] {
  if (!order.length || target.id === ECHO || (operation !== 'chat' && operation !== 'completion')) return [];
  const place = placeIn(order, target);
  if (!Number.isFinite(place)) return order;
  return [...order.slice(place + 1), ...(isLocal(target) ? [] : order.slice(0, place))];
}
