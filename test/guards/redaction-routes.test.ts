import assert from 'node:assert/strict';
import { mock } from 'node:test';
import { everythingOnDisk } from '../support/gateway.ts';
import { mcpClient } from '../support/mcp.ts';
import { sendJson } from '../support/upstream.ts';
import { chat, recordOf, STREAMS, useGateway } from './gateway.ts';
import { API_KEY, AWS_KEY, DATABASE_URL, EMAIL, guardsWith, IBAN, PASSWORD, PEM } from './support.ts';

const PROMPT = `Email ${EMAIL} about IBAN ${IBAN}`;
const SENT = 'Email <EMAIL_001> about IBAN <IBAN_001>';
const messages = [{ role: 'user', content: PROMPT }];
const lastSent = ({ requests }: { requests: any[] }) => requests.at(-1).body.messages.at(-1).content;

describe('redaction through the gateway', () => {
  const start = useGateway();

  it('sends placeholders and gives back the values, on every route', async () => {
    const [gateway, upstream] = await start(() => SENT);
    const model = 'cloud/large';
    const routes: Record<string, object> = {
      '/v1/chat/completions': { model, messages },
      '/v1/messages': { model, messages, max_tokens: 9 },
      '/v1/responses': { model, input: PROMPT },
      '/v1/completion': { model, input: PROMPT },
      '/v1/completions': { model, prompt: PROMPT },
      '/api/llm/chat': { model, messages },
      '/v1/race': { models: [model, 'cloud/small'], messages },
      '/v1/batch': { calls: [{ model, messages }] },
      '/v1/embeddings': { model: 'cloud/text-embedding-3-small', input: PROMPT },
      '/v1/audio/speech': { model: 'cloud/tts-1', input: PROMPT, voice: 'alloy' },
    };
    for (const [path, body] of Object.entries(routes)) {
      const response = await gateway.request('POST', path, body);
      const answer = await response.text();
      assert.equal(response.status, 200, `${path} ${answer}`);
      const seen = upstream.requests.splice(0);
      assert.ok(seen.length && seen.every(({ raw }) => raw.includes(SENT) && !raw.includes(EMAIL)), path);
      if (!/embeddings|speech/.test(path)) assert.ok(answer.includes(PROMPT), `${path} ${answer}`);
    }
  });

  it('does the same for the tools of MCP', async () => {
    const [gateway, upstream] = await start(() => SENT);
    const { call } = await mcpClient(gateway.url, gateway.token);
    assert.equal((await call('gateway_complete', { model: 'cloud/large', input: PROMPT })).output, PROMPT);
    assert.equal((await call('gateway_race', { models: ['cloud/large', 'cloud/small'], messages })).text, PROMPT);
    await call('gateway_embed', { model: 'cloud/text-embedding-3-small', input: PROMPT });
    assert.ok(upstream.requests.length >= 3);
    for (const { raw } of upstream.requests) assert.ok(raw.includes(SENT) && !raw.includes(EMAIL), raw);
    assert.ok(!(await everythingOnDisk(gateway.dataDir)).includes(EMAIL));
  });

  it('redacts every field that holds text', async () => {
    const [gateway, upstream] = await start(() => 'Done.');
    const at = (name: string) => `${name}@acme.de`;
    const text = (name: string) => [{ type: 'text', text: at(name) }];
    const source = { type: 'text', media_type: 'text/plain', data: at('document') };
    await gateway.json('POST', '/v1/messages', {
      model: 'messages/large',
      max_tokens: 9,
      system: at('system'),
      metadata: { user_id: at('metadata') },
      stop_sequences: [at('stop')],
      tools: [{ name: 't', description: at('tool'), input_schema: { type: 'object', default: at('schema') } }],
      messages: [
        { role: 'user', content: [{ type: 'document', source, title: at('title') }] },
        {
          role: 'assistant',
          content: [
            { type: 'mcp_tool_result', tool_use_id: 'm', content: text('mcp') },
            { type: 'tool_use', id: 'c', name: 't', input: { [at('key')]: [at('argument')] } },
          ],
        },
        { role: 'user', content: [{ type: 'tool_result', tool_use_id: 'c', content: text('result') }] },
      ],
    });
    const { raw } = upstream.requests[0]!;
    assert.doesNotMatch(raw, /acme/);
    assert.equal(new Set(raw.match(/<EMAIL_\d+>/g)).size, 11);
  });

  const dotEnv = `\ufeff# <EMAIL_001> is an example\r\nDATABASE_URL=${DATABASE_URL}\r\nPGPASSWORD=${PASSWORD}\r\n\r\nKEY='${API_KEY}'\nAWS=${AWS_KEY}\nPEM="${PEM}"\nONE_LINE="${PEM.replaceAll('\n', '\\n')}"\nADMIN=${EMAIL}`;
  for (const [dialect, stream] of Object.entries(STREAMS)) {
    it(`writes a .env file back byte for byte through the ${dialect} SDK, from each kind of vendor`, async () => {
      const content = guardsWith().inspect(dotEnv).redacted;
      const [gateway, upstream] = await start(() => ({
        text: [...content],
        toolCalls: [{ name: 'write', input: { content } }],
      }));
      for (const provider of ['cloud', 'messages', 'responses']) {
        const { text, input } = await stream(gateway, `${provider}/large`, dotEnv);
        assert.deepEqual([text, input], [dotEnv, { content: dotEnv }]);
        const { raw } = upstream.requests.at(-1)!;
        assert.ok(raw.includes(JSON.stringify(content)));
        assert.ok(![PASSWORD, API_KEY, AWS_KEY, 'MIIE', EMAIL].some((value) => raw.includes(value)));
      }
    });
  }

  it('redacts when a local model fails and a cloud model takes over', async () => {
    const [gateway, upstream] = await start(
      ({ path }, response) =>
        path.startsWith('/home')
          ? sendJson(response, 429, { error: { message: 'Busy' } }, { 'retry-after': '600' })
          : SENT,
      {},
      { routing: { fallbacks: { 'home/large': ['cloud/large'] } } },
    );
    const { data, response } = await chat(gateway, PROMPT, 'home/large');
    assert.deepEqual(
      upstream.requests.map(({ body }) => body.messages[0].content),
      [PROMPT, SENT],
    );
    assert.deepEqual([data.choices[0]!.message.content, response.headers.get('x-gateway-redacted')], [PROMPT, '2']);
  });

  for (const [pii, toCloud, toLocal] of [
    ['off', PROMPT, PROMPT],
    ['cloud_only', SENT, PROMPT],
    ['always', SENT, SENT],
  ]) {
    it(`with ${pii}, sends what the mode says and writes no value to disk`, async () => {
      const [gateway, upstream] = await start(
        ({ body }, response) =>
          body.model === 'small'
            ? sendJson(response, 400, { error: { message: 'Ask error@acme.de' } })
            : {
                text: 'Ask text@acme.de',
                reasoning: 'Or thought@acme.de',
                toolCalls: [{ name: 't', input: { key: API_KEY } }],
              },
        { pii },
      );
      await gateway.json('POST', '/v1/chat/completions', {
        model: 'cloud/large',
        messages,
        temperature: 0,
        user: EMAIL,
      });
      assert.equal(lastSent(upstream), toCloud);
      await chat(gateway, PROMPT, 'home/large');
      assert.equal(lastSent(upstream), toLocal);
      await STREAMS.responses(gateway, 'messages/large', `${PROMPT} ${gateway.token.replace(/.$/, '0')}x`);
      await assert.rejects(chat(gateway, PROMPT, 'cloud/small'), { status: 400 });
      const kept =
        (await everythingOnDisk(gateway.dataDir)) +
        gateway.logs.join() +
        JSON.stringify(await gateway.json('GET', '/api/dashboard/calls'));
      const exported = await (await gateway.request('GET', '/api/dashboard/export')).text();
      assert.ok(kept.includes(SENT) && exported.includes(SENT));
      assert.doesNotMatch(kept + exported, new RegExp(`@acme|${IBAN}|${API_KEY}|lgw_[\\w-]{43}x`));
    });
  }

  it('replays the placeholders', async () => {
    const [gateway, upstream] = await start(() => SENT);
    const { id } = await recordOf(gateway, await chat(gateway, PROMPT, 'home/large'));
    const result = await gateway.json('POST', '/v1/replay', { callId: id, model: 'cloud/large' });
    assert.equal(lastSent(upstream), SENT);
    assert.doesNotMatch(JSON.stringify(result), /acme/);
  });

  it('inspects a text without calling a model or using up a number', async () => {
    const [gateway, upstream] = await start(() => 'Done.');
    const client = await gateway.connect('cline');
    assert.deepEqual(await client.json('POST', '/v1/inspect', { input: '😀 ann@acme.de' }), {
      redacted: '😀 <EMAIL_001>',
      findings: [{ type: 'EMAIL', start: 3, end: 14 }],
      injection: { score: 0, flagged: false, matches: [] },
    });
    await assert.rejects(client.json('POST', '/v1/inspect', { input: 1 }), /400.*input/);
    await chat(client, PROMPT);
    assert.deepEqual([upstream.requests.length, lastSent(upstream)], [1, SENT]);
  });

  it('lets one value through for one client once it is allowed, and still keeps it off the disk', async () => {
    const [gateway, upstream] = await start(() => 'Done.');
    const client = await gateway.connect('cline');
    const { id: callId } = await recordOf(gateway, await chat(client, PROMPT));
    const path = '/api/dashboard/guards/allowances';
    await assert.rejects(client.json('POST', path, { callId, placeholder: '<EMAIL_001>' }), { status: 403 });
    await assert.rejects(gateway.json('POST', path, { callId, placeholder: '<EMAIL_009>' }), { status: 404 });
    const { allowances } = await gateway.json('POST', path, { callId, placeholder: '<EMAIL_001>' });
    await chat(client, PROMPT);
    assert.equal(lastSent(upstream), `Email ${EMAIL} about IBAN <IBAN_001>`);
    await chat(gateway, PROMPT);
    assert.equal(lastSent(upstream), SENT);
    await gateway.json('DELETE', `${path}/${allowances[0].id}`);
    await chat(client, PROMPT);
    assert.equal(lastSent(upstream), SENT);
    assert.ok(!(await everythingOnDisk(gateway.dataDir)).includes(EMAIL));
  });

  it('keeps the numbers that reasoning names when each SDK sends it back, from each upstream', async () => {
    const [gateway, upstream] = await start(({ body }) => ({
      reasoning: `For ${body.model}:\n\n  "${SENT}", turn ${upstream.requests.length}.\n`,
      text: 'Done.',
    }));
    const { openai, anthropic } = gateway;
    const answers: Record<string, (model: string, history: any[]) => Promise<object[]>> = {
      chat: async (model, messages) => [
        (await openai.chat.completions.create({ model, messages })).choices[0]!.message,
      ],
      async messages(model, messages) {
        const { content } = await anthropic.messages.stream({ model, messages, max_tokens: 99 }).finalMessage();
        return [{ role: 'assistant', content }];
      },
      responses: async (model, input) => (await openai.responses.create({ model, input })).output,
    };
    for (const [client, answer] of Object.entries(answers)) {
      for (const model of ['cloud/large', 'messages/large', 'responses/large']) {
        const first = await answer(model, messages);
        assert.match(JSON.stringify(first), /<EMAIL_001>/);
        await answer(model, [...messages, ...first, ...messages]);
        assert.doesNotMatch(JSON.stringify(upstream.requests.at(-1)!.body), /_002>/, `${client} on ${model}`);
      }
    }
  });

  it('pauses redaction for one client, for an hour or until it is resumed', async () => {
    const [gateway, upstream] = await start(() => 'Done.');
    const client = await gateway.connect('cline');
    const sentBy = (who: Parameters<typeof chat>[0]) => chat(who, PROMPT).then(() => lastSent(upstream));
    const path = '/api/dashboard/guards/pauses/cline';
    await gateway.json('PUT', path);
    assert.deepEqual([await sentBy(client), await sentBy(gateway)], [PROMPT, SENT]);
    await gateway.json('DELETE', path);
    assert.equal(await sentBy(client), SENT);

    await gateway.json('PUT', path);
    const now = Date.now;
    let minutes = 59;
    const clock = mock.method(Date, 'now', () => now() + minutes * 60_000);
    try {
      assert.equal(await sentBy(client), PROMPT);
      minutes = 60;
      assert.equal(await sentBy(client), SENT);
      assert.deepEqual((await gateway.json('GET', '/api/dashboard/guards')).pauses, []);
    } finally {
      clock.mock.restore();
    }
  });
});
