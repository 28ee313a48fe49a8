import assert from 'node:assert/strict';
import { answerStream, collect, textAnswer } from '../../src/core/answer.ts';
import { OWNER_CALLER } from '../../src/core/caller.ts';
import { promptRequest } from '../../src/core/request.ts';
import { createCache } from '../../src/savings/index.ts';
import { savingsShape } from '../../src/savings/settings.ts';
import { chat, gatewayForTest, vendorForTest } from '../support/fixture.ts';
import { eventually } from '../support/gateway.ts';
import { sendJson } from '../support/upstream.ts';
import { ask, counting } from './support.ts';

describe('the exact cache', () => {
  it('answers a repeat at temperature 0, and only then', async () => {
    const { gateway } = await gatewayForTest({}, counting());
    const seen = [];
    for (const temperature of [0, 0, 0.7, 0.7, undefined, undefined]) {
      const { cache, text } = await ask(gateway, 'Hi', { temperature });
      seen.push(`${cache} ${text}`);
    }
    const fresh = [2, 3, 4, 5].map((number) => `bypass Answer ${number}.`);
    assert.deepEqual(seen, ['miss Answer 1.', 'hit Answer 1.', ...fresh]);
  });

  it('follows Cache-Control', async () => {
    const { gateway } = await gatewayForTest({}, counting());
    const text = async (wish: string, temperature = 0) =>
      (await ask(gateway, 'Hi', { temperature }, wish ? { 'cache-control': wish } : {})).text;
    assert.deepEqual([await text('no-store'), await text('')], ['Answer 1.', 'Answer 2.']);
    assert.deepEqual([await text('No-Store'), await text('')], ['Answer 3.', 'Answer 2.']);
    assert.deepEqual([await text('no-cache'), await text('')], ['Answer 4.', 'Answer 4.']);
    assert.deepEqual([await text('max-age=600', 1), await text('max-age=600', 1)], ['Answer 5.', 'Answer 5.']);
    await eventually(async () => (await text('max-age=1', 1)) === 'Answer 6.');
  });

  it('forgets after its lifetime, when the history is deleted, and can be turned off', async () => {
    const brief = await gatewayForTest({ cache: { lifetimeSeconds: 0.05 } }, counting());
    await eventually(async () => (await ask(brief.gateway, 'Hi')).text === 'Answer 2.');
    const { gateway } = await gatewayForTest({}, counting());
    await gateway.json('DELETE', `/api/dashboard/calls/${(await ask(gateway, 'Hi')).id}`);
    assert.equal((await ask(gateway, 'Hi')).cache, 'miss');
    const off = await gatewayForTest({ cache: { exact: false } });
    assert.equal((await ask(off.gateway, 'Hi', {}, { 'cache-control': 'max-age=60' })).cache, 'bypass');
  });

  it('forgets what a provider said before its address changed', async () => {
    const { gateway } = await gatewayForTest();
    await ask(gateway, 'Hi');
    const { work } = await vendorForTest(() => 'From elsewhere.');
    await gateway.json('PATCH', '/api/dashboard/settings', {
      changes: [{ path: ['providers', 'work', 'baseUrl'], value: work.baseUrl }],
    });
    assert.equal((await ask(gateway, 'Hi')).text, 'From elsewhere.');
  });

  it('leaves out a call with a tool that the vendor runs, unless the caller asks', () => {
    const cache = createCache({} as any, () => savingsShape.cache.parse({}), assert.fail);
    const tools = [{ name: 'mcp', parameters: {}, native: { type: 'mcp' } }];
    const request = { ...promptRequest('m', 'Send the mail.'), temperature: 0, tools };
    assert.deepEqual([cache.takes(request, undefined), cache.takes(request, 'use')], [false, true]);
  });

  it('tells apart all that can change an answer, and callers', async () => {
    const { gateway } = await gatewayForTest();
    const tool = (name: string) => ({ tools: [{ type: 'function', function: { name, parameters: {} } }] });
    const image = (url: string) => ({
      messages: [{ role: 'user', content: [{ type: 'image_url', image_url: { url } }] }],
    });
    const variants = [
      ...[{}, { model: 'work/small' }, { max_tokens: 9 }, { top_p: 0.5 }, { seed: 1 }, { stop: ['x'] }],
      ...[{ response_format: { type: 'json_object' } }, { reasoning_effort: 'high' }, { logit_bias: { 1: 5 } }],
      ...[tool('a'), tool('b'), { ...tool('b'), tool_choice: 'required' }, { unheard_of: 1 }, { unheard_of: 2 }],
      ...[image('data:image/png;base64,AAAA'), image('data:image/png;base64,AAAB'), chat('Hi ')],
      { messages: [{ role: 'system', content: 'Be brief.' }, ...chat('Hi').messages] },
    ];
    for (const outcome of ['miss', 'hit']) {
      for (const fields of variants)
        assert.equal((await ask(gateway, 'Hi', fields)).cache, outcome, JSON.stringify(fields));
    }
    assert.equal((await ask(gateway, 'Hi', { user: 'someone', stream: true })).cache, 'hit');
    assert.equal((await ask(await gateway.connect('cline'), 'Hi')).cache, 'miss');
  });

  it('replays reasoning, text and tool calls as a stream in another dialect', async () => {
    const turn = { reasoning: 'Hm.', text: 'Looking.', toolCalls: [{ name: 'look', input: { at: 'it' } }] };
    const { gateway, upstream } = await gatewayForTest({}, () => turn);
    const schema = { type: 'object' as const };
    const common = { ...chat('Hi'), temperature: 0, max_tokens: 99 };
    await gateway.openai.chat.completions.create({
      ...common,
      tools: [{ type: 'function', function: { name: 'look', parameters: schema } }],
    });
    const stream = gateway.anthropic.messages.stream({ ...common, tools: [{ name: 'look', input_schema: schema }] });
    const { content, stop_reason } = await stream.finalMessage();
    assert.deepEqual(
      content.map((block: any) => block.thinking ?? block.text ?? block.input),
      ['Hm.', 'Looking.', { at: 'it' }],
    );
    assert.deepEqual([stop_reason, upstream.requests.length], ['tool_use', 1]);
  });

  it("overlooks Claude Code's changing billing line and moving cache markers", async () => {
    const { gateway, upstream } = await gatewayForTest();
    for (const [hash, cache_control] of [['aaaaa'], ['bbbbb', { type: 'ephemeral' }]]) {
      const system = [
        { type: 'text', text: `x-anthropic-billing-header: cc_version=2; cch=${hash};` },
        { type: 'text', text: 'Be brief.', cache_control },
      ];
      await gateway.json('POST', '/v1/messages', { ...chat('Hi'), system, temperature: 0, max_tokens: 9 });
    }
    assert.equal(upstream.requests.length, 1);
  });

  it('keeps no error, broken stream, cut-off or empty answer', async () => {
    const { gateway, upstream } = await gatewayForTest();
    const scripts: (typeof upstream.script)[] = [
      (_, response) => sendJson(response, 500, { error: { message: 'Oops.' } }),
      (_, response) => {
        response.writeHead(200, { 'content-type': 'text/event-stream' });
        response.end('data: {"choices":[{"index":0,"delta":{"content":"Half"}}]}\n\n');
      },
      () => ({ text: 'Half', cutOff: true }),
      () => '',
      () => 'Whole.',
    ];
    for (upstream.script of scripts) await ask(gateway, 'Hi', { stream: true });
    assert.deepEqual([(await ask(gateway, 'Hi')).text, upstream.requests.length], ['Whole.', scripts.length]);
  });

  it('restores each request its own values, and keeps no answer with another value or placeholder', async () => {
    const { gateway, upstream } = await gatewayForTest({}, ({ raw }) => `Dear ${/<EMAIL_\d+>/.exec(raw)}`);
    const seen = [];
    for (const address of ['ada@initech.org', 'bob@initech.org', 'ada@initech.org']) {
      const { cache, text } = await ask(gateway, `Greet ${address}`);
      seen.push(`${cache} ${text}`);
    }
    assert.deepEqual(seen, ['miss Dear ada@initech.org', 'miss Dear bob@initech.org', 'hit Dear ada@initech.org']);
    for (const answer of ['Write to eve@initech.org.', 'Write to <EMAIL_002>.', 'Write to <EMAIL_077>.']) {
      upstream.script = () => answer;
      await ask(gateway, 'Whom?');
      assert.equal((await ask(gateway, 'Whom?')).cache, 'miss', answer);
    }
  });

  it('costs a model call, not the answer, when its store fails', async () => {
    const broken = () => Promise.reject(new Error('The disk is full.'));
    const logs: string[] = [];
    const store = { get: broken, set: broken, clear: broken };
    const cache = createCache(
      store,
      () => savingsShape.cache.parse({}),
      (_, line) => logs.push(line),
    );
    const screening = { placeholders: [], conceal: (parts: any) => parts, concealText: (text: string) => text };
    const { signal } = new AbortController();
    const query = {
      caller: OWNER_CALLER,
      target: { id: 'm' },
      request: promptRequest('m', 'Hi'),
      dropped: [],
      screening,
      signal,
    };
    const { events } = await cache.serve(query as any, async () => answerStream(textAnswer('Hello.')));
    assert.deepEqual((await collect(events)).parts, [{ type: 'text', text: 'Hello.' }]);
    await eventually(() => logs.length === 2);
  });
});

