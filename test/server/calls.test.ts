import assert from 'node:assert/strict';
import { once } from 'node:events';
import { request } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterTest, chat, gatewayForTest } from '../support/fixture.ts';
import { eventually, startTestGateway, type TestGateway } from '../support/gateway.ts';
import { sendJson } from '../support/upstream.ts';

const lastCall = (gateway: TestGateway) =>
  eventually(async () => (await gateway.json('GET', '/api/dashboard/calls')).calls[0]);

describe('a call', () => {
  it('is in the history, under the id in its headers, by the time that its answer has arrived', async () => {
    const { gateway } = await gatewayForTest();
    const { response } = await gateway.openai.chat.completions.create(chat('Write to ana@acme.de')).withResponse();
    const header = (name: string) => response.headers.get(`x-gateway-${name}`);
    assert.deepEqual(['model', 'cache', 'redacted', 'injection'].map(header), ['work/large', 'bypass', '1', '0']);
    const call = await gateway.json('GET', `/api/dashboard/calls/${header('call-id')}`);
    assert.deepEqual(
      [call.status, call.preview, call.answer[0].text, call.cost],
      ['ok', 'Write to <EMAIL_001>', 'Hello.', null],
    );
  });

  for (const [when, stream, turn] of [
    ['before a whole answer', false, undefined],
    ['before the first token', true, undefined],
    ['amid a stream', true, { text: ['one ', 'two ', 'three'], frames: 3 }],
  ] as const) {
    it(`is cancelled upstream when the client hangs up ${when}`, async () => {
      const { gateway, upstream } = await gatewayForTest({}, () => turn as any);
      const hangUp = new AbortController();
      const sent = gateway.openai.chat.completions
        .create({ ...chat('Hi'), stream }, { signal: hangUp.signal })
        .catch(() => {});
      const seen = await eventually(() => upstream.requests[0]);
      if (turn) await sent;
      hangUp.abort();
      assert.equal(await seen.closed, false);
      assert.equal((await lastCall(gateway)).status, 'cancelled');
    });
  }

  it('falls back before the first content, and records both attempts', async () => {
    const { gateway } = await gatewayForTest(
      { routing: { fallbacks: { 'work/large': ['work/small'] } } },
      ({ body }, response) =>
        body.model === 'large' ? sendJson(response, 503, { error: { message: 'Overloaded.' } }) : 'From the small one.',
    );
    assert.equal(await gateway.openai.chat.completions.stream(chat('Hi')).finalContent(), 'From the small one.');
    const { route, model } = await gateway.json('GET', `/api/dashboard/calls/${(await lastCall(gateway)).id}`);
    assert.equal(model, 'work/small');
    assert.match(route.attempts[0].error, /Overloaded/);
  });

  it("tells the client the gateway's own count when the upstream reports no usage", async () => {
    const choices = [{ index: 0, message: { role: 'assistant', content: 'word '.repeat(100) }, finish_reason: 'stop' }];
    const { gateway } = await gatewayForTest({}, (_, response) => sendJson(response, 200, { choices }));
    const { usage } = await gateway.openai.chat.completions.create(chat('Hi'));
    assert.ok(usage!.completion_tokens >= 100);
    assert.equal(usage!.completion_tokens, (await lastCall(gateway)).outputTokens);
  });

  it('slows the upstream for a client that does not read', async () => {
    const frame = `data: ${JSON.stringify({ choices: [{ index: 0, delta: { content: 'word '.repeat(2000) } }] })}\n\n`;
    let written = 0;
    const { gateway } = await gatewayForTest({}, async (_, response) => {
      response.writeHead(200, { 'content-type': 'text/event-stream' });
      for (; written < 200 << 20 && !response.destroyed; written += frame.length)
        if (!response.write(frame)) await once(response, 'drain');
      return undefined;
    });
    const outgoing = request(`${gateway.url}/v1/chat/completions`, {
      method: 'POST',
      headers: { 'x-api-key': gateway.token },
    });
    afterTest(() => outgoing.destroy());
    await once(outgoing.end(JSON.stringify({ ...chat('Hi'), stream: true })), 'response');
    await eventually(async () => written === (await sleep(500, written)));
    assert.ok(written < 40 << 20, `${written} bytes were taken from the upstream`);
  });

  it('is one of 500 streams at once, none mixed with another', async () => {
    const { gateway, upstream } = await gatewayForTest({}, async ({ body }) => {
      await eventually(() => upstream.requests.length === 500);
      return { text: [...body.messages[0].content] };
    });
    const prompts = Array.from({ length: 500 }, (_, n) => `Call ${n}`);
    assert.deepEqual(
      await Promise.all(prompts.map((text) => gateway.openai.chat.completions.stream(chat(text)).finalContent())),
      prompts,
    );
    assert.equal((await gateway.json('GET', '/api/dashboard/calls')).total, 500);
  });
});

describe('models', () => {
  it('are listed in the shape that each SDK expects, with limits and abilities', async () => {
    const overrides = { tiny: { contextTokens: 8192, images: false } };
    const { gateway } = await gatewayForTest({
      defaultModel: 'lab/tiny',
      providers: { lab: { kind: 'openai', baseUrl: 'http://127.0.0.1:9/v1', models: ['tiny'], overrides } },
    });
    const [openai, anthropic] = [
      (await gateway.openai.models.list()).data,
      (await gateway.anthropic.models.list()).data,
    ];
    for (const list of [openai, anthropic])
      assert.deepEqual(
        list.map(({ id }) => id),
        ['default', 'auto', 'work/large', 'work/small', 'lab/tiny', 'echo'],
      );
    const tiny: any = await gateway.openai.models.retrieve('lab/tiny');
    assert.deepEqual([tiny.context_length, tiny.abilities.images, anthropic[0]!.max_input_tokens], [8192, false, 8192]);
  });

  it('that are unknown get a 404 with near matches', async () => {
    const { gateway } = await gatewayForTest();
    await assert.rejects(gateway.anthropic.messages.create({ ...chat('Hi', 'work/lrage'), max_tokens: 9 }), {
      status: 404,
      message: /work\/large/,
    });
  });

  it('come with advice when there is no provider', async () => {
    const gateway = await startTestGateway();
    afterTest(gateway.close);
    await assert.rejects(
      gateway.openai.chat.completions.create(chat('Hi', 'default')),
      /No provider is connected.*Ollama/,
    );
    assert.match((await gateway.json('GET', '/api/dashboard/models')).advice, /OPENAI_API_KEY/);
  });

  it('have their tokens counted without a call, system prompt and tools included', async () => {
    const { gateway, upstream } = await gatewayForTest();
    const count = async (more: object) =>
      (await gateway.anthropic.beta.messages.countTokens({ ...chat('Hi'), ...more })).input_tokens;
    const words = 'word '.repeat(300);
    const bare = await count({});
    for (const more of [
      { system: words },
      { tools: [{ name: 'a', description: words, input_schema: { type: 'object' } }] },
    ]) {
      const added = (await count(more)) - bare;
      assert.ok(added >= 300 && added < 340, `${added} more tokens`);
    }
    assert.equal(upstream.requests.length, 0);
  });
});
