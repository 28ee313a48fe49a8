import assert from 'node:assert/strict';
import { gatewayForTest } from '../support/fixture.ts';

const messages = [{ role: 'user', content: 'What is in the picture?' }];
const tools = [{ name: 'look', description: 'Looks.', inputSchema: { type: 'object', properties: {} } }];

describe('the API for web clients', () => {
  it('lists configured providers and their models', async () => {
    const { gateway } = await gatewayForTest({ defaultModel: 'work/small' });
    assert.deepEqual(await gateway.json('GET', '/api/llm/providers'), {
      providers: [{ name: 'work', display: 'work', isDefault: true }],
      defaultModel: 'small',
    });
    assert.deepEqual(await gateway.json('GET', '/api/llm/models?provider=work'), {
      models: [{ name: 'large' }, { name: 'small' }],
    });
    await assert.rejects(gateway.json('GET', '/api/llm/models?provider=wrk'), /404.*work/);
  });

  it("runs a tool loop in Anthropic's blocks on an OpenAI provider, taking MCP content as it came", async () => {
    const { gateway, upstream } = await gatewayForTest({}, ({ body }) =>
      body.messages.length === 1 ? { toolCalls: [{ id: 'call_1', name: 'look', input: { zoom: 2 } }] } : 'A cat.',
    );
    const ask = (history: object[]) =>
      gateway.json('POST', '/api/llm/chat', { messages: history, tools, provider: 'work', model: 'large' });
    const first = await ask(messages);
    const { type, id, name, input } = first.content[0];
    assert.deepEqual(
      [first.stop_reason, type, id, name, input],
      ['tool_use', 'tool_use', 'call_1', 'look', { zoom: 2 }],
    );
    assert.deepEqual(
      [upstream.requests[0]!.body.temperature, upstream.requests[0]!.raw.includes('tokens":4096')],
      [0.7, true],
    );

    const content = [
      { type: 'text', text: 'Here.', annotations: { priority: 1 } },
      { type: 'image', data: 'AAAA', mimeType: 'image/png' },
      { type: 'resource', resource: { uri: 'file:///a.csv', mimeType: 'text/csv', blob: btoa('cat,1') } },
    ];
    const second = await ask([
      ...messages,
      { role: 'assistant', content: first.content },
      { role: 'user', content: [{ type: 'tool_result', tool_use_id: id, content }] },
    ]);
    assert.deepEqual([second.stop_reason, second.content[0].text], ['end_turn', 'A cat.']);
    assert.match(upstream.requests[1]!.raw, /"image_url":\{"url":"data:image\/png;base64,AAAA"/);
    assert.match(upstream.requests[1]!.raw, /cat,1/);
  });

  it('takes its defaults from variables', async () => {
    const env = {
      LLM_API_PROVIDER: 'work',
      LLM_API_MODEL: 'small',
      LLM_API_MAX_TOKENS: '99',
      LLM_API_TEMPERATURE: '0.2',
    };
    const { gateway, upstream } = await gatewayForTest({}, undefined, { env });
    await gateway.json('POST', '/api/llm/chat', { messages, provider: null, model: null, tools: null });
    const { body, raw } = upstream.requests[0]!;
    assert.deepEqual([body.model, body.temperature, raw.includes('tokens":99')], ['small', 0.2, true]);
  });

  it('can be switched off', async () => {
    const { gateway } = await gatewayForTest({}, undefined, { env: { LLM_API_ENABLED: 'false' } });
    await assert.rejects(gateway.json('POST', '/api/llm/chat', { messages }), /404.*LLM_API_ENABLED/);
  });
});

describe('the simple API', () => {
  it('answers with the text, the task type and the usage', async () => {
    const { gateway, upstream } = await gatewayForTest({ defaultModel: 'work/large' });
    const { output, model, task_type, usage } = await gateway.json('POST', '/v1/completion', {
      input: 'Hi',
      task_type: 'translate',
      options: { temperature: 0.3, max_tokens: 5 },
    });
    assert.deepEqual(
      [output, model, task_type, usage],
      ['Hello.', 'work/large', 'translate', { input_tokens: 11, output_tokens: 7 }],
    );
    assert.equal(upstream.requests[0]!.body.temperature, 0.3);
  });

  it('names a bad field', async () => {
    const { gateway } = await gatewayForTest();
    await assert.rejects(
      gateway.json('POST', '/v1/completion', { input: 'Hi', options: { max_tokens: -1 } }),
      /400.*options\.max_tokens/,
    );
  });
});
