import assert from 'node:assert/strict';
import { once } from 'node:events';
import { get } from 'node:http';
import { textAnswer } from '../../src/core/answer.ts';
import { createStoredResponses } from '../../src/dialects/openai-responses/stored.ts';
import { sendJson } from '../support/upstream.ts';
import { data, eventsOf, SPELLINGS } from './frames.ts';
import { SCHEMA, toolIn, useGateway } from './support.ts';

const PATCH = '*** Begin Patch\n"a\\b"\n*** End Patch';
const format = { type: 'grammar', syntax: 'lark', definition: 'start: patch' };
const applyPatch = { type: 'custom', name: 'apply_patch', description: 'Edits files.', format };
const namespace = (name: string, ...tools: object[]) => ({ type: 'namespace', name, description: 'Tools.', tools });
const go = { role: 'user', content: 'Go.' };
const withoutIds = (items: any[]) => items.map(({ id, status, ...item }) => item);

describe('the Responses API', () => {
  const rig = useGateway();

  it('streams the whole life cycle of each item, numbered, under one id', async () => {
    rig.answerWith(() => ({ reasoning: 'Hm.', text: 'Yes.', toolCalls: [{ name: 'read', input: { path: 'a' } }] }));
    const { text } = await rig.call('responses', 'anthropic/large', { stream: true, tools: [toolIn('responses')] });
    const events = eventsOf(text);
    const types = events
      .map(({ type }) => type.replace('response.', ''))
      .filter((type, at, all) => type !== all[at - 1]);
    const item = (...inner: string[]) => ['output_item.added', ...inner, 'output_item.done'];
    const block = (holder: string, stem: string) =>
      item(`${holder}.added`, `${stem}.delta`, `${stem}.done`, `${holder}.done`);
    assert.deepEqual(types, [
      'created',
      'in_progress',
      ...block('reasoning_summary_part', 'reasoning_summary_text'),
      ...block('content_part', 'output_text'),
      ...item('function_call_arguments.delta', 'function_call_arguments.done'),
      'completed',
    ]);
    assert.deepEqual(
      events.map((event) => event.sequence_number),
      [...events.keys()],
    );
    assert.deepEqual(
      [...text.matchAll(/^event: (.*)$/gm)].map(([, name]) => name),
      events.map(({ type }) => type),
    );
    const { output, id } = events.at(-1).response;
    assert.equal(id, events[0].response.id);
    assert.equal(new Set(output.map((each: any) => each.id)).size, 3);
    for (const event of events.slice(2, -1))
      assert.equal(event.item_id ?? event.item.id, output[event.output_index].id);
    assert.deepEqual(
      events.filter(({ type }) => type.endsWith('item.done')).map(({ item }) => item),
      output,
    );
  });

  it('ends a broken stream with the events that the SDK and Codex read', async () => {
    const failure = {
      type: 'response.failed',
      response: { error: { code: 'context_length_exceeded', message: 'Too long.' } },
    };
    let fail = () => {};
    rig.answerWith((_, response) => {
      fail = () => response.end(data(failure));
      return { text: 'Yes.', frames: 4 };
    });
    const begun = await rig.post('responses', 'responses/large', { stream: true });
    fail();
    const [error, failed] = eventsOf(await begun.text()).slice(-2);
    assert.deepEqual([error.type, error.code, failed.type], ['error', 'context_length_exceeded', 'response.failed']);
    assert.deepEqual([failed.response.status, failed.response.error.code], ['failed', 'context_length_exceeded']);
  });

  for (const stream of [false, true]) {
    it(`offers custom and namespaced tools as functions, and gives their calls back as declared${stream ? ', streamed' : ''}`, async () => {
      const additional = { type: 'additional_tools', role: 'developer', tools: [namespace('functions', applyPatch)] };
      const tools = [namespace('mcp__docs', toolIn('responses')), namespace('files', toolIn('responses'))];
      rig.answerWith(() => ({
        toolCalls: [
          { id: 'a', name: 'apply_patch', input: { input: PATCH } },
          { id: 'b', name: 'files__read', input: { path: 'x' } },
        ],
      }));
      const body: any = { model: 'anthropic/large', tools, input: [additional, go] };
      const { responses } = rig.gateway.openai;
      const { output } = await (stream ? responses.stream(body).finalResponse() : responses.create(body));
      const offered = rig.sent().tools;
      assert.deepEqual(
        offered.map(({ name }: any) => name),
        ['apply_patch', 'mcp__docs__read', 'files__read'],
      );
      assert.deepEqual([offered[0].input_schema.required, offered[1].input_schema], [['input'], SCHEMA]);
      assert.match(offered[0].input_schema.properties.input.description, /lark grammar:\nstart: patch/);
      assert.deepEqual(
        withoutIds(output).map(({ parsed_arguments, ...item }) => item),
        [
          { type: 'custom_tool_call', call_id: 'a', name: 'apply_patch', namespace: 'functions', input: PATCH },
          { type: 'function_call', call_id: 'b', name: 'read', namespace: 'files', arguments: '{"path":"x"}' },
        ],
      );

      const results = [
        { type: 'custom_tool_call_output', call_id: 'a', output: 'Patched.' },
        { type: 'function_call_output', call_id: 'b', output: 'Read.' },
      ];
      const { sent } = await rig.call('responses', body.model, {
        tools,
        input: [...body.input, ...output, ...results],
      });
      assert.deepEqual(sent.messages[1].content, [
        { type: 'tool_use', id: 'a', name: 'apply_patch', input: { input: PATCH } },
        { type: 'tool_use', id: 'b', name: 'files__read', input: { path: 'x' } },
      ]);
      assert.deepEqual(
        sent.messages[2].content.map(({ content }: any) => content),
        ['Patched.', 'Read.'],
      );
    });
  }

  it('does the same for the custom tools of chat completions', async () => {
    rig.answerWith(() => ({ toolCalls: [{ id: 'a', name: 'apply_patch', input: { input: PATCH } }] }));
    const tools = [{ type: 'custom', custom: { name: 'apply_patch' } }];
    const expected = { id: 'a', type: 'custom', custom: { name: 'apply_patch', input: PATCH } };
    assert.deepEqual((await rig.call('chat', 'anthropic/large', { tools })).answer.choices[0].message.tool_calls, [
      expected,
    ]);
    const { text } = await rig.call('chat', 'responses/large', { tools, stream: true });
    assert.deepEqual(
      eventsOf(text).flatMap(({ choices }) => choices[0].delta.tool_calls ?? []),
      [{ index: 0, ...expected }],
    );
  });

  it("lets any model use Codex's search for tools, and then the tools that it found", async () => {
    const tools = [{ type: 'tool_search', execution: 'client', description: 'Finds tools.', parameters: SCHEMA }];
    rig.answerWith(() => ({ toolCalls: [{ id: 'a', name: 'tool_search', input: { path: 'x' } }] }));
    const { text } = await rig.call('responses', 'chat/large', { tools, stream: true });
    const { output } = eventsOf(text).at(-1).response;
    assert.deepEqual(withoutIds(output), [
      { type: 'tool_search_call', execution: 'client', call_id: 'a', arguments: { path: 'x' } },
    ]);

    const found = {
      type: 'tool_search_output',
      execution: 'client',
      call_id: 'a',
      tools: [namespace('docs', toolIn('responses'))],
    };
    const input = [go, ...withoutIds(output), found];
    const { sent, dropped } = await rig.call('responses', 'chat/large', { tools, input });
    assert.deepEqual([sent.tools.map((tool: any) => tool.function.name), dropped], [['docs__read', 'tool_search'], []]);
    assert.equal(sent.messages[2].content, 'You can now call: docs__read.');
    const same = await rig.call('responses', 'responses/large', { tools, input });
    assert.deepEqual([same.sent.tools, same.sent.input.slice(1)], [tools, input.slice(1)]);
  });

  it('refuses two tools that would get one name', async () => {
    const tools = [toolIn('responses', 'files__read'), namespace('files', toolIn('responses'))];
    assert.match(
      (await rig.refused('responses', 'chat/large', { tools })).error.message,
      /two tools are named "files__read"/,
    );
  });

  it("sends no upstream an item id of the gateway's own making", async () => {
    rig.answerWith(() => ({ reasoning: 'Hm.', text: 'Yes.' }));
    const { output } = (await rig.call('responses', 'anthropic/large')).answer;
    const { sent } = await rig.call('responses', 'responses/large', { input: [go, ...output, go] });
    assert.deepEqual(
      sent.input.map(({ type, id }: any) => [type, id]),
      Array(3).fill(['message', undefined]),
    );
  });

  it('shows no empty thought to a client that cannot use its ciphertext', async () => {
    const whole = SPELLINGS.responses.whole({ reasoning: 'Hm.', text: 'Yes.' }, 'large');
    whole.output[0].summary = [];
    rig.answerWith((_, response) => sendJson(response, 200, whole));
    assert.deepEqual((await rig.call('anthropic', 'responses/large')).answer.content, [{ type: 'text', text: 'Yes.' }]);
    assert.deepEqual((await rig.call('responses', 'responses/large')).answer.output, whole.output);
  });

  it('answers a WebSocket upgrade with 426', async () => {
    const headers = { authorization: `Bearer ${rig.gateway.token}`, connection: 'Upgrade', upgrade: 'websocket' };
    const [response] = await once(get(`${rig.gateway.url}/v1/responses`, { headers, agent: false }), 'response');
    assert.equal(response.resume().statusCode, 426);
  });

  describe('with previous_response_id', () => {
    it('goes on with the history, on any upstream, without the earlier instructions', async () => {
      const { responses } = rig.gateway.openai;
      rig.answerWith(() => ({ text: 'Reading.', toolCalls: [{ id: 'a', name: 'read', input: {} }] }));
      const first = await responses
        .stream({ model: 'responses/large', instructions: 'Old.', input: 'Go.' })
        .finalResponse();
      rig.answerWith(() => 'Read.');
      const input = [{ type: 'function_call_output' as const, call_id: 'a', output: 'ok' }];
      const second = await responses.create({ model: 'responses/large', previous_response_id: first.id, input });
      assert.deepEqual([second.previous_response_id, rig.sent().previous_response_id], [first.id, undefined]);
      await responses.create({
        model: 'chat/large',
        previous_response_id: second.id,
        instructions: 'New.',
        input: 'More.',
      });
      assert.deepEqual(
        rig.sent().messages.map(({ role, content }: any) => `${role}: ${content}`),
        ['system: New.', 'user: Go.', 'assistant: Reading.', 'tool: ok', 'assistant: Read.', 'user: More.'],
      );
    });

    it('keeps personal data from the cloud in the remembered turns too', async () => {
      rig.answerWith(({ raw }) => `Writing to ${/<EMAIL_\d+>/.exec(raw)}`);
      const { answer } = await rig.call('responses', 'responses/large', { input: 'Mail jane.roe@fastmail.com' });
      assert.equal(answer.output[0].content[0].text, 'Writing to jane.roe@fastmail.com');
      const { sent } = await rig.call('responses', 'responses/large', { previous_response_id: answer.id });
      assert.deepEqual(JSON.stringify(sent).match(/<EMAIL_001>|jane/g), ['<EMAIL_001>', '<EMAIL_001>']);
    });

    it('resolves a reference to an item', async () => {
      const { output } = (await rig.call('responses', 'chat/large')).answer;
      const { sent } = await rig.call('responses', 'chat/large', {
        input: [go, { type: 'item_reference', id: output[0].id }, go],
      });
      assert.deepEqual(sent.messages[1], { role: 'assistant', content: 'Hello.' });
      const { error } = await rig.refused('responses', 'chat/large', { input: [go, { id: 'msg_gone' }] }, 404);
      assert.equal(error.param, 'input[1].id');
    });

    it("finds neither another caller's response nor one that was not to be stored", async () => {
      const { openai } = await rig.gateway.connect('another');
      const theirs = await openai.responses.create({ model: 'chat/large', input: 'Secret.' });
      const { answer: unstored } = await rig.call('responses', 'chat/large', { store: false });
      for (const previous_response_id of [theirs.id, unstored.id]) {
        const { error } = await rig.refused('responses', 'chat/large', { previous_response_id }, 404);
        assert.deepEqual([error.code, error.param], ['previous_response_not_found', 'previous_response_id']);
      }
      await rig.refused(
        'responses',
        'chat/large',
        { input: [{ type: 'item_reference', id: theirs.output[0]!.id }] },
        404,
      );
    });

    it('forgets the oldest past its bound', () => {
      const stored = createStoredResponses(3000);
      const ask = (more: object) => stored.decodeRequest({ model: 'm', input: 'x'.repeat(1000), ...more }, 'me');
      for (const callId of ['1', '2', '3'])
        stored.keep(textAnswer('Yes.'), { request: ask({}), callId, model: 'm', inputTokens: 0 }, 'me');
      assert.throws(() => ask({ previous_response_id: 'resp_1' }), { status: 404 });
      assert.equal(ask({ previous_response_id: 'resp_3' }).messages.length, 3);
    });
  });
});
