import assert from 'node:assert/strict';
import * as vscode from 'vscode';
import { eventually } from '../../support/gateway.ts';
import { command, withGateway } from './support.ts';

/** A tool that only reads, since any other needs a dialog, which the editor refuses to show in a test. */
async function discover() {
  const tool = await eventually(async () => {
    await vscode.commands.executeCommand('workbench.mcp.startServer', '*', { waitForLiveTools: true });
    return vscode.lm.tools.find(({ name }) => name.endsWith('gateway_discover'));
  });
  const { content } = await vscode.lm.invokeTool(tool.name, { input: {}, toolInvocationToken: undefined });
  return JSON.parse((content.at(-1) as vscode.LanguageModelTextPart).value);
}

describe("the editor's MCP client", () => {
  const gateway = withGateway();

  it('finds the gateway and calls a tool, with a token of its own', async () => {
    await gateway.set({ 'clientModels.editor': 'work/small' });

    const { providers, defaultModel } = await discover();

    assert.deepEqual(
      providers.map(({ name }: any) => name),
      ['work', 'echo'],
    );
    assert.equal(defaultModel, 'work/small');
  });

  it('goes on after a restart', async () => {
    await gateway.set({ 'clientModels.editor': 'echo' });
    await command('restart');
    await command('copyAddress');
    assert.equal((await discover()).defaultModel, 'echo');
  });
});
