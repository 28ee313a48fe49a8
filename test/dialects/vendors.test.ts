import assert from 'node:assert/strict';
import { sendJson } from '../support/upstream.ts';
import { chunk, DONE } from './frames.ts';
import { sendFrames, toolIn, useGateway } from './support.ts';

const user = (content: unknown) => ({ role: 'user', content });
const call = { id: 'abcdefghi', type: 'function', function: { name: 'read', arguments: '{}' } };
const result = { type: 'tool_result', tool_use_id: call.id, content: 'ok' };
const asked = [
  user('Go.'),
  { role: 'assistant', content: [{ type: 'tool_use', id: call.id, name: 'read', input: {} }] },
];
const rolesOf = ({ messages }: any) => messages.map(({ role }: any) => role).join();

describe('a client that cannot know which model it gets', () => {
  const rig = useGateway();

  it('has a temperature dropped that the model would refuse, within one dialect too', async () => {
    for (const [client, model] of [
      ['chat', 'chat/gpt-5'],
      ['responses', 'responses/gpt-5'],
      ['anthropic', 'anthropic/claude-opus-4-7'],
    ] as const) {
      const { sent, dropped } = await rig.call(client, model, { temperature: 0.2 });
      assert.deepEqual([sent.temperature, dropped], [undefined, ['temperature']]);
    }
    const unreasoning = { temperature: 0.2, reasoning_effort: 'none' };
    assert.equal((await rig.call('chat', 'chat/gpt-5', unreasoning)).sent.temperature, 0.2);
  });

  it("gets the web API's usual temperature only on a model that takes one", async () => {
    for (const [model, temperature] of [
      ['claude-sonnet-4-5', 0.7],
      ['claude-opus-4-7', undefined],
    ]) {
      await rig.gateway.json('POST', '/api/llm/chat', { provider: 'anthropic', model, messages: [user('Hi.')] });
      assert.equal(rig.sent().temperature, temperature);
    }
  });

  it('asks a model from before reasoning for no effort, and for no more than it can write', async () => {
    const more = { max_tokens: 128_000, thinking: { type: 'adaptive' }, output_config: { effort: 'high' } };
    const { sent, dropped } = await rig.call('anthropic', 'chat/gpt-4o', more);
    assert.deepEqual([sent.max_tokens, sent.reasoning_effort, dropped], [16_384, undefined, ['reasoning']]);
    const same = await rig.call('responses', 'responses/gpt-4o', { reasoning: { effort: 'low', summary: 'auto' } });
    assert.equal(same.sent.reasoning, undefined);
  });

  it('asks each version of Claude to think in the way that it takes', async () => {
    const adaptive = { thinking: { type: 'adaptive' }, output_config: { effort: 'low' } };
    const budgeted = { thinking: { type: 'enabled', budget_tokens: 2048 }, output_config: undefined };
    for (const more of [adaptive, budgeted]) {
      for (const [model, expected] of Object.entries({ 'claude-sonnet-4-5': budgeted, 'claude-opus-5': adaptive })) {
        const { thinking, output_config } = (await rig.call('anthropic', `anthropic/${model}`, more)).sent;
        assert.deepEqual({ thinking, output_config }, expected);
      }
    }
  });

  it('is told when its wish to think could not be carried', async () => {
    assert.deepEqual((await rig.call('anthropic', 'chat/large', { thinking: { type: 'adaptive' } })).dropped, [
      'thinking',
    ]);
  });

  it('has a JSON file and a misspelled JPEG in a form that Anthropic takes', async () => {
    const content = [
      { type: 'file', file: { filename: 'a.json', file_data: `data:application/json;base64,${btoa('[1]')}` } },
      { type: 'image_url', image_url: { url: 'data:image/jpg;base64,AAAA' } },
    ];
    const [file, image] = (await rig.call('chat', 'anthropic/large', { messages: [user(content)] })).sent.messages[0]
      .content;
    assert.deepEqual([file.text, image.source.media_type], ['a.json:\n[1]', 'image/jpeg']);
  });
});

describe('a vendor that departs from chat completions', () => {
  const rig = useGateway();

  /** The assistant's turn as the vendor gets it back, after it streamed `deltas` and a call to an Anthropic client. */
  async function echoed(model: string, ...deltas: object[]) {
    const frames = [...deltas, { tool_calls: [{ index: 0, ...call }] }].map((delta) => chunk(delta));
    const tools = [toolIn('anthropic')];
    rig.answerWith((_, response) => sendFrames(response, [...frames, DONE]));
    await rig.call('anthropic', model, { tools, stream: true });
    return (await rig.call('anthropic', model, { tools, messages: [...asked, user([result])] })).sent.messages[1];
  }

  it('gets the developer role only if it knows it', async () => {
    const messages = [{ role: 'developer', content: 'Be brief.' }, user('Go.')];
    for (const [vendor, role] of Object.entries({ deepseek: 'system', mistral: 'system', chat: 'developer' })) {
      assert.equal(rolesOf((await rig.call('chat', `${vendor}/large`, { messages })).sent), `${role},user`);
    }
  });

  it('gets an earlier answer without the fields that it would refuse', async () => {
    const answer = { role: 'assistant', content: 'Hi.' };
    const messages = [
      user('Go.'),
      { ...answer, refusal: null, annotations: [], reasoning_content: 'Hm.' },
      user('More.'),
    ];
    const echo = async (vendor: string) => (await rig.call('chat', `${vendor}/large`, { messages })).sent.messages[1];
    assert.deepEqual([await echo('groq'), await echo('mistral'), await echo('chat')], [answer, answer, messages[1]]);
  });

  it("gets an assistant's turn between a result and the user's next words, if it is Mistral", async () => {
    const words = { type: 'text', text: 'Stop.' };
    for (const turns of [[user([result, words])], [user([result]), user([words])]]) {
      const roles = async (vendor: string) =>
        rolesOf((await rig.call('anthropic', `${vendor}/large`, { messages: [...asked, ...turns] })).sent);
      assert.equal(await roles('mistral'), 'user,assistant,tool,assistant,user');
      assert.equal(await roles('chat'), 'user,assistant,tool,user');
    }
  });

  it("gets Mistral's reasoning back as the block that it came in", async () => {
    const content = [{ type: 'thinking', thinking: [{ type: 'text', text: 'Hm.' }] }];
    assert.deepEqual(await echoed('mistral/large', { content }), { role: 'assistant', content, tool_calls: [call] });
  });

  it('gets back the signature that OpenRouter handed on from Gemini', async () => {
    const signature = { type: 'reasoning.encrypted', data: 'c2ln', id: call.id, format: 'google-gemini-v1' };
    const thought = { reasoning: 'Hm.', reasoning_details: [{ type: 'reasoning.text', text: 'Hm.' }] };
    const turn = await echoed('openrouter/large', thought, { reasoning_details: [signature] });
    assert.deepEqual([turn.reasoning, turn.reasoning_details], ['Hm.', [signature]]);
  });

  it('has an overflow told from an output limit that is too high', async () => {
    const said = async (error: object) => {
      rig.answerWith((_, response) => sendJson(response, 400, { error }));
      const body: any = await (await rig.post('anthropic', 'chat/large')).json();
      return body.error.message;
    };
    const raw = 'The input token count (9) exceeds the maximum.';
    assert.equal(
      await said({ message: 'Provider returned error', metadata: { raw } }),
      `prompt is too long: Provider returned error: ${raw}`,
    );
    const message = '`max_tokens` must be less than or equal to `8192`, which is less than the `context_window`';
    assert.equal(await said({ message }), message);
  });
});
