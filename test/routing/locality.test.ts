import assert from 'node:assert/strict';
import { textMessage } from '../../src/core/request.ts';
import { failure, LOCAL, MEMBER, PLAN, provider, rig } from './support.ts';

const cloud = provider('cloud', [{ name: 'large', operations: ['chat', 'completion'] }]);
const here = provider('here', [{ name: 'far', location: 'cloud' }, 'near'], LOCAL);
const down = provider('here', [], LOCAL);

describe('a call meant for a local model', () => {
  for (const name of ['here', 'here/near', 'near']) {
    it(`stays here under a rule or an order of "${name}", whether its server is up, down or never found`, async () => {
      for (const routing of [{ rules: [{ models: [name] }] }, { order: [name] }]) {
        assert.deepEqual(await rig([cloud, here], { routing }).chain('auto'), ['here/near']);
        for (const providers of [[cloud, down], [cloud]])
          for (const operation of ['chat', 'completion'] as const) {
            const { message } = await failure(rig(providers, { routing }).route('auto', { operation }));
            assert.ok(message.includes(`(${name})`), message);
          }
      }
    });
  }

  it('stays here in later turns, which show no task of their own', async () => {
    const rules = [{ task: 'summarise', models: ['here/near'] }, { models: ['cloud'] }];
    const world = rig([cloud, here], { routing: { order: ['cloud'], rules } });
    const messages = [textMessage('user', 'Summarise my diary.')];
    for (const task of ['summarise', 'chat', 'code'] as const) {
      const { targets, answeredBy } = await world.route('auto', { task, request: { messages: [...messages] } });
      assert.deepEqual(
        targets.map(({ id }) => id),
        ['here/near'],
      );
      answeredBy!(targets[0]!);
      messages.push(textMessage('assistant', 'Done.'), textMessage('user', 'Shorter.'));
    }
    assert.equal(await world.first('auto'), 'cloud/large');
  });

  it('stays here as `default` for another operation', async () => {
    const ask = { operation: 'completion' } as const;
    const { message } = await failure(rig([cloud, down], { defaultModel: 'here/near' }).route('default', ask));
    assert.match(message, /default model is local/);
    assert.equal(await rig([cloud, down]).first('default', ask), 'cloud/large');
  });

  it('does not go to Codex by the name of an open model whose server is down', async () => {
    const world = rig([provider('codex-bridge', [], PLAN), down]);
    assert.equal((await failure(world.route('gpt-oss:20b'))).status, 404);
  });
});

describe('a list of cloud models', () => {
  const blind = provider('plan', [{ name: 'small', tools: false }], PLAN);
  const request = { tools: [{ name: 'look', parameters: {} }] };

  it('is passed over as a rule when none of them can take the call', async () => {
    for (const name of ['plan', 'small'])
      assert.equal(
        await rig([cloud, blind], { routing: { rules: [{ models: [name] }] } }).first('auto', { request }),
        'cloud/large',
      );
  });

  it('keeps chat off a key that the order leaves out, unless the order is closed to the caller', async () => {
    const world = rig([cloud, blind], { routing: { order: ['plan'] } });
    assert.match((await failure(world.route('auto', { request }))).message, /routing\.order \(plan\)/);
    assert.equal(await world.first('auto', { caller: MEMBER }), 'cloud/large');
  });
});
