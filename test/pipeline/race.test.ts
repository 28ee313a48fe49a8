import assert from 'node:assert/strict';
import { chat, gatewayForTest } from '../support/fixture.ts';
import { eventually } from '../support/gateway.ts';
import { sendJson } from '../support/upstream.ts';

const entry = { models: ['work/large', 'work/small'], messages: chat('Hi').messages };

describe('a race', () => {
  it('returns the first good answer and cancels the rest', async () => {
    const { gateway, upstream } = await gatewayForTest({}, async ({ body }) => {
      await eventually(() => upstream.requests.length === 2);
      return body.model === 'small' ? 'Quick.' : undefined;
    });
    const { winner, text, results } = await gateway.json('POST', '/v1/race', { ...entry, mode: 'first' });
    assert.deepEqual(
      [winner, text, results.map(({ status }: any) => status)],
      ['work/small', 'Quick.', ['cancelled', 'ok']],
    );
    assert.equal(await upstream.requests.find(({ body }) => body.model === 'large')!.closed, false);
  });

  it('is not won by an answer that was cut off', async () => {
    const { gateway } = await gatewayForTest({}, async ({ body }) => {
      if (body.model === 'small') return { text: 'Half of', cutOff: true };
      await eventually(async () => (await gateway.json('GET', '/api/dashboard/calls')).total);
      return 'All of it.';
    });
    assert.equal((await gateway.json('POST', '/v1/race', entry)).text, 'All of it.');
  });

  it('returns every outcome in mode all, failures too', async () => {
    const { gateway } = await gatewayForTest({}, ({ body }, response) =>
      body.model === 'large' ? sendJson(response, 500, { error: { message: 'Broken.' } }) : 'Fine.',
    );
    const { results } = await gateway.json('POST', '/v1/race', { ...entry, mode: 'all' });
    assert.match(results[0].error, /Broken/);
    assert.deepEqual([results[1].text, results[1].cost, typeof results[1].durationMs], ['Fine.', null, 'number']);
  });

  it('enters a model once, under however many names it ran', async () => {
    const { gateway } = await gatewayForTest();
    await gateway.json('POST', '/v1/race', { ...entry, models: ['work/large', 'large'], mode: 'all' });
    const [{ races, wins }] = (await gateway.json('GET', '/api/dashboard/races')).leaderboard;
    assert.deepEqual([races, wins], [1, 1]);
  });

  it('heeds the headers of an ordinary call', async () => {
    const { gateway } = await gatewayForTest();
    await (await gateway.request('POST', '/v1/race', entry, { 'x-gateway-task': 'code' })).text();
    assert.equal((await gateway.json('GET', '/api/dashboard/calls')).calls[0].task, 'code');
  });

  it('feeds the leaderboard, where a second vote replaces the first', async () => {
    const { gateway } = await gatewayForTest();
    const { id, winner, results } = await gateway.json('POST', '/v1/race', { ...entry, mode: 'all' });
    await gateway.json('POST', `/api/dashboard/races/${id}/vote`, { model: 'work/large' });
    const { leaderboard } = await gateway.json('POST', `/api/dashboard/races/${id}/vote`, { model: 'work/small' });
    const rowOf = (name: string) => leaderboard.find(({ model }: any) => model === name);
    assert.deepEqual([rowOf('work/large').votes, rowOf('work/small').votes, rowOf(winner).wins], [0, 1, 1]);
    const ratings = results.map(
      async ({ callId }: any) => (await gateway.json('GET', `/api/dashboard/calls/${callId}`)).rating,
    );
    assert.deepEqual(await Promise.all(ratings), [-1, 1]);
  });
});

describe('a batch', () => {
  it('gives a result or an error for each call, within its concurrency', async () => {
    let [running, most] = [0, 0];
    const { gateway, upstream } = await gatewayForTest({}, async ({ body }) => {
      most = Math.max(most, ++running);
      await eventually(() => upstream.requests.length >= 3);
      running--;
      return body.messages[0].content;
    });
    const calls = [
      ...Array.from({ length: 9 }, (_, n) => ({ id: `call-${n}`, ...chat(`Number ${n}`) })),
      { messages: 'none' },
    ];
    const text = await (await gateway.request('POST', '/v1/batch', { calls, concurrency: 3 })).text();
    const lines = text
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line))
      .sort((a, b) => a.index - b.index);
    const failed = lines.pop();
    assert.deepEqual([failed.status, failed.error.param], [400, 'messages']);
    assert.deepEqual(
      lines.map(({ id, result }) => [id, result.choices[0].message.content]),
      Array.from({ length: 9 }, (_, n) => [`call-${n}`, `Number ${n}`]),
    );
    assert.equal(most, 3);
  });

  it('names the record of a call that failed', async () => {
    const { gateway } = await gatewayForTest({}, (_, response) => sendJson(response, 500, {}));
    const { callId } = await gateway.json('POST', '/v1/batch', { calls: [chat('Hi')] });
    assert.equal((await gateway.json('GET', `/api/dashboard/calls/${callId}`)).status, 'error');
  });

  it('sends each result as it finishes, and starts nothing after a cancel', async () => {
    const { gateway, upstream } = await gatewayForTest({}, ({ body }) =>
      body.messages[0].content === 'quick' ? 'Done.' : undefined,
    );
    const response = await gateway.request('POST', '/v1/batch', {
      calls: ['quick', 'slow', 'never'].map((text) => chat(text)),
      concurrency: 1,
    });
    const reader = response.body!.pipeThrough(new TextDecoderStream()).getReader();
    assert.equal(JSON.parse((await reader.read()).value!).result.choices[0].message.content, 'Done.');
    const slow = await eventually(() => upstream.requests[1]);
    await reader.cancel();
    assert.equal(await slow.closed, false);
    await eventually(async () => (await gateway.json('GET', '/api/dashboard/calls')).total === 2);
    assert.equal(upstream.requests.length, 2);
  });
});
