import { randomUUID } from 'node:crypto';
import { homedir } from 'node:os';
import * as vscode from 'vscode';
import type { EditorMessage, PanelMessage, PanelName } from '../../../webview-ui/host-protocol.ts';
import type { Extension } from '../extension.ts';
import { notifyFailure, runCommand } from '../notify.ts';
import { saveResponse } from '../save.ts';
import type { Session } from '../session.ts';
import { createPanelRequests } from './panel-requests.ts';

const VIEW_TYPE = 'llmGateway.panel';

export interface Panel extends vscode.Disposable {
  show(panel: PanelName, callId?: string): void;
}

function pageOf(webview: vscode.Webview, dist: vscode.Uri): string {
  const nonce = randomUUID();
  const asset = (name: string): vscode.Uri => webview.asWebviewUri(vscode.Uri.joinPath(dist, name));
  const policy = `default-src 'none'; base-uri 'none'; form-action 'none'; script-src 'nonce-${nonce}'; style-src ${webview.cspSource}; font-src ${webview.cspSource}`;
  return `<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy}">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>LLM Gateway</title>
    <link rel="stylesheet" href="${asset('dashboard.css')}">
  </head>
  <body>
    <div id="app"></div>
    <script type="module" nonce="${nonce}" src="${asset('dashboard.js')}"></script>
  </body>
</html>`;
}

function gatewayMessage(session: Session): EditorMessage {
  const { state } = session.snapshot();
  if (state.status === 'running') return { type: 'gateway', url: state.client.url };
  return { type: 'gateway', problem: state.status === 'failed' ? state.problem : undefined };
}

/** Hosts the dashboard app, which has its own tabs, in one webview. */
export function createPanel({ context, session, documents, lender }: Extension): Panel {
  const dist = vscode.Uri.joinPath(context.extensionUri, 'dist');
  let view: vscode.WebviewPanel | undefined;
  let ready = false;
  let firstPlace: EditorMessage | undefined;
  const post = (message: EditorMessage): unknown => ready && view?.webview.postMessage(message);
  const requests = createPanelRequests(session, post);
  session.watch(['state'], () => post(gatewayMessage(session)));

  async function receive(message: PanelMessage): Promise<unknown> {
    switch (message.type) {
      case 'ready':
        requests.abortAll();
        ready = true;
        if (firstPlace) post(firstPlace);
        firstPlace = undefined;
        post(gatewayMessage(session));
        return lender.refreshModels();
      case 'request':
        return requests.start(message);
      case 'abort':
        return requests.abort(message.id);
      case 'diff':
        // The manifest makes this plain text that wraps. Markdown would offer a preview, which loads remote images.
        return documents.diff({
          title: message.title,
          fileName: 'llm-gateway-answer',
          before: message.original,
          after: message.replay,
        });
      case 'save':
        return saveResponse(session, message.path, vscode.Uri.joinPath(vscode.Uri.file(homedir()), message.fileName));
      case 'copy': {
        const { token } = (await session.running()).client;
        return vscode.env.clipboard.writeText(message.text.replaceAll('$GATEWAY_TOKEN', () => token));
      }
      case 'command':
        return runCommand(message.command);
    }
  }

  function adopt(panel: vscode.WebviewPanel): void {
    view?.dispose();
    view = panel;
    panel.iconPath = vscode.Uri.joinPath(context.extensionUri, 'media', 'mark.svg');
    panel.webview.options = { enableScripts: true, localResourceRoots: [dist] };
    panel.webview.html = pageOf(panel.webview, dist);
    panel.webview.onDidReceiveMessage((message: PanelMessage) => receive(message).catch(notifyFailure));
    panel.onDidDispose(() => {
      [view, ready] = [undefined, false];
      requests.abortAll();
    });
  }

  const restorer = vscode.window.registerWebviewPanelSerializer(VIEW_TYPE, {
    deserializeWebviewPanel: async (panel) => adopt(panel),
  });
  return {
    show(panel, callId) {
      const place: EditorMessage = { type: 'show', panel, callId };
      if (ready) post(place);
      else firstPlace = place;
      if (view) return view.reveal();
      const options = { retainContextWhenHidden: true, enableFindWidget: true };
      adopt(vscode.window.createWebviewPanel(VIEW_TYPE, 'LLM Gateway', vscode.ViewColumn.Active, options));
    },
    dispose: () => restorer.dispose(),
  };
}
