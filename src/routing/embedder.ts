import { GatewayError, messageOf } from '../core/errors.ts';
import type { Target } from '../core/provider.ts';
import type { Route, RouteQuery } from './contract.ts';
import type { RoutingHost } from './host.ts';

/** Vectors of different models cannot be compared, so a caller keeps the model that made its first, or gets none. */
export async function routeEmbedding(
  host: RoutingHost,
  { caller }: RouteQuery,
  able: readonly [Target, ...Target[]],
): Promise<Route> {
  const embedders = host.storage.state.collection<string>('embedders');
  const earlier = await embedders.get(caller.user, caller.name);
  if (!earlier) {
    return {
      targets: [able[0]],
      reason: 'auto took the first model for embedding.',
      answeredBy({ id }) {
        embedders.update(caller.user, caller.name, () => id).catch((error) => host.log('warn', messageOf(error)));
      },
    };
  }
  const kept = able.find(({ id }) => id === earlier);
  if (kept) return { targets: [kept], reason: "auto kept to the model that made this caller's earlier vectors." };
  throw new GatewayError(
    'unavailable',
    `auto made this caller's earlier vectors with ${earlier}, which it cannot choose now. Those of another model ` +
      `would not match them. Bring ${earlier} back, or name a model such as ${able[0].id}.`,
  );
}
