import * as vscode from 'vscode';
import { messageOf } from '../core/errors.ts';
import { inert } from './format.ts';
import { NotRunning } from './session.ts';

/** Buttons by their label. */
export type Actions = Readonly<Record<string, () => unknown>>;

export function runCommand(name: string, ...parameters: unknown[]): Thenable<unknown> {
  return vscode.commands.executeCommand(`llmGateway.${name}`, ...parameters);
}

/** Does not wait for the user, who may never answer a notification. */
export function notify(level: 'Information' | 'Warning' | 'Error', message: string, actions: Actions = {}): void {
  const shown = vscode.window[`show${level}Message`](inert(message), ...Object.keys(actions));
  // `shown` rejects as the window closes. Reporting that would reject again, for ever, and hang the extension host.
  Promise.resolve(shown)
    .catch(() => undefined)
    .then((choice) => choice && actions[choice]?.())
    .catch(notifyFailure);
}

export function notifyFailure(error: unknown): void {
  notify('Error', messageOf(error), error instanceof NotRunning ? { Start: () => runCommand('start') } : {});
}

export function acknowledge(message: string): void {
  vscode.window.setStatusBarMessage(`$(check) ${message}`, 4000);
}

export function withProgress<Result>(title: string, task: () => Promise<Result>): Thenable<Result> {
  return vscode.window.withProgress({ location: vscode.ProgressLocation.Window, title }, task);
}

export function separator(label: string): vscode.QuickPickItem {
  return { label, kind: vscode.QuickPickItemKind.Separator };
}
