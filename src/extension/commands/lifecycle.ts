import { writeFile } from 'node:fs/promises';
import * as vscode from 'vscode';
import type { Extension } from '../extension.ts';
import { acknowledge, notify, runCommand } from '../notify.ts';
import type { Session } from '../session.ts';

/** A running gateway may be a `serve` process with a file of its own. */
async function settingsFile(session: Session): Promise<string> {
  if (session.snapshot().state.status === 'running') return (await session.view('settings')).file;
  const { configFileOf } = await import('../../host/data-dir.ts');
  return configFileOf(session.options);
}

export async function openSettings({ session }: Extension): Promise<void> {
  const file = await settingsFile(session);
  // Appending nothing makes the file only if it is missing.
  await writeFile(file, '', { flag: 'a', mode: 0o600 });
  await vscode.window.showTextDocument(vscode.Uri.file(file));
}

async function changePort(session: Session): Promise<void> {
  const port = await vscode.window.showInputBox({
    title: 'Use another port',
    prompt: 'Clients that are already connected must be connected again.',
    value: '4789',
    ignoreFocusOut: true,
    validateInput: (text) =>
      /^\d+$/.test(text.trim()) && +text >= 1024 && +text <= 65535 ? undefined : 'Enter a number from 1024 to 65535.',
  });
  if (!port) return;
  const { setPort } = await import('../../host/port.ts');
  await setPort(session.options, Number(port));
  await (await session.member).start();
}

function showProblem(session: Session, problem: string): void {
  notify('Error', `LLM Gateway could not start. ${problem}`, {
    ...(problem.includes('set server.port') && { 'Use Another Port': () => changePort(session) }),
    'Open workspace.yaml': () => runCommand('openSettings'),
  });
}

export async function start({ session }: Extension): Promise<void> {
  const { state } = session.snapshot();
  await (await session.member).start();
  // A failed start is retried every few seconds anyway, so what the user needs is the cause and the way out.
  if (state.status === 'failed') showProblem(session, state.problem);
}

/** Tells the user once of each failure to start, and of each broken edit to the settings. */
export function reportProblems({ session, output }: Extension): void {
  let failure: string | undefined;
  let brokenEdit: string | undefined;
  session.watch(['state'], ({ state }) => {
    if (state.status === 'running')
      output.info(`${state.role === 'owner' ? 'Serving' : 'Using the gateway'} at ${state.client.url}`);
    if (state.status === 'stopped') output.info('Stopped');
    if (state.status === 'starting') return;
    const before = failure;
    failure = state.status === 'failed' ? state.problem : undefined;
    if (!failure || failure === before) return;
    output.error(failure);
    showProblem(session, failure);
  });
  session.watch(['settings'], ({ settings }) => {
    const before = brokenEdit;
    brokenEdit = settings?.problem;
    if (!brokenEdit || brokenEdit === before) return;
    notify('Warning', `${brokenEdit} The last good settings stay in use.`, {
      'Open workspace.yaml': () => runCommand('openSettings'),
    });
  });
}

export async function copyAddress({ session }: Extension): Promise<void> {
  await vscode.env.clipboard.writeText(`${(await session.running()).client.url}/v1`);
  acknowledge('Copied the address');
}

export async function copyToken({ session }: Extension): Promise<void> {
  await vscode.env.clipboard.writeText((await session.running()).client.token);
  acknowledge("Copied the owner's token");
}

/** In a remote window, the editor forwards the port on the way. */
export async function openInBrowser({ session }: Extension): Promise<void> {
  const { url, token } = (await session.running()).client;
  await vscode.env.openExternal(vscode.Uri.parse(url).with({ path: '/', fragment: `token=${token}` }));
}