describe('identical calls in flight', () => {
  /** The vendor holds every call until the gateway has taken in `count` of them. */
  async function crowd(count: number) {
    const held: ((turn: any) => void)[] = [];
    const { gateway, upstream } = await gatewayForTest({}, (_, response) =>
      new Promise<any>((resolve) => held.push(resolve)).then((turn) => turn ?? sendJson(response, 500, {})),
    );
    const first = new AbortController();
    const leader = gateway.openai.chat.completions.create({ ...chat('Hi'), temperature: 0 }, { signal: first.signal });
    leader.catch(() => {});
    await eventually(() => held.length);
    const others = Promise.all(
      Array.from({ length: count - 1 }, (_, at) => ask(gateway, 'Hi', { stream: at % 2 === 0 })),
    );
    const inFlight = new RegExp(`^\\w+_(?:active|in_flight)\\w* ${count}$`, 'm');
    await eventually(async () => inFlight.test(await (await gateway.request('GET', '/metrics')).text()));
    return { upstream, held, first, leader, others };
  }

  it('share one upstream call', async () => {
    const { upstream, held, leader, others } = await crowd(6);
    held[0]!('Shared.');
    assert.equal((await leader).choices[0]!.message.content, 'Shared.');
    for (const { cache, raw } of await others) assert.ok(cache === 'hit' && raw.includes('Shared.'), raw);
    assert.equal(upstream.requests.length, 1);
  });

  it('share its failure', async () => {
    const { upstream, held, others } = await crowd(3);
    held[0]!(undefined);
    for (const { status } of await others) assert.ok(status >= 500);
    assert.equal(upstream.requests.length, 1);
  });

  it('go on with one new call when the first client hangs up', async () => {
    const { upstream, held, first, others } = await crowd(4);
    first.abort();
    (await eventually(() => held[1]))('Second try.');
    const answers = await others;
    assert.deepEqual(answers.map(({ cache }) => cache).sort(), ['hit', 'hit', 'miss']);
    assert.ok(answers.every(({ raw }) => raw.includes('Second try.')));
    assert.equal(upstream.requests.length, 2);
  });
});
