import * as vscode from 'vscode';
import { EDITOR_CLIENT } from './editor-client.ts';
import type { Extension } from './extension.ts';
import type { Session, Snapshot } from './session.ts';

/** What the welcome view goes by, and what ticks the walkthrough's steps off. */
function progressOf({ state, models, clients, calls }: Snapshot): [name: string, value: unknown][] {
  return Object.entries({
    status: state.status,
    hasProviders: models?.providers.some(({ chosen, kind }) => chosen && kind !== 'echo'),
    hasClients: clients?.clients.some(({ name }) => name !== EDITOR_CLIENT),
    hasCalls: Boolean(calls?.calls.length),
  });
}

function setContext(name: string, value: unknown): Thenable<unknown> {
  return vscode.commands.executeCommand('setContext', `llmGateway.${name}`, value);
}

export function publishProgress(session: Session): void {
  const published = new Map<string, unknown>();
  session.watch(['state', 'models', 'clients', 'calls'], (snapshot) => {
    for (const [name, value] of progressOf(snapshot)) {
      if (published.get(name) !== value) void setContext(name, value);
      published.set(name, value);
    }
  });
}

/** The editor reads walkthroughs only as its welcome page first opens: too late to show ours, or to see earlier progress. */
export async function getStarted({ context, session }: Extension): Promise<void> {
  const open = (): Thenable<unknown> =>
    vscode.commands.executeCommand('workbench.action.openWalkthrough', `${context.extension.id}#start`);
  await open();
  await open();
  for (const [name, value] of progressOf(session.snapshot())) {
    if (value === true) await Promise.all([setContext(name, false), setContext(name, true)]);
  }
}
