import { isDeepStrictEqual } from 'node:util';
import * as vscode from 'vscode';
import type { CallSummary } from '../../core/call.ts';
import { counted } from '../../core/counted.ts';
import type { ModelsView, ProviderView } from '../../server/api.ts';
import { dotted, poolOf, quotaText, resetText } from '../format.ts';
import type { Session, Snapshot } from '../session.ts';

/** A button on a row gets the row, so a row names the client or call that it stands for. */
export interface Subject {
  readonly client?: string;
  readonly callId?: string;
}

interface Row extends vscode.TreeItem, Subject {
  readonly children?: Row[];
}

const CALL_ICONS: Record<CallSummary['status'], [icon: string, color?: string]> = {
  ok: ['pass', 'testing.iconPassed'],
  error: ['error', 'testing.iconFailed'],
  blocked: ['shield', 'list.warningForeground'],
  cancelled: ['circle-slash'],
};

function icon(name: string, color?: string): vscode.ThemeIcon {
  return new vscode.ThemeIcon(name, color ? new vscode.ThemeColor(color) : undefined);
}

function command(name: string, subject?: Subject): vscode.Command {
  return { title: name, command: `llmGateway.${name}`, arguments: [subject] };
}

function group(label: string, children: Row[], whenEmpty: Row): Row {
  const collapsibleState = vscode.TreeItemCollapsibleState.Expanded;
  return { id: label, label, collapsibleState, children: children.length ? children : [whenEmpty] };
}

function providerRow(provider: ProviderView, { wallet }: Snapshot): Row {
  const pool = poolOf(wallet, provider.name);
  const problem = provider.problem ?? pool?.stopped?.reason;
  const quota = pool && dotted(quotaText(pool), resetText(pool, Date.now()));
  const place = provider.location === 'local' ? 'device-desktop' : 'cloud';
  return {
    id: `provider/${provider.name}`,
    label: provider.display,
    description: provider.problem ?? (quota || counted(provider.models.length, 'model')),
    tooltip: problem,
    iconPath: problem ? icon('warning', 'list.warningForeground') : icon(pool ? 'credit-card' : place),
    command: command(pool && !provider.problem ? 'showWallet' : 'showSubscriptions'),
  };
}

function clientRow(client: string, { clientModels }: ModelsView): Row {
  return {
    id: `client/${client}`,
    label: client,
    description: Object.hasOwn(clientModels, client) ? clientModels[client] : undefined,
    tooltip: `Pick a model for ${client}`,
    iconPath: icon('plug'),
    contextValue: 'client',
    command: command('pickClientModel', { client }),
    client,
  };
}

function callRow({ id: callId, preview, model, caller, status, time, redacted }: CallSummary): Row {
  const clock = new Date(time).toLocaleTimeString(undefined, { timeStyle: 'short' });
  return {
    id: `call/${callId}`,
    label: preview.replace(/\s+/g, ' ') || model,
    description: dotted(caller, model),
    tooltip: `${dotted(clock, caller, model, status, redacted > 0 && `${redacted} redacted`)}\n${preview}`,
    iconPath: icon(...CALL_ICONS[status]),
    contextValue: 'call',
    command: command('showAudit', { callId }),
    callId,
  };
}

/** With no rows, the view shows its welcome text. */
function rowsOf(snapshot: Snapshot): Row[] {
  const { state, models, clients, calls } = snapshot;
  if (state.status !== 'running' || !models || (models.advice && !calls?.calls.length)) return [];
  const providers = models.providers.filter(({ kind }) => kind !== 'echo');
  const offer = (label: string, name: string): Row => ({ label, iconPath: icon('add'), command: command(name) });
  return [
    {
      label: 'Model',
      description: models.defaultModel,
      iconPath: icon('circuit-board'),
      command: command('pickModel'),
    },
    {
      label: 'Address',
      description: `${state.client.url}/v1`,
      tooltip: 'Copy the address',
      iconPath: icon('link'),
      command: command('copyAddress'),
    },
    group(
      'Providers',
      providers.map((each) => providerRow(each, snapshot)),
      offer('Discover and connect', 'discover'),
    ),
    group(
      'Clients',
      clients?.clients.map(({ name }) => clientRow(name, models)) ?? [],
      offer('Connect a client', 'connectClient'),
    ),
    group('Recent calls', calls?.calls.map(callRow) ?? [], { label: '', description: 'None yet' }),
  ];
}

export function showSummary(session: Session): vscode.Disposable {
  const changed = new vscode.EventEmitter<void>();
  let rows: Row[] = [];
  // Each refresh shows a progress bar, and most news changes no row.
  session.watch(['state', 'models', 'wallet', 'clients', 'calls'], (snapshot) => {
    const next = rowsOf(snapshot);
    if (isDeepStrictEqual(rows, next)) return;
    rows = next;
    changed.fire();
  });
  return vscode.window.registerTreeDataProvider<Row>('llmGateway.summary', {
    onDidChangeTreeData: changed.event,
    getTreeItem: (row) => row,
    getChildren: (row) => (row ? row.children : rows),
  });
}
