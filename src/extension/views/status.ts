import type { CallSummary } from '../../core/call.ts';
import { counted } from '../../core/counted.ts';
import type { ModelsView } from '../../server/api.ts';
import { dotted, findModel, inert, poolOf, quotaText, resetText, shareLeft } from '../format.ts';
import type { Snapshot } from '../session.ts';

/** What the status bar shows. */
export interface Status {
  readonly icon: string;
  readonly label: string;
  /** Paragraphs of the tooltip, as plain text. */
  readonly notes: readonly string[];
  readonly pools: readonly (readonly [name: string, left: string, reset: string])[];
  readonly command: 'pickModel' | 'start' | 'showLog';
  readonly alarm?: boolean;
}

/** The latest answer to a call that the status bar's choice decided. */
function lastAnswer(
  calls: readonly CallSummary[],
  { defaultModel, clientModels }: ModelsView,
): CallSummary | undefined {
  return calls.find(
    ({ status, requestedModel, caller }) =>
      status === 'ok' &&
      (requestedModel === defaultModel || (requestedModel === 'default' && !Object.hasOwn(clientModels, caller))),
  );
}

function runningStatus({ wallet, calls, active }: Snapshot, models: ModelsView, place: string, now: number): Status {
  const { defaultModel } = models;
  const address = `${place}${active ? `, with ${counted(active, 'call')} under way` : ''}.`;
  const idle = active ? 'loading~spin' : 'circuit-board';
  if (models.advice && defaultModel === 'auto') {
    return { icon: idle, label: 'Connect a model', notes: [address, models.advice], pools: [], command: 'pickModel' };
  }

  const last = lastAnswer(calls?.calls ?? [], models);
  const picked = findModel(models, defaultModel);
  const failed = last?.failedModels?.[0];
  // A failure of a model that is no longer the choice is old news.
  const fallback = failed && (!picked || failed === defaultModel) ? last?.model : undefined;
  const serving = findModel(models, fallback ?? picked?.id ?? last?.model ?? '');
  const pool = poolOf(wallet, serving?.provider);
  const choice = defaultModel.includes('/') ? defaultModel : `Gateway: ${defaultModel}`;
  return {
    icon: fallback && !active ? 'warning' : idle,
    label: inert(dotted(fallback ? `${fallback} (fallback)` : choice, pool && shareLeft(pool))),
    notes: [
      address,
      ...(fallback ? [`${failed} could not answer the last call, so ${fallback} did.`] : []),
      ...(!fallback && !picked && last ? [`The last call went to ${last.model}.`] : []),
      ...Object.entries(models.clientModels).map(([client, model]) => `${client} uses ${model}.`),
    ],
    pools: (wallet?.pools ?? []).map((each) => [
      dotted(models.providers.find(({ pool }) => pool === each.name)?.display ?? each.name, each.plan),
      quotaText(each) ?? 'not reported yet',
      resetText(each, now) ?? each.stopped?.reason ?? '',
    ]),
    command: 'pickModel',
  };
}

export function statusOf(snapshot: Snapshot, now: number): Status {
  const { state, settings } = snapshot;
  // The list of models waits for the slowest provider.
  const models = snapshot.models ?? (settings && { ...settings.settings, providers: [] });
  const down = { pools: [], command: 'start' } as const;
  if (state.status === 'stopped') {
    return {
      ...down,
      icon: 'debug-stop',
      label: 'Gateway stopped',
      notes: ['Clients cannot reach it. Click to start.'],
    };
  }
  if (state.status === 'failed') {
    return { ...down, icon: 'error', label: 'Gateway failed', notes: [state.problem], alarm: true };
  }
  if (state.status === 'running' && models) {
    const server = state.role === 'owner' ? 'This window' : 'Another window or process';
    return runningStatus(snapshot, models, `${server} serves ${state.client.url}`, now);
  }
  return { ...down, icon: 'loading~spin', label: 'Gateway', notes: ['Starting.'], command: 'showLog' };
}
