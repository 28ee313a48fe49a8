import * as vscode from 'vscode';
import { editorClient } from './editor-client.ts';
import type { Session } from './session.ts';

/** Offers the gateway's MCP server to the editor's own MCP client. Some forks have none. */
export function provideMcpServer(session: Session): vscode.Disposable | undefined {
  if (!vscode.lm?.registerMcpServerDefinitionProvider) return undefined;
  const changed = new vscode.EventEmitter<void>();
  const definition = (url: string, headers?: Record<string, string>): vscode.McpHttpServerDefinition =>
    new vscode.McpHttpServerDefinition('LLM Gateway', vscode.Uri.parse(`${url}/mcp`), headers);
  let url: string | undefined;

  session.watch(['state'], ({ state }) => {
    // The server keeps no state, so a connection outlives a takeover.
    if (state.status === 'starting') return;
    const before = url;
    url = state.status === 'running' ? state.client.url : undefined;
    if (url !== before) changed.fire();
  });

  return vscode.lm.registerMcpServerDefinitionProvider('llmGateway.mcp', {
    onDidChangeMcpServerDefinitions: changed.event,
    provideMcpServerDefinitions: () => (url ? [definition(url)] : []),
    // The editor stores what `provide` gives it, so the token is added only here.
    async resolveMcpServerDefinition() {
      const client = await editorClient(session);
      return definition(client.url, { Authorization: `Bearer ${client.token}` });
    },
  });
}
