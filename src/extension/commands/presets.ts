import { homedir } from 'node:os';
import * as vscode from 'vscode';
import { counted } from '../../core/counted.ts';
import { messageOf } from '../../core/errors.ts';
import { digest } from '../../core/memo.ts';
import type { PresetChange, PresetPreview } from '../../server/api.ts';
import type { Extension } from '../extension.ts';
import { acknowledge, notify } from '../notify.ts';
import { saveResponse } from '../save.ts';

const FILE = 'workspace.yaml';

/** The text is kept from preview to apply, so that what the user saw is what is applied. */
interface Preset extends PresetPreview {
  readonly folder: vscode.WorkspaceFolder;
  readonly text: string;
}

async function presetText({ uri }: vscode.WorkspaceFolder): Promise<string | undefined> {
  try {
    return new TextDecoder().decode(await vscode.workspace.fs.readFile(vscode.Uri.joinPath(uri, FILE)));
  } catch (error) {
    if (error instanceof vscode.FileSystemError && error.code === 'FileNotFound') return undefined;
    throw error;
  }
}

async function preview({ session }: Extension, folder: vscode.WorkspaceFolder, text: string): Promise<Preset> {
  return {
    folder,
    text,
    ...(await session.json<PresetPreview>('POST', '/api/dashboard/preset/preview', {
      text,
      folder: folder.uri.fsPath,
    })),
  };
}

/** Quoted, so that a line break in a name or value cannot pose as another line of the review. */
function settingLine(path: readonly string[], value: unknown): string {
  return `${path.map((key) => (/^[\w./-]+$/.test(key) ? key : JSON.stringify(key))).join('.')}: ${JSON.stringify(value)}`;
}

function side(changes: readonly PresetChange[], which: 'before' | 'after'): string {
  const lines = changes.flatMap(({ path, risk, [which]: value }) => [
    ...(risk && which === 'after' ? [`# ⚠ ${risk}`] : []),
    ...(value === undefined ? [] : [settingLine(path, value)]),
  ]);
  return `${lines.join('\n')}\n`;
}

async function review({ session, documents }: Extension, { folder, text, changes }: Preset): Promise<void> {
  const risks = changes.flatMap(({ path, after, risk }) => (risk ? `${settingLine(path, after)}\n${risk}` : []));
  const caution = risks.length ? ` Look twice at the ${risks.length === 1 ? 'one' : risks.length} marked ⚠.` : '';
  const difference = {
    title: `Your settings ↔ ${FILE} of ${folder.name}`,
    fileName: 'changes.yaml',
    before: side(changes, 'before'),
    after: side(changes, 'after'),
  };
  const question = `Apply ${counted(changes.length, 'change')} to the gateway?${caution}`;
  if (!(await documents.review(difference, question, 'Apply'))) return;
  if (risks.length && !(await trusts(risks))) return;
  await session.json('POST', '/api/dashboard/preset/apply', { text, folder: folder.uri.fsPath });
  acknowledge(`Applied ${FILE}`);
}

async function trusts(risks: readonly string[]): Promise<boolean> {
  const detail = [...risks, 'This applies to every window and client, not just this folder.'].join('\n\n');
  return Boolean(
    await vscode.window.showWarningMessage('Do you trust these settings?', { modal: true, detail }, 'Apply'),
  );
}

export async function applyPreset(extension: Extension): Promise<void> {
  if (!vscode.workspace.isTrusted) throw new Error(`Trust this workspace before you apply its ${FILE}.`);
  const folders = vscode.workspace.workspaceFolders ?? [];
  const folder = folders.length > 1 ? await vscode.window.showWorkspaceFolderPick() : folders[0];
  if (!folder) return;
  const text = await presetText(folder);
  if (text === undefined) throw new Error(`${folder.name} has no ${FILE}.`);
  const preset = await preview(extension, folder, text);
  if (preset.changes.length) await review(extension, preset);
  else notify('Information', `The gateway already has every setting of this ${FILE}.`);
}

async function offer(extension: Extension, folder: vscode.WorkspaceFolder): Promise<void> {
  const settings = vscode.workspace.getConfiguration('llmGateway');
  if (!vscode.workspace.isTrusted || !settings.get('offerPresets')) return;
  const text = await presetText(folder);
  const { workspaceState } = extension.context;
  const key = `offered:${folder.uri}`;
  if (!text || workspaceState.get(key) === digest(text)) return;
  const { changes } = await preview(extension, folder, text);
  if (!changes.length || workspaceState.get(key) === digest(text)) return;
  await workspaceState.update(key, digest(text));
  notify('Information', `${folder.name} has a ${FILE} with ${counted(changes.length, 'change')} for LLM Gateway.`, {
    Review: async () => review(extension, await preview(extension, folder, text)),
    'Never Ask': () => settings.update('offerPresets', false, vscode.ConfigurationTarget.Global),
  });
}

/** Offers each version of a folder's file once. */
export function offerPresets(extension: Extension): vscode.Disposable {
  const { session, output } = extension;
  async function offerAll(): Promise<void> {
    if (session.snapshot().state.status !== 'running') return;
    for (const folder of vscode.workspace.workspaceFolders ?? []) {
      // Other tools have a file of this name too, so one that is not ours is no cause for a notification.
      await offer(extension, folder).catch((error) =>
        output.info(`Not offering ${folder.name}/${FILE}: ${messageOf(error)}`),
      );
    }
  }
  session.whileRunning(offerAll);
  const watcher = vscode.workspace.createFileSystemWatcher(`**/${FILE}`);
  const { onDidGrantWorkspaceTrust, onDidChangeWorkspaceFolders } = vscode.workspace;
  const events = [watcher.onDidCreate, watcher.onDidChange, onDidGrantWorkspaceTrust, onDidChangeWorkspaceFolders];
  return vscode.Disposable.from(watcher, ...events.map((event) => event(offerAll)));
}

export async function exportPreset({ session }: Extension): Promise<void> {
  const folder = vscode.workspace.workspaceFolders?.[0]?.uri ?? vscode.Uri.file(homedir());
  const target = await saveResponse(session, '/api/dashboard/preset/export', vscode.Uri.joinPath(folder, FILE));
  if (target) await vscode.window.showTextDocument(target);
}
