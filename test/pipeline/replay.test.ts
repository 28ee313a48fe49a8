import assert from 'node:assert/strict';
import { chat, gatewayForTest } from '../support/fixture.ts';

async function called(client: { openai: any }, body: object) {
  return (await client.openai.chat.completions.create(body).withResponse()).response.headers.get('x-gateway-call-id');
}

describe('replay', () => {
  it('repeats a call on another model and gives the difference, word by word', async () => {
    const { gateway } = await gatewayForTest({}, ({ body }) => `The ${body.model} answer.`);
    const callId = await called(gateway, chat('Hi'));
    const result = await gateway.json('POST', '/v1/replay', { callId, model: 'work/small' });
    assert.deepEqual([result.original.model, result.replay.model], ['work/large', 'work/small']);
    assert.deepEqual(
      result.diff.map(({ type, text }: any) => `${type}:${text}`),
      ['same:The ', 'removed:large', 'added:small', 'same: answer.'],
    );
    assert.equal((await gateway.json('GET', `/api/dashboard/calls/${result.callId}`)).parent, callId);
  });

  it('changes the system prompt, the prompt and the temperature, and keeps the rest', async () => {
    const { gateway, upstream } = await gatewayForTest();
    const history = [
      { role: 'user', content: 'First' },
      { role: 'assistant', content: 'Yes' },
    ];
    const callId = await called(gateway, {
      model: 'work/large',
      seed: 4,
      messages: [{ role: 'system', content: 'Old' }, ...history, { role: 'user', content: 'Second' }],
    });
    await gateway.json('POST', '/v1/replay', { callId, system: 'New', prompt: 'Third', temperature: 1.5 });
    const { messages, temperature, seed } = upstream.requests[1]!.body;
    assert.deepEqual(
      [messages, temperature, seed],
      [[{ role: 'system', content: 'New' }, ...history, { role: 'user', content: 'Third' }], 1.5, 4],
    );
  });

  it('skips the cache, sends the placeholders, and only shows a tool call', async () => {
    const { gateway, upstream } = await gatewayForTest({}, () => ({
      toolCalls: [{ name: 'mail', input: { to: '<EMAIL_001>' } }],
    }));
    const tools = [{ type: 'function', function: { name: 'mail', parameters: { type: 'object' } } }];
    const callId = await called(gateway, { ...chat('Write to ana@acme.de'), tools, temperature: 0 });
    const { replay } = await gateway.json('POST', '/v1/replay', { callId });
    assert.equal(upstream.requests[1]!.body.messages[0].content, 'Write to <EMAIL_001>');
    assert.equal(replay.text, 'mail {"to":"<EMAIL_001>"}');
  });

  it('streams as JSON Lines when asked', async () => {
    const { gateway } = await gatewayForTest({}, () => ({ text: ['One ', 'two.'] }));
    const response = await gateway.request('POST', '/v1/replay', {
      callId: await called(gateway, chat('Hi')),
      stream: true,
    });
    const lines = (await response.text())
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    assert.equal(lines.pop().replay.text, 'One two.');
    assert.equal(lines.map(({ delta }) => delta).join(''), 'One two.');
  });

  it("lets a client replay its own calls and nobody else's", async () => {
    const { gateway } = await gatewayForTest();
    const [cline, zed] = [await gateway.connect('cline'), await gateway.connect('zed')];
    const callId = await called(cline, chat('Hi'));
    const statuses = [cline, zed, gateway].map(
      async ({ request }) => (await request('POST', '/v1/replay', { callId })).status,
    );
    assert.deepEqual(await Promise.all(statuses), [200, 404, 200]);
  });
});
