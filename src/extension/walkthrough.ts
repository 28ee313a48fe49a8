import * as vscode from 'vscode';
import { EDITOR_CLIENT } from './editor-client.ts';
import type { Extension } from './extension.ts';
import type { Session, Snapshot } from './session.ts';

const STEPS: Record<string, string> = { hasProviders: 'discover', hasClients: 'client', hasCalls: 'call' };

/** What the welcome view goes by, and what ticks the walkthrough's steps off. */
function progressOf({ state, models, clients, calls }: Snapshot): [name: string, value: unknown][] {
  return Object.entries({
    status: state.status,
    hasProviders: models?.providers.some(({ chosen, kind }) => chosen && kind !== 'echo'),
    hasClients: clients?.clients.some(({ name }) => name !== EDITOR_CLIENT),
    hasCalls: Boolean(calls?.calls.length),
  });
}

export function publishProgress(session: Session): void {
  const published = new Map<string, unknown>();
  session.watch(['state', 'models', 'clients', 'calls'], (snapshot) => {
    for (const [name, value] of progressOf(snapshot)) {
      if (published.get(name) !== value) void vscode.commands.executeCommand('setContext', `llmGateway.${name}`, value);
      published.set(name, value);
    }
  });
}

/** The editor reads walkthroughs only as its welcome page first opens: too late to show ours, or to see earlier progress. */
export async function getStarted({ context, session }: Extension): Promise<void> {
  const { executeCommand } = vscode.commands;
  const walkthrough = `${context.extension.id}#start`;
  await executeCommand('workbench.action.openWalkthrough', walkthrough);
  await executeCommand('workbench.action.openWalkthrough', walkthrough);
  for (const [name, done] of progressOf(session.snapshot())) {
    if (done && STEPS[name]) await executeCommand('welcome.markStepComplete', `${walkthrough}#${STEPS[name]}`);
  }
}
