import assert from 'node:assert/strict';
import { gatewayForTest, vendorForTest } from '../support/fixture.ts';

const LONG = 'Answer with care. '.repeat(300);
const say = (role: string, content: unknown) => ({ role, content });
const TALK = [
  say('user', 'One'),
  say('assistant', 'A'),
  say('user', 'Two'),
  say('assistant', 'B'),
  say('user', 'Three'),
];

/** The texts that carry a marker upstream. */
async function marked(body: object, { path = '/v1/chat/completions', kind = 'anthropic', cache = {} } = {}) {
  const { upstream, work } = await vendorForTest();
  const { gateway } = await gatewayForTest({ providers: { vendor: { ...work, kind } }, cache });
  await gateway.json('POST', path, { model: 'vendor/large', max_tokens: 9, ...body });
  const { system, messages } = upstream.requests[0]!.body;
  const blocks = [system ?? [], ...messages.map(({ content }: any) => content)].flat();
  return blocks.filter((block) => block.cache_control).map(({ text }) => text.slice(0, 6));
}

describe('cache markers', () => {
  const messages = [say('system', LONG), ...TALK];

  it('go on a long system prompt, this turn and the one before', async () => {
    assert.deepEqual(await marked({ messages }), ['Answer', 'Two', 'Three']);
  });

  it('are not paid for where nothing would be read again', async () => {
    assert.deepEqual(await marked({ messages: [say('system', LONG), say('user', 'One')] }), ['Answer']);
    assert.deepEqual(await marked({ messages: [say('user', LONG)] }), []);
    assert.deepEqual(await marked({ messages: TALK }), []);
  });

  it("leave a client's own choice alone", async () => {
    const own = say('user', [{ type: 'text', text: 'Mine', cache_control: { type: 'ephemeral' } }]);
    assert.deepEqual(await marked({ system: LONG, messages: [own, ...TALK.slice(1)] }, { path: '/v1/messages' }), [
      'Mine',
    ]);
  });

  it('go to no other vendor, and can be turned off', async () => {
    assert.deepEqual(await marked({ messages }, { kind: 'openai' }), []);
    assert.deepEqual(await marked({ messages }, { cache: { markers: false } }), []);
  });
});
