import * as vscode from 'vscode';
import type { PanelName } from '../../../webview-ui/host-protocol.ts';
import type { Extension } from '../extension.ts';
import { notifyFailure } from '../notify.ts';
import type { Panel } from '../views/panel.ts';
import type { Subject } from '../views/summary.ts';
import { getStarted } from '../walkthrough.ts';
import { doctor, inspect } from './checks.ts';
import { connectClient, disconnectClient, keepConnections } from './connect.ts';
import { discover } from './discover.ts';
import { orderFallbacks } from './fallbacks.ts';
import { addKey, removeKey } from './keys.ts';
import { copyAddress, copyToken, openInBrowser, openSettings, start } from './lifecycle.ts';
import { pickClientModel, pickModel } from './pick-model.ts';
import { applyPreset, exportPreset } from './presets.ts';

type Command = (extension: Extension, subject?: Subject) => unknown;

export function registerCommands(extension: Extension, panel: Panel): vscode.Disposable {
  const show =
    (name: PanelName): Command =>
    (_, subject) =>
      panel.show(name, subject?.callId);
  const commands: Record<string, Command> = {
    pickModel: () => pickModel(extension),
    pickClientModel,
    discover,
    connectClient,
    disconnectClient,
    addKey,
    removeKey,
    orderFallbacks,
    showOverview: show('overview'),
    showSubscriptions: show('subscriptions'),
    showWallet: show('wallet'),
    showAudit: show('audit'),
    showReplay: show('replay'),
    showRaces: show('races'),
    showRouting: show('routing'),
    showMemory: show('memory'),
    showApi: show('api'),
    openInBrowser,
    copyAddress,
    copyToken,
    inspect,
    doctor: () => doctor(extension),
    openSettings,
    applyPreset,
    exportPreset,
    applyChange: ({ documents }) => documents.agree(),
    start,
    stop: async ({ session }) => (await session.member).stop(),
    restart: async ({ session }) => (await session.member).restart(),
    showLog: ({ output }) => output.show(),
    getStarted,
  };
  const registered = Object.entries(commands).map(([name, command]) =>
    vscode.commands.registerCommand(`llmGateway.${name}`, async (subject?: Subject) => {
      try {
        await command(extension, subject);
      } catch (error) {
        notifyFailure(error);
      }
    }),
  );
  keepConnections(extension);
  return vscode.Disposable.from(...registered);
}
