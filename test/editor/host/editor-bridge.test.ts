import assert from 'node:assert/strict';
import * as vscode from 'vscode';
import { command, gatewayModel, partsOf, withGateway } from './support.ts';

const MODEL = 'editor-scripted/mini';
const HELLO = [{ role: 'user' as const, content: 'Hello' }];
const text = (value: string) => new vscode.LanguageModelTextPart(value);

type Respond = vscode.LanguageModelChatProvider['provideLanguageModelChatResponse'];

describe('the `editor` bridge', () => {
  const gateway = withGateway();
  let respond: Respond;
  let vendor: vscode.Disposable;

  before(async () => {
    const names = { id: 'mini', name: 'Mini', family: 'mini', version: '1' };
    const mini = { ...names, maxInputTokens: 9000, maxOutputTokens: 1000, capabilities: { toolCalling: true } };
    vendor = vscode.lm.registerLanguageModelChatProvider('scripted', {
      provideLanguageModelChatInformation: () => [mini, { ...mini, id: 'spent' }],
      provideLanguageModelChatResponse: (...call) => respond(...call),
      provideTokenCount: async () => 1,
    });
    await gateway.set({ 'providers.editor-scripted': { kind: 'editor', vendor: 'scripted' } });
  });
  after(() => vendor.dispose());

  it('is checked by the doctor', async () => {
    await command('doctor');
    const report = vscode.window.activeTextEditor!.document.getText();
    assert.match(report, /✓ editor-scripted\s+2 models/);
    assert.match(report, /✓ work\s+2 models/);
  });

  it("serves another extension's model to an SDK, with tools", async () => {
    const seen: any[] = [];
    respond = async (_, messages, { tools }, progress) => {
      seen.push({ messages, tools });
      progress.report(text(seen.length === 1 ? 'Looking.' : 'Rain.'));
      if (seen.length === 1) progress.report(new vscode.LanguageModelToolCallPart('c1', 'weather', { city: 'Köln' }));
    };
    const request = {
      model: MODEL,
      max_tokens: 100,
      tools: [{ name: 'weather', input_schema: { type: 'object' as const } }],
    };

    const first = await gateway.anthropic.messages.stream({ ...request, messages: HELLO }).finalMessage();
    const call: any = first.content[1];
    const result = { type: 'tool_result' as const, tool_use_id: call.id, content: 'Wet' };
    const second = await gateway.anthropic.messages.create({
      ...request,
      messages: [...HELLO, { role: 'assistant', content: first.content }, { role: 'user', content: [result] }],
    });

    assert.deepEqual([first.stop_reason, call.name, call.input], ['tool_use', 'weather', { city: 'Köln' }]);
    assert.equal((second.content[0] as any).text, 'Rain.');
    assert.equal(seen[0].tools[0].name, 'weather');
    const [{ callId, content }] = seen[1].messages.at(-1).content;
    assert.deepEqual([callId, content[0].value], ['c1', 'Wet']);
  });

  it("never lends the gateway's own models, nor lists lent ones back", async () => {
    await gatewayModel('work/large');
    await gateway.set({ 'providers.circle': { kind: 'editor', vendor: 'llm-gateway' } });
    await command('doctor');

    const { providers } = await gateway.json('GET', '/api/dashboard/models');
    assert.deepEqual(providers.find(({ name }: any) => name === 'circle').models, []);
    const listed = await vscode.lm.selectChatModels({ vendor: 'llm-gateway' });
    assert.deepEqual(
      listed.filter(({ id }) => /^(circle|editor)/.test(id)),
      [],
    );
  });

  it('ends the circle of a model that calls the gateway itself', async () => {
    await gateway.set({ defaultModel: MODEL, 'routing.retries.count': 0 });
    respond = async () => void (await gateway.openai.chat.completions.create({ model: MODEL, messages: HELLO }));
    const model = await gatewayModel('default');
    await assert.rejects(
      partsOf(model.sendRequest([vscode.LanguageModelChatMessage.User('Hello')])),
      /already serving/,
    );
  });

  it("passes on the model's refusal", async () => {
    respond = () => Promise.reject(vscode.LanguageModelError.Blocked('The quota is used up.'));
    await assert.rejects(gateway.openai.chat.completions.create({ model: 'editor-scripted/spent', messages: HELLO }), {
      status: 429,
      message: /The quota is used up/,
    });
  });
});
