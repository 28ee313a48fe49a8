import assert from 'node:assert/strict';
import type { TaskType } from '../../src/core/call.ts';
import { promptRequest } from '../../src/core/request.ts';
import { classify } from '../../src/routing/index.ts';
import { vendorForTest } from '../support/fixture.ts';
import { ask, gatewayWith } from './gateway.ts';
import { failure, LOCAL, MEMBER, PLAN, provider, rig } from './support.ts';

describe('model names', () => {
  it('take a bare name that one provider has, and list the holders of one that several have', async () => {
    const { gateway } = await gatewayWith({ a: { models: ['m', 'own'] }, b: {} });
    assert.equal((await ask(gateway, 'own')).model, 'a/own');
    const { status, error } = await ask(gateway, 'm');
    assert.equal(status, 404);
    assert.match(error, /a\/m, b\/m/);
  });

  it('give a 404 with near matches', async () => {
    const { gateway } = await gatewayWith({ a: { models: ['claude-sonnet-4-5'] } });
    for (const name of ['sonnet', 'a/claude-sonet-4-5'])
      assert.match((await ask(gateway, name)).error, /Did you mean a\/claude-sonnet-4-5/);
    for (const name of ['constructor', '__proto__', 'x'.repeat(5000)])
      assert.equal((await ask(gateway, name)).status, 404);
  });

  it('follow aliases, also ones that name each other', async () => {
    const aliases = { fast: 'b/m', quick: 'fast', ping: 'pong', pong: 'ping' };
    const { gateway } = await gatewayWith({ a: {}, b: {} }, { routing: { aliases } });
    assert.equal((await ask(gateway, 'quick')).model, 'b/m');
    assert.equal((await ask(gateway, 'ping')).status, 404);
  });

  it('give `default` the choice for all clients, or for one', async () => {
    const { gateway } = await gatewayWith({ a: {}, b: {} }, { defaultModel: 'b/m', clientModels: { cline: 'a/m' } });
    assert.equal((await ask(gateway, 'default')).model, 'b/m');
    assert.equal((await ask(await gateway.connect('cline'), 'default')).model, 'a/m');
  });

  it('keep a key that was merely found for calls that name its provider', async () => {
    const world = rig([provider('found', ['large'], { chosen: false }), provider('here', ['small'], LOCAL)]);
    assert.equal(await world.first('found/large'), 'found/large');
    assert.match((await failure(world.route('large'))).message, /only found in the environment.*found\/large/);
    assert.deepEqual(await world.chain('auto'), ['here/small']);
    const alone = rig([provider('found', ['large'], { chosen: false })]);
    assert.match((await failure(alone.route('auto'))).message, /spends no money unasked/);
  });

  it('serve a subscription to its owner alone, and not for tab completion unasked', async () => {
    const world = rig([provider('plan', ['m'], PLAN), provider('work', ['large'])]);
    assert.equal((await failure(world.route('plan/m', { caller: MEMBER }))).kind, 'forbidden');
    assert.deepEqual(await world.chain('auto', { caller: MEMBER }), ['work/large']);
    assert.equal((await failure(world.route('plan/m', { operation: 'completion' }))).kind, 'unsupported');
    world.configure({ routing: { completionsOnSubscription: true } });
    assert.equal(await world.first('plan/m', { operation: 'completion' }), 'plan/m');
  });
});

describe('a bare gpt-* or codex-* name', () => {
  it('goes to CODEX_BRIDGE_URL, and counts against the openai pool', async () => {
    const { upstream } = await vendorForTest();
    const { gateway, key } = await gatewayWith(
      { key: { models: ['gpt-5'] } },
      {},
      { env: { CODEX_BRIDGE_URL: `${upstream.url}/v1` } },
    );
    await gateway.openai.responses.create({ model: 'gpt-5', input: 'Hello' });
    await ask(gateway, 'codex-mini');
    assert.deepEqual([upstream.requests.map(({ body }) => body.model), key.requests], [['gpt-5', 'codex-mini'], []]);
    const [pool] = (await gateway.json('GET', '/api/dashboard/wallet')).pools;
    assert.deepEqual([pool.name, pool.source, pool.left], ['openai', 'estimate', 78 / 80]);
  });

  it('goes to the Codex bridge first, unless the model runs on this machine', async () => {
    const codex = provider('chatgpt', ['gpt-5'], { ...PLAN, kind: 'codex' });
    const world = rig([provider('codex-bridge', [], PLAN), provider('here', ['gpt-oss'], LOCAL), codex]);
    assert.deepEqual([await world.first('gpt-5'), await world.first('gpt-oss')], ['chatgpt/gpt-5', 'here/gpt-oss']);
  });

  it('otherwise routes like any other name', async () => {
    const { gateway } = await gatewayWith({ key: { models: ['gpt-5'] } });
    assert.equal((await ask(gateway, 'gpt-5')).model, 'key/gpt-5');
    assert.equal((await ask(gateway, 'gpt-6')).status, 404);
  });
});

describe('the classifier', () => {
  const PROMPTS: Record<string, TaskType> = {
    'Why does this function throw? f(x) => x.y': 'code',
    'Translate this into Rust.': 'code',
    'Summarise this code for me.': 'summarise',
    'Translate "good morning" into French.': 'translate',
    'Extract the dates from this letter.': 'extract',
    'Prove that there is no largest prime.': 'reason',
    'Where should I go on holiday?': 'chat',
  };
  for (const [prompt, task] of Object.entries(PROMPTS)) {
    it(`takes "${prompt}" for ${task}`, () => assert.equal(classify(promptRequest('m', prompt)), task));
  }

  it('takes a call with tools for an agent, and yields to the caller', async () => {
    const { gateway, recordOf } = await gatewayWith({ a: {} });
    const tools = [{ type: 'function', function: { name: 'look', parameters: {} } }];
    assert.equal((await recordOf(await ask(gateway, 'a/m', { tools }))).task, 'agent');
    assert.equal((await recordOf(await ask(gateway, 'a/m', { tools }, { 'x-gateway-task': 'code' }))).task, 'code');
  });
});
