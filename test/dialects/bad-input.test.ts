import assert from 'node:assert/strict';
import { CLIENTS, type ClientName, PATHS, toolIn, useGateway } from './support.ts';

const said = (content: unknown, role = 'user') => [{ role, content }];

const FAULTS: Record<ClientName, Record<string, object>> = {
  chat: {
    model: { model: 7 },
    messages: { messages: [] },
    'messages[0]': { messages: ['Hello.'] },
    'messages[0].role': { messages: said('Hi.', 'robot') },
    'messages[0].content': { messages: said(7) },
    'messages[0].content[0].image_url.url': { messages: said([{ type: 'image_url', image_url: {} }]) },
    'messages[0].tool_call_id': { messages: said('ok', 'tool') },
    'messages[0].tool_calls[0].function.arguments': {
      messages: [{ role: 'assistant', tool_calls: [{ id: 'a', function: { name: 'read', arguments: {} } }] }],
    },
    'tools[0].function.name': { tools: [{ type: 'function', function: {} }] },
    tool_choice: { tool_choice: 'always' },
    max_tokens: { max_tokens: -1 },
    temperature: { temperature: 'hot' },
    top_p: { top_p: 1.5 },
    n: { n: 1e9 },
    stop: { stop: [1] },
    stream: { stream: 'yes' },
    reasoning_effort: { reasoning_effort: 'some' },
    'response_format.type': { response_format: { type: 'xml' } },
  },
  responses: {
    model: { model: '' },
    input: { input: undefined },
    instructions: { instructions: 7 },
    'input[0].role': { input: said('Hi.', 'tool') },
    'input[0].content[0].text': { input: said([{ type: 'input_text' }]) },
    'input[0].content[0].image_url': { input: said([{ type: 'input_image', image_url: 'cat.png' }]) },
    'input[0].call_id': { input: [{ type: 'function_call', name: 'read', arguments: '{}' }] },
    'input[0].output': { input: [{ type: 'function_call_output', call_id: 'a', output: {} }] },
    'input[0].tools[0].tools[0].name': {
      input: [{ type: 'additional_tools', tools: [{ type: 'namespace', name: 'n', tools: [{ type: 'custom' }] }] }],
    },
    'tools[0].name': { tools: [{ type: 'function', function: { name: 'read' } }] },
    temperature: { temperature: 70 },
    max_output_tokens: { max_output_tokens: 1.5 },
    previous_response_id: { previous_response_id: 7 },
    'reasoning.effort': { reasoning: { effort: 'some' } },
    'text.format.type': { text: { format: {} } },
    background: { background: true },
  },
  anthropic: {
    messages: { messages: 'Hello.' },
    system: { system: 7 },
    'messages[0].role': { messages: said('Hi.', 'tool') },
    'messages[0].content[0].source.media_type': { messages: said([{ type: 'image', source: { type: 'base64' } }]) },
    'messages[0].content[0].tool_use_id': { messages: said([{ type: 'tool_result' }]) },
    'messages[0].content[0].input': {
      messages: said([{ type: 'tool_use', id: 'a', name: 'read', input: '{}' }], 'assistant'),
    },
    'messages[0].content[0].type': { messages: said([{ type: 'tool_result', tool_use_id: 'a' }], 'assistant') },
    'messages[0].content[1].type': { messages: said([{ type: 'text', text: 'a' }, { type: 'tool_use' }]) },
    'tools[0].input_schema': { tools: [{ name: 'read' }] },
    'tool_choice.name': { tool_choice: { type: 'tool' } },
    max_tokens: { max_tokens: undefined },
    'thinking.budget_tokens': { thinking: { type: 'enabled', budget_tokens: 'many' } },
  },
};

describe('a bad request', () => {
  const rig = useGateway();

  for (const client of CLIENTS) {
    for (const [field, more] of Object.entries(FAULTS[client])) {
      it(`of a ${client} client gets a 400 that names ${field}`, async () => {
        const { type, error } = await rig.refused(client, `${client}/large`, more);
        assert.ok(error.message.startsWith(`${field}: `), error.message);
        assert.equal(error.type, 'invalid_request_error');
        assert.deepEqual([type, error.param], client === 'anthropic' ? ['error', undefined] : [undefined, field]);
      });
    }
  }

  it('that forces a call which no tool could answer gets a 400', async () => {
    const choices = {
      chat: ['required', { type: 'function', function: { name: 'write' } }],
      responses: ['required', { type: 'function', name: 'write' }],
      anthropic: [{ type: 'any' }, { type: 'tool', name: 'write' }],
    };
    for (const client of CLIENTS) {
      const [any, named] = choices[client];
      for (const more of [{ tool_choice: any }, { tool_choice: named, tools: [toolIn(client)] }]) {
        assert.match((await rig.refused(client, 'chat/large', more)).error.message, /^tool_choice: /);
      }
    }
  });

  it('that would reach another API with no message left gets a 400', async () => {
    assert.equal(
      (await rig.refused('chat', 'anthropic/large', { messages: said('', 'system') })).error.param,
      'messages',
    );
    assert.equal((await rig.refused('responses', 'chat/large', { input: said('', 'system') })).error.param, 'input');
  });

  it('that is no object gets a 400 that says so', async () => {
    for (const path of [...Object.values(PATHS), '/v1/completions']) {
      for (const body of [null, [], 'Hello.']) {
        await assert.rejects(rig.gateway.json('POST', path, body), { status: 400, message: /expected a JSON object/ });
      }
    }
  });
});
