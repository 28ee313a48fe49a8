import assert from 'node:assert/strict';
import { eventually } from '../support/gateway.ts';
import { ask, gatewayWith, inTurn, refusing } from './gateway.ts';
import { LOCAL, provider, rig } from './support.ts';

const fallbacks = { 'a/m': ['b/m'] };
const withFallback = (routing: object = {}) => gatewayWith({ a: {}, b: {} }, { routing: { fallbacks, ...routing } });

describe('fallback', () => {
  it('takes the listed model when the first fails, and records both', async () => {
    const { gateway, recordOf, a } = await withFallback();
    for (const status of [500, 429, 401, 404]) {
      a.script = refusing(status);
      const answer = await ask(gateway, 'a/m');
      assert.deepEqual([answer.status, answer.model], [200, 'b/m']);
      assert.deepEqual(
        (await recordOf(answer)).route.attempts.map(({ model }: any) => model),
        ['a/m', 'b/m'],
      );
    }
  });

  it('goes nowhere that the user did not list', async () => {
    const { gateway, a, b } = await gatewayWith({ a: { location: 'local' }, b: {} });
    a.script = refusing(500);
    assert.ok((await ask(gateway, 'a/m')).status >= 500);
    assert.equal(b.requests.length, 0);
  });

  it('leaves this machine by the order only where the order says so', async () => {
    const world = rig([provider('cloud', ['m']), provider('here', ['m'], LOCAL)]);
    for (const [order, chain] of [
      [['cloud'], ['here/m']],
      [['cloud', 'here'], ['here/m']],
      [
        ['here', 'cloud'],
        ['here/m', 'cloud/m'],
      ],
    ]) {
      world.configure({ routing: { order } });
      assert.deepEqual(await world.chain('here/m'), chain);
    }
  });

  it('follows an alias for a chain, and names every failure when all fail', async () => {
    const { gateway, a, b } = await gatewayWith({ a: {}, b: {} }, { routing: { aliases: { both: ['a/m', 'b/m'] } } });
    a.script = refusing(429, 'Slow down.', { 'retry-after': '90' });
    assert.equal((await ask(gateway, 'both')).model, 'b/m');
    b.script = refusing(429, 'Me too.', { 'retry-after': '30' });
    const { status, error, headers } = await ask(gateway, 'both');
    assert.deepEqual([status, headers.get('retry-after')], [429, '30']);
    assert.match(error, /a\/m.*Fallback b\/m.*Me too/);
  });

  it("neither retries nor passes on a 400, and keeps an overflow's wording", async () => {
    const { gateway, a, b } = await withFallback({ retries: { count: 2 } });
    const overflow = "This model's maximum context length is 8192 tokens. However, you requested 9000 tokens.";
    for (const message of ['Bad field.', overflow]) {
      a.script = refusing(400, message);
      const { status, error } = await ask(gateway, 'a/m');
      assert.ok(status === 400 && error.includes(message), error);
    }
    assert.deepEqual([a.requests.length, b.requests.length], [2, 0]);
    [a.script, b.script] = [refusing(401), a.script];
    const { status, error } = await ask(gateway, 'a/m');
    assert.ok(status === 400 && error.includes(overflow), error);
  });
});

describe('retries', () => {
  it('try a failing model again, up to the count', async () => {
    const { gateway, a } = await withFallback({ retries: { count: 2, backoffSeconds: 0.001 } });
    a.script = inTurn(refusing(503), refusing(500));
    assert.deepEqual([(await ask(gateway, 'a/m')).model, a.requests.length], ['a/m', 3]);
    a.script = refusing(500);
    assert.deepEqual([(await ask(gateway, 'a/m')).model, a.requests.length], ['b/m', 6]);
  });

  it('wait for a short Retry-After, and leave a model alone for a long one', async () => {
    const { gateway, a } = await withFallback({ retries: { count: 2, backoffSeconds: 0.001 } });
    a.script = inTurn(refusing(429, 'Wait.', { 'retry-after': '1' }));
    const began = Date.now();
    assert.equal((await ask(gateway, 'a/m')).model, 'a/m');
    assert.ok(Date.now() - began >= 990);
    a.script = refusing(429, 'Wait.', { 'retry-after': '600' });
    for (let call = 0; call < 3; call++) assert.equal((await ask(gateway, 'a/m')).model, 'b/m');
    assert.equal(a.requests.length, 3);
  });
});

describe('time-outs', () => {
  it('give up on a model that sends no first token, hang up and fall back', async () => {
    const { gateway, recordOf, a } = await withFallback({ timeouts: { firstTokenSeconds: 1 } });
    a.script = () => ({ text: 'Never', frames: 1 });
    const answer = await ask(gateway, 'a/m', { stream: true });
    assert.deepEqual([answer.model, await a.requests[0]!.closed], ['b/m', false]);
    assert.match((await recordOf(answer)).route.attempts[0].error, /sent nothing for 1 second/);
  });

  it('end a stalled stream with an error event, and no fallback', async () => {
    const { gateway, a, b } = await withFallback({ timeouts: { stallSeconds: 0.1 } });
    a.script = () => ({ text: ['Half', 'way'], frames: 2 });
    assert.match((await ask(gateway, 'a/m', { stream: true })).raw, /"Half"[\s\S]*"error".*sent nothing/);
    assert.equal(b.requests.length, 0);
  });

  it('end a stream of nothing but keep-alives', async () => {
    const { gateway, a } = await gatewayWith({ a: {} }, { routing: { timeouts: { totalSeconds: 0.2 } } });
    a.script = (_, response) => {
      response.writeHead(200, { 'content-type': 'text/event-stream' });
      const pings = setInterval(() => response.write(': ping\n\n'), 10);
      response.on('close', () => clearInterval(pings));
      return undefined;
    };
    assert.equal((await ask(gateway, 'a/m', { stream: true })).status, 504);
  });
});

describe('the circuit breaker', () => {
  it('skips a failing model, shows it to a caller with a token, and closes after a good call', async () => {
    const { gateway, a } = await withFallback({ breaker: { failures: 2, cooldownSeconds: 3 } });
    const state = async () => (await gateway.json('GET', '/health')).breakers['a/m'];
    a.script = refusing(500);
    for (let call = 0; call < 3; call++) assert.equal((await ask(gateway, 'a/m')).model, 'b/m');
    assert.deepEqual([a.requests.length, await state()], [2, 'open']);
    assert.deepEqual(await (await fetch(`${gateway.url}/health`)).json(), { status: 'ok' });
    a.script = () => 'Back.';
    await eventually(async () => (await state()) === 'half-open');
    assert.deepEqual([(await ask(gateway, 'a/m')).model, await state()], ['a/m', 'closed']);
  });

  it("is not tripped by callers' mistakes", async () => {
    const { gateway, a } = await withFallback({ breaker: { failures: 2 } });
    a.script = refusing(400);
    for (let call = 0; call < 4; call++) assert.equal((await ask(gateway, 'a/m')).status, 400);
  });
});
