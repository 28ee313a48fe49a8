import { host } from './host/current.ts';
import type { PanelName } from './host-protocol.ts';

export function routeTo(panel: PanelName, callId?: string): string {
  return callId ? `${panel}/${callId}` : panel;
}

export function go(panel: PanelName, callId?: string): void {
  host.route.set(routeTo(panel, callId));
}

export interface PanelProps {
  readonly callId?: string;
}
