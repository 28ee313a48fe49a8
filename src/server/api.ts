/** The shapes of the gateway's own HTTP API, shared by the server, the panels and the extension. */
import type { Settings } from '../config/schema.ts';
import type { CallSummary } from '../core/call.ts';
import type { ModelInfo, Provider, ProviderStatus } from '../core/provider.ts';
import type { Finding } from '../providers/factory.ts';

export interface ErrorBody {
  readonly error: { readonly message: string; readonly code?: string };
}

/** `GET /api/dashboard/events`: server-sent events, one of these in each `data`. */
export type GatewayEvent =
  /** How many calls are in flight, and the last that finished. At most ten a second, and once on connecting. */
  | { readonly type: 'calls'; readonly active: number; readonly last?: CallSummary }
  /** Fetch that subject again. */
  | { readonly type: 'changed'; readonly subject: Subject };

export type Subject = 'settings' | 'providers' | 'wallet' | 'history' | 'clients' | 'races' | 'routing' | 'memory';

export interface ModelView extends ModelInfo {
  readonly id: string;
  readonly provider: string;
}

export interface ProviderView
  extends Pick<Provider, 'name' | 'display' | 'kind' | 'location' | 'billing' | 'pool' | 'chosen'> {
  /** Why its models could not be listed. */
  readonly problem?: string;
  readonly models: readonly ModelView[];
}

/** `GET /api/dashboard/models`. `PUT /api/dashboard/default-model {model, client?}` sets a default; null clears a client's. */
export interface ModelsView {
  readonly providers: readonly ProviderView[];
  readonly defaultModel: string;
  readonly clientModels: Readonly<Record<string, string>>;
  /** What to install or set, when there is no provider but `echo`. */
  readonly advice?: string;
}

/**
 * `GET /api/dashboard/discover`. `POST /api/dashboard/providers {names}` connects findings, once the user has seen
 * their notices; `DELETE /api/dashboard/providers/:name` disconnects one.
 */
export interface DiscoveryView {
  readonly findings: readonly (Finding & { readonly connected: boolean })[];
}

/** `POST /api/dashboard/doctor {call?}`; with `call`, each provider gets one tiny real call. */
export interface DoctorView {
  readonly checks: readonly {
    readonly name: string;
    readonly ok: boolean;
    /** It is not connected, so nothing depends on it. */
    readonly optional?: boolean;
    readonly detail: string;
    readonly status?: ProviderStatus;
  }[];
}

/** `PATCH /api/dashboard/settings {changes}` edits `workspace.yaml` in place; a change with no value deletes the key. */
export type { SettingChange } from '../config/edit.ts';

export type { PresetChange, PresetPreview } from '../config/preset.ts';

/** `GET /api/dashboard/settings`: the settings in use, without secrets. */
export interface SettingsView {
  readonly file: string;
  /** Why the file as it stands is not in use. */
  readonly problem?: string;
  /** The host and name in `storage.databaseUrl`. */
  readonly database?: string;
  readonly settings: Settings;
}

/** `GET /api/dashboard/clients` gives `{clients}`. `POST {name}` gives `{name, token}`, replacing any earlier token. */
export interface ClientView {
  readonly name: string;
  readonly createdAt: number;
}

/** `POST /v1/race`. `GET /api/dashboard/races` gives `{leaderboard}`; `POST /api/dashboard/races/:id/vote {model}` votes. */
export type { LeaderboardRow } from '../pipeline/leaderboard.ts';
export type { RaceEntry, RaceResult } from '../pipeline/race.ts';
/** `POST /v1/replay`. With `stream: true` it is JSON Lines: `{delta}`..., then the result or an ErrorBody. */
export type { DiffSpan, ReplayResult, ReplaySide } from '../pipeline/replay.ts';

export interface UsageRow {
  readonly key: string;
  readonly calls: number;
  readonly tokens: number;
  readonly cost: number;
  readonly saved: number;
}

/** `GET /api/dashboard/overview?days=30`. */
export interface OverviewView {
  readonly calls: number;
  readonly errors: number;
  readonly cacheHits: number;
  readonly redacted: number;
  readonly tokens: number;
  readonly cost: number;
  readonly unpriced: number;
  readonly saved: NonNullable<CallSummary['saved']>;
  readonly month: {
    readonly cost: number;
    readonly saved: number;
    readonly forecastCost: number;
    readonly forecastSaved: number;
  };
  /** Every day of the span, oldest first. */
  readonly byDay: readonly UsageRow[];
  readonly byModel: readonly UsageRow[];
  readonly byCaller: readonly UsageRow[];
  /** Over all the history kept, for the buddy. */
  readonly lifetime: {
    readonly calls: number;
    readonly saved: number;
    readonly redacted: number;
    readonly models: number;
    readonly streakDays: number;
  };
}

/** `GET /api/dashboard/history`. */
export interface HistoryView {
  readonly calls: number;
  readonly bytes: number;
  readonly oldest?: number;
  readonly keepDays: number;
  readonly keepBytes: number;
}

/**
 * `GET /v1/memory?caller=&q=` gives `{facts, callers}`; `POST /v1/memory {subject, relation, value, caller?}` adds or
 * replaces; `DELETE /v1/memory/:id?caller=` forgets.
 */
export type { Fact as FactView } from '../memory/facts.ts';
