import type { ComponentType } from 'preact';
import type { PanelName } from '../host-protocol.ts';
import type { PanelProps } from '../navigation.ts';
import { Api } from './api/api.tsx';
import { Audit } from './audit/audit.tsx';
import { Memory } from './memory/memory.tsx';
import { Overview } from './overview/overview.tsx';
import { Races } from './races/races.tsx';
import { Replay } from './replay/replay.tsx';
import { Routing } from './routing/routing.tsx';
import { Subscriptions } from './subscriptions/subscriptions.tsx';
import { Wallet } from './wallet/wallet.tsx';

export interface Panel {
  readonly name: PanelName;
  readonly title: string;
  readonly icon: string;
  readonly View: ComponentType<PanelProps>;
  readonly adminOnly?: boolean;
}

export const PANELS: readonly [Panel, ...Panel[]] = [
  { name: 'overview', title: 'Overview', icon: 'dashboard', View: Overview },
  { name: 'subscriptions', title: 'Subscriptions', icon: 'plug', View: Subscriptions, adminOnly: true },
  { name: 'wallet', title: 'Wallet', icon: 'credit-card', View: Wallet, adminOnly: true },
  { name: 'audit', title: 'Audit', icon: 'history', View: Audit },
  { name: 'replay', title: 'Replay', icon: 'git-compare', View: Replay },
  { name: 'races', title: 'Races', icon: 'rocket', View: Races },
  { name: 'routing', title: 'Routing', icon: 'milestone', View: Routing, adminOnly: true },
  { name: 'memory', title: 'Memory', icon: 'type-hierarchy-sub', View: Memory },
  { name: 'api', title: 'API', icon: 'code', View: Api },
];
