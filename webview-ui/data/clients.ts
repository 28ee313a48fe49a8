import type { ClientView } from '../../src/server/api.ts';
import { useResource } from './live.ts';

export const CLIENTS = '/api/dashboard/clients';

export function useClients(): readonly ClientView[] {
  return useResource<{ clients: ClientView[] }>(CLIENTS, ['clients']).data?.clients ?? [];
}
