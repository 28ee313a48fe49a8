import { isAbsolute } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import { messageOf } from '../core/errors.ts';
import type { Log } from '../core/provider.ts';
import { registerCommands } from './commands/index.ts';
import { reportProblems } from './commands/lifecycle.ts';
import { offerPresets } from './commands/presets.ts';
import { createDocuments } from './documents.ts';
import type { Extension } from './extension.ts';
import { createKeyStore } from './key-store.ts';
import { startLending } from './lender.ts';
import { provideMcpServer } from './mcp.ts';
import { provideChatModels } from './models/chat-provider.ts';
import { editorModels } from './models/editor-models.ts';
import { notify } from './notify.ts';
import { openSession, type Session } from './session.ts';
import { provideCompletion } from './settings-completion.ts';
import { createPanel } from './views/panel.ts';
import { showStatusBar } from './views/status-bar.ts';
import { showSummary } from './views/summary.ts';
import { publishProgress } from './walkthrough.ts';

/** Some editors never send `onDidChangeChatModels`. */
const MODEL_POLL_MS = 30_000;
/** The first call should have its key, but a locked keyring must not keep the gateway from starting. */
const KEYS_WAIT_MS = 5000;

let session: Session | undefined;

/** Only registers: the gateway is loaded and started after this has returned. */
export function activate(context: vscode.ExtensionContext): void {
  const output = vscode.window.createOutputChannel('LLM Gateway', { log: true });
  const keys = createKeyStore(context.secrets);
  const log: Log = (level, message) => output[level](message);
  // In an editor, that variable names the database of the user's own project.
  const env = { ...process.env, DATABASE_URL: undefined };
  const options = { env, dataDir: dataDirSetting(), log, storedKey: keys.known };
  session = openSession(options, Promise.race([Promise.allSettled([keys.all()]), sleep(KEYS_WAIT_MS)]));
  const lender = startLending(session, keys.all, editorModels);
  const extension: Extension = { context, output, session, keys, lender, documents: createDocuments() };
  const panel = createPanel(extension);

  const disposables = [
    output,
    extension.documents,
    panel,
    registerCommands(extension, panel),
    showStatusBar(session),
    showSummary(session),
    provideMcpServer(session),
    provideChatModels(session),
    provideCompletion(),
    offerPresets(extension),
    keepLendingFresh(extension),
    vscode.workspace.onDidChangeConfiguration(offerReload),
  ];
  context.subscriptions.push(...disposables.flatMap((disposable) => disposable ?? []));
  reportProblems(extension);
  publishProgress(session);
}

export async function deactivate(): Promise<void> {
  await session?.close();
}

function dataDirSetting(): string | undefined {
  const dataDir = vscode.workspace.getConfiguration('llmGateway').get('dataDir', '').trim();
  if (!dataDir || isAbsolute(dataDir)) return dataDir || undefined;
  notify('Warning', `llmGateway.dataDir must be an absolute path, so "${dataDir}" is not used.`);
  return undefined;
}

function offerReload(change: vscode.ConfigurationChangeEvent): void {
  if (!change.affectsConfiguration('llmGateway.dataDir')) return;
  notify('Information', 'LLM Gateway uses the new data folder after a reload.', {
    'Reload Window': () => vscode.commands.executeCommand('workbench.action.reloadWindow'),
  });
}

function keepLendingFresh({ context, session, lender, output }: Extension): vscode.Disposable {
  const warn = (error: unknown): void => output.warn(messageOf(error));
  const refreshKeys = (): Promise<void> => lender.refreshKeys().catch(warn);
  const refreshModels = (): Promise<void> => lender.refreshModels().catch(warn);
  const bridgeIsOn = (): boolean => session.snapshot().models?.providers.some(({ kind }) => kind === 'editor') ?? false;
  const poll = setInterval(() => bridgeIsOn() && refreshModels(), MODEL_POLL_MS);
  void refreshKeys();
  void refreshModels();
  return vscode.Disposable.from(
    { dispose: () => clearInterval(poll) },
    context.secrets.onDidChange(refreshKeys),
    vscode.authentication.onDidChangeSessions(refreshModels),
    ...(vscode.lm?.onDidChangeChatModels ? [vscode.lm.onDidChangeChatModels(refreshModels)] : []),
  );
}
