import type { SettingChange, SettingsView } from '../../src/server/api.ts';
import { change, type Resource, useResource } from './live.ts';

export const SETTINGS = '/api/dashboard/settings';

export function useSettings(): Resource<SettingsView> {
  return useResource(SETTINGS, ['settings']);
}

export function changeSettings(...changes: SettingChange[]): Promise<void> {
  return change('PATCH', SETTINGS, { changes });
}
