import assert from 'node:assert/strict';
import * as vscode from 'vscode';
import { EXTENSION_ID, globalState } from './globals.ts';
import { command, withGateway } from './support.ts';

function activeDiff() {
  const { original, modified } = vscode.window.tabGroups.activeTabGroup.activeTab!.input as vscode.TabInputTextDiff;
  return Promise.all([original, modified].map(async (uri) => (await vscode.workspace.openTextDocument(uri)).getText()));
}

describe('the extension in its host', () => {
  const gateway = withGateway();

  it('registers every command that it declares', async () => {
    const { contributes } = vscode.extensions.getExtension(EXTENSION_ID)!.packageJSON;
    const registered = (await vscode.commands.getCommands()).filter((name) => /^llmGateway\.\w+$/.test(name));
    assert.deepEqual(registered.sort(), contributes.commands.map(({ command }: any) => command).sort());
  });

  it('shows what of a selection would leave the machine', async () => {
    const content = 'Not this: anna@acme.de\nPay klaus.mueller@acme.de at DE89370400440532013000';
    const document = await vscode.workspace.openTextDocument({ content });
    await vscode.window.showTextDocument(document, { selection: document.lineAt(1).range });

    await command('inspect');

    assert.deepEqual(await activeDiff(), [document.lineAt(1).text, 'Pay <EMAIL_001> at <IBAN_001>']);
    assert.deepEqual(gateway.upstream.requests, []);
  });

  it('opens workspace.yaml and completes a value in it', async () => {
    await command('openSettings');
    const editor = vscode.window.activeTextEditor!;
    assert.match(editor.document.getText(), /work\/large/);
    await editor.edit((edit) => edit.insert(new vscode.Position(0, 0), 'guards:\n  pii: \n'));

    const at = [editor.document.uri, new vscode.Position(1, 7)];
    const { items } = await vscode.commands.executeCommand<vscode.CompletionList>(
      'vscode.executeCompletionItemProvider',
      ...at,
    );

    await vscode.commands.executeCommand('workbench.action.revertAndCloseActiveEditor');
    assert.deepEqual(items.map(({ label }) => label).sort(), ['always', 'cloud_only', 'off']);
  });

  it("sends a vendor's calls through the editor's proxy, and its own never", async () => {
    const setProxy = (url?: string) => vscode.workspace.getConfiguration('http').update('proxy', url, true);
    await gateway.set({ 'providers.far': { kind: 'openai', baseUrl: 'http://vendor.invalid/v1', models: ['large'] } });
    await setProxy(gateway.upstream.url);
    try {
      await gateway.openai.chat.completions.create({ model: 'far/large', messages: [{ role: 'user', content: 'Hi' }] });
      await command('inspect');
    } finally {
      await setProxy();
    }
    assert.deepEqual(
      gateway.upstream.requests.map(({ path }) => path),
      ['http://vendor.invalid/v1/chat/completions'],
    );
  });

  // This file comes last, so the other tests have had every part of the gateway loaded.
  it('has changed no global', () => {
    const before: Map<string, unknown> = vscode.extensions.getExtension('test.host-suite')!.exports.globals;
    const changed = [...globalState()].filter(([name, value]) => !Object.is(before.get(name), value));
    assert.deepEqual(
      changed.map(([name]) => name),
      [],
    );
  });
});
