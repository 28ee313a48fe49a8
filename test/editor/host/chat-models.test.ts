import assert from 'node:assert/strict';
import * as vscode from 'vscode';
import { eventually } from '../../support/gateway.ts';
import { sendJson } from '../../support/upstream.ts';
import { command, gatewayModel, partsOf, withGateway } from './support.ts';

const { User, Assistant } = vscode.LanguageModelChatMessage;
const DOT = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';
const WEATHER = {
  name: 'weather',
  description: 'Tells the weather.',
  inputSchema: { type: 'object', properties: { city: { type: 'string' } } },
};

describe("the gateway's models in the editor's chat", () => {
  const gateway = withGateway();
  const ask = async (id: string, text: string) => partsOf((await gatewayModel(id)).sendRequest([User(text)]));

  it('lists them, and follows the settings', async () => {
    const ids = async () => (await vscode.lm.selectChatModels({ vendor: 'llm-gateway' })).map(({ id }) => id).sort();
    await gatewayModel('work/small');
    assert.deepEqual(await ids(), ['auto', 'default', 'echo', 'work/large', 'work/small']);

    await gateway.set({ 'providers.work.overrides': { small: { contextTokens: 8000, maxOutputTokens: 1000 } } });
    await eventually(async () => (await gatewayModel('work/small')).maxInputTokens === 7000);
  });

  it('streams an answer through the guards and into the audit', async () => {
    gateway.upstream.script = () => ({ text: ['Sent to ', '<EMAIL', '_001>.'] });

    const parts = await ask('default', 'Write to klaus.mueller@acme.de');

    assert.equal(parts.map(({ value }) => value).join(''), 'Sent to klaus.mueller@acme.de.');
    assert.deepEqual(gateway.upstream.requests[0]!.body.messages, [{ role: 'user', content: 'Write to <EMAIL_001>' }]);
    const { caller, model } = await gateway.lastCall();
    assert.deepEqual([caller, model], ['editor', 'work/large']);
  });

  it('carries a tool call out and its result back', async () => {
    gateway.upstream.script = ({ body }) =>
      body.messages.length === 1
        ? { toolCalls: [{ id: 'call_1', name: 'weather', input: { city: 'Köln' } }] }
        : 'Rain.';
    const model = await gatewayModel('work/small');
    const options = { tools: [WEATHER], toolMode: vscode.LanguageModelChatToolMode.Required };

    const [call] = await partsOf(model.sendRequest([User('Weather?')], options));
    const result = new vscode.LanguageModelToolResultPart(call.callId, [new vscode.LanguageModelTextPart('Wet')]);
    const [answer] = await partsOf(model.sendRequest([User('Weather?'), Assistant([call]), User([result])], options));

    assert.deepEqual([call.name, call.input, answer.value], ['weather', { city: 'Köln' }, 'Rain.']);
    const { tools, tool_choice, messages } = gateway.upstream.requests[1]!.body;
    assert.deepEqual([tools[0].function.parameters, tool_choice], [WEATHER.inputSchema, 'required']);
    assert.deepEqual(messages.at(-1), { role: 'tool', tool_call_id: 'call_1', content: 'Wet' });
  });

  it('passes an image on', async () => {
    gateway.upstream.script = () => 'A dot.';
    const image = (vscode as any).LanguageModelDataPart.image(Buffer.from(DOT, 'base64'), 'image/png');

    await partsOf((await gatewayModel('default')).sendRequest([User([image])]));

    assert.equal(
      gateway.upstream.requests[0]!.body.messages[0].content[0].image_url.url,
      `data:image/png;base64,${DOT}`,
    );
  });

  it("shows the vendor's refusal", async () => {
    gateway.upstream.script = (_, response) => sendJson(response, 400, { error: { message: 'Too long by half.' } });
    await assert.rejects(ask('default', 'Hello'), /Too long by half/);
  });

  it('keeps them listed while the gateway is stopped, and says why they fail', async () => {
    await command('stop');
    await assert.rejects(ask('default', 'Hello'), /gateway is stopped/);
    await command('start');
    assert.equal((await ask('echo', 'Again')).map(({ value }) => value).join(''), 'Again');
  });
});
