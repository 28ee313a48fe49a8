import assert from 'node:assert/strict';
import { sendJson } from '../support/upstream.ts';
import { SPELLINGS, UPSTREAMS } from './frames.ts';
import { SDKS } from './sdks.ts';
import { CLIENTS, toolIn, useGateway } from './support.ts';

const user = (content: unknown) => ({ role: 'user', content });
const assistant = (...content: unknown[]) => ({ role: 'assistant', content });
const text = (text: string, more?: object) => ({ type: 'text', text, ...more });
const use = (id: string, name = 'read') => ({ type: 'tool_use', id, name, input: {} });
const result = (tool_use_id: string, content: unknown = 'ok') => ({ type: 'tool_result', tool_use_id, content });
const toolTurn = (id: string, content?: unknown) => [user('Go.'), assistant(use(id)), user([result(id, content)])];
const MARK = { cache_control: { type: 'ephemeral' } };

describe('a history on its way to another vendor', () => {
  const rig = useGateway();

  it("has Mistral's nine-character ids, the same in call and result and on every turn", async () => {
    const messages = toolTurn('call_0fypS1hVX');
    const { sent } = await rig.call('anthropic', 'mistral/large', { messages });
    assert.match(sent.messages[1].tool_calls[0].id, /^[a-zA-Z0-9]{9}$/);
    assert.equal(sent.messages[2].tool_call_id, sent.messages[1].tool_calls[0].id);
    const later = await rig.call('anthropic', 'mistral/large', { messages: [...messages, user('More.')] });
    assert.deepEqual(later.sent.messages.slice(0, 3), sent.messages);
  });

  it('has ids that Anthropic takes, none of them twice', async () => {
    const call = { id: 'functions.read:0', type: 'function', function: { name: 'read', arguments: '{}' } };
    const round = [
      { role: 'assistant', tool_calls: [call] },
      { role: 'tool', tool_call_id: call.id, content: 'ok' },
    ];
    const { sent } = await rig.call('chat', 'anthropic/large', { messages: [user('Go.'), ...round, ...round] });
    const ids = sent.messages.slice(1).map(({ content: [block] }: any) => block.id ?? block.tool_use_id);
    assert.deepEqual(ids, [ids[0], ids[0], ids[2], ids[2]]);
    assert.notEqual(ids[0], ids[2]);
    for (const id of ids) assert.match(id, /^[\w-]{1,64}$/);
  });

  for (const upstream of UPSTREAMS) {
    it(`has long tool names shortened for ${upstream}, kept apart, and given back`, async () => {
      const names = ['a', 'b'].map((end) => `mcp__${'server'.repeat(10)}${end}`);
      const sentNames = ({ tools }: any) => tools.map((tool: any) => (tool.function ?? tool).name);
      rig.answerWith(({ body }) => ({ toolCalls: sentNames(body).map((name: string) => ({ name, input: {} })) }));
      const tools = names.map((name) => toolIn('anthropic', name));
      const { sent, answer } = await rig.call('anthropic', `${upstream}/large`, { tools });
      assert.deepEqual(
        sentNames(sent).map((name: string) => name.length),
        [64, 64],
      );
      assert.deepEqual(
        answer.content.map(({ name }: any) => name),
        names,
      );
    });
  }

  it('has no empty text block for Anthropic', async () => {
    const messages = [user('Go.'), assistant(text(''), use('a')), user([result('a', ''), text(' \n')])];
    const { sent } = await rig.call('anthropic', 'anthropic/large', { messages });
    assert.deepEqual(sent.messages.slice(1), [assistant(use('a')), user([{ type: 'tool_result', tool_use_id: 'a' }])]);
  });

  it('answers a call that has no result, and keeps a result that has no call as text', async () => {
    const messages = [user('Go.'), assistant(use('a')), user([result('gone', 'Late news')])];
    const { sent } = await rig.call('anthropic', 'chat/large', { messages });
    assert.deepEqual(sent.messages.slice(2), [
      { role: 'tool', tool_call_id: 'a', content: 'The tool failed.\n\nNo result was given.' },
      user('Result of the earlier tool call gone:\n\nLate news'),
    ]);
  });

  it("holds no other vendor's reasoning, and no made-up signature", async () => {
    const signed = { type: 'thinking', thinking: 'Claude thought.', signature: 'Y2xhdWRl' };
    const unsigned = { type: 'thinking', thinking: 'Gemini thought.', signature: '' };
    const messages = [user('Go.'), assistant(unsigned, signed, text('Yes.')), user('More.')];
    const { sent } = await rig.call('anthropic', 'anthropic/large', { messages });
    assert.deepEqual(sent.messages[1], assistant(signed, text('Yes.')));
    for (const upstream of ['chat', 'responses', 'ollama']) {
      const other = await rig.call('anthropic', `${upstream}/large`, { messages });
      assert.doesNotMatch(JSON.stringify(other.sent), /thought|Y2xhdWRl/);
    }
    const input = [
      user('Go.'),
      { type: 'reasoning', id: 'rs_1', summary: [], encrypted_content: 'b3BlbmFp' },
      user('More.'),
    ];
    assert.doesNotMatch(
      JSON.stringify((await rig.call('responses', 'anthropic/large', { input })).sent),
      /b3BlbmFp|thinking/,
    );
  });

  it("gets back DeepSeek's reasoning, which the client left out, for that caller and provider alone", async () => {
    const id = 'call_that_deepseek_made';
    const more = { tools: [toolIn('anthropic')], messages: toolTurn(id) };
    rig.answerWith(() => ({ reasoning: 'Read it first.', toolCalls: [{ id, name: 'read', input: {} }] }));
    await rig.call('anthropic', 'deepseek/large', { tools: more.tools, stream: true });
    rig.answerWith(() => 'Done.');
    const reasoningTo = async (model: string, headers?: Record<string, string>) =>
      (await rig.call('anthropic', model, more, headers)).sent.messages[1].reasoning_content;
    assert.equal(await reasoningTo('deepseek/large'), 'Read it first.');
    assert.equal(await reasoningTo('fireworks/large'), '');
    const { token } = await rig.gateway.connect('another');
    assert.equal(await reasoningTo('deepseek/large', { authorization: `Bearer ${token}` }), '');
  });

  for (const client of CLIENTS) {
    it(`gets back Gemini's thought signature, whatever a ${client} client kept`, async () => {
      const extra_content = { google: { thought_signature: 'Z2VtaW5p' } };
      rig.answerWith((_, response) => {
        const whole: any = SPELLINGS.chat.whole({ toolCalls: [{ name: 'read', input: { path: 'a' } }] }, 'large');
        whole.choices[0].message.tool_calls[0].extra_content = extra_content;
        return sendJson(response, 200, whole);
      });
      const { ask, results } = SDKS[client];
      const { turn, calls } = await ask(rig.gateway, 'google/large', [user('Go.')], false);
      delete turn[0].tool_calls?.[0].extra_content;
      await ask(rig.gateway, 'google/large', [user('Go.'), ...turn, ...results(calls)], false);
      assert.deepEqual(rig.sent().messages[2].tool_calls[0].extra_content, extra_content);
    });
  }

  it('has cache markers only where they are taken, and the last four at most', async () => {
    const messages = [user([1, 2, 3, 4, 5].map((number) => text(`Part ${number}`, MARK)))];
    for (const client of ['chat', 'anthropic'] as const) {
      const { sent } = await rig.call(client, 'anthropic/large', { messages });
      assert.deepEqual(
        sent.messages[0].content.map((block: any) => block.cache_control?.type),
        [undefined, ...Array(4).fill('ephemeral')],
      );
      for (const upstream of ['fireworks', 'responses', 'ollama']) {
        const other = await rig.call(client, `${upstream}/large`, { messages });
        assert.doesNotMatch(JSON.stringify(other.sent), /cache_control/, `${client} on ${upstream}`);
        assert.deepEqual(other.dropped, ['cache_control']);
      }
    }
  });

  it("has Claude Code's changing billing line only for Anthropic", async () => {
    const line = 'x-anthropic-billing-header: cc_version=2.1; cch=4f2a1;';
    for (const system of [[text(line), text('Be brief.')], `${line}\nBe brief.`]) {
      assert.deepEqual((await rig.call('anthropic', 'chat/large', { system })).sent.messages[0], {
        role: 'system',
        content: 'Be brief.',
      });
      assert.match((await rig.call('anthropic', 'anthropic/large', { system })).sent.system[0].text, /cch=4f2a1/);
    }
  });

  it('has a system message in its middle, in a role that the vendor takes there', async () => {
    const messages = [
      user('Go.'),
      { role: 'system', content: 'Hurry.' },
      { role: 'system', content: [] },
      user('Now.'),
    ];
    const roles = async (client: 'chat' | 'anthropic', upstream: string, model = 'large') => {
      const { sent } = await rig.call(client, `${upstream}/${model}`, { messages });
      const turns = sent.messages ?? sent.input;
      assert.match(JSON.stringify(turns[1]), /Hurry/);
      return turns.map(({ role }: any) => role).join();
    };
    assert.equal(await roles('anthropic', 'chat'), 'user,user,user');
    assert.equal(await roles('anthropic', 'ollama'), 'user,user,user');
    assert.equal(await roles('anthropic', 'responses'), 'user,system,user');
    assert.equal(await roles('anthropic', 'anthropic', 'claude-opus-4-7'), 'user,user,user');
    assert.equal(await roles('anthropic', 'anthropic', 'claude-opus-5'), 'user,system,user');
    assert.equal(await roles('chat', 'anthropic'), 'user,user,user');
  });

  it("has a tool's image as an image", async () => {
    const messages = toolTurn('a', [
      { type: 'image', source: { type: 'base64', media_type: 'image/png', data: 'iVBORw0K' } },
    ]);
    const url = 'data:image/png;base64,iVBORw0K';
    const sentTo = async (upstream: string) => (await rig.call('anthropic', `${upstream}/large`, { messages })).sent;
    assert.deepEqual((await sentTo('chat')).messages.slice(2), [
      { role: 'tool', tool_call_id: 'a', content: 'The attachments follow in the next message.' },
      user([{ type: 'image_url', image_url: { url } }]),
    ]);
    assert.deepEqual((await sentTo('responses')).input[2].output, [
      { type: 'input_image', image_url: url, detail: 'auto' },
    ]);
    assert.deepEqual((await sentTo('ollama')).messages[2].images, ['iVBORw0K']);
  });

  it("still ends with the user's turn where that is blank", async () => {
    for (const blank of ['', ' ']) {
      const messages = [user('Go.'), { role: 'assistant', content: 'Done.' }, user(blank)];
      assert.deepEqual((await rig.call('chat', 'anthropic/large', { messages })).sent.messages[2], user('(empty)'));
    }
  });

  it('has no half of a character, which vendors refuse', async () => {
    const { sent } = await rig.call('chat', 'anthropic/large', {
      messages: [user('Cut \ud83d, whole 🙂, spelled \\ud83d')],
    });
    assert.equal(sent.messages[0].content, 'Cut \ufffd, whole 🙂, spelled \\ud83d');
  });
});
