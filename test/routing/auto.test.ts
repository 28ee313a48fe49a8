import assert from 'node:assert/strict';
import { ask, gatewayWith, priced, refusing } from './gateway.ts';
import { client, failure, LOCAL, PLAN, provider, rig } from './support.ts';

const say = (...texts: string[]) => ({
  messages: texts.map((content, at) => ({ role: at % 2 ? 'assistant' : 'user', content })),
});
const able = (abilities: object) => ({ overrides: { m: abilities } });

describe('auto', () => {
  it('prefers a plan, then a free model, then a key, and never echo', async () => {
    const world = rig([provider('key', ['m']), provider('here', ['m'], LOCAL), provider('plan', ['m'], PLAN)]);
    assert.deepEqual(await world.chain('auto'), ['plan/m', 'here/m', 'key/m']);
    assert.match((await failure(rig([]).route('auto'))).message, /No provider is connected/);
  });

  it("leaves out a local server's cloud models", async () => {
    const world = rig([provider('here', [{ name: 'far', location: 'cloud' }, 'near'], LOCAL)]);
    assert.deepEqual(await world.chain('auto'), ['here/near']);
  });

  it('picks only among models that can do the call', async () => {
    const { gateway } = await gatewayWith({
      plain: able({ tools: false, images: false, contextTokens: 100 }),
      full: {},
    });
    const image = { type: 'image_url', image_url: { url: 'data:image/png;base64,AAAA' } };
    const demands = [
      { tools: [{ type: 'function', function: { name: 'look', parameters: {} } }] },
      { messages: [{ role: 'user', content: [image] }] },
      say('word '.repeat(200)),
    ];
    assert.equal((await ask(gateway, 'auto')).model, 'plain/m');
    for (const fields of demands) assert.equal((await ask(gateway, 'auto', fields)).model, 'full/m');
    assert.match((await ask(gateway, 'plain/m', demands[1])).error, /cannot read images/);
  });

  it('follows rules by task, caller and size, and records why', async () => {
    const rules = [
      { task: 'translate', models: ['b/m'] },
      { caller: 'cline', models: ['c'] },
      { minTokens: 100, models: ['d/m'] },
    ];
    const { gateway, recordOf } = await gatewayWith({ a: {}, b: {}, c: {}, d: {} }, { routing: { rules } });
    const answers = [
      await ask(gateway, 'auto'),
      await ask(gateway, 'auto', say('Translate: Hund')),
      await ask(await gateway.connect('cline'), 'auto'),
      await ask(gateway, 'auto', say('word '.repeat(200))),
      await ask(gateway, 'a/m', say('Translate: Hund')),
    ];
    assert.deepEqual(
      answers.map(({ model }) => model),
      ['a/m', 'b/m', 'c/m', 'd/m', 'a/m'],
    );
    const reasons = await Promise.all(answers.map(async (answer) => (await recordOf(answer)).route.reason));
    assert.match(reasons.join('|'), /first model.*\|.*rule 1.*\|.*rule 2.*\|.*rule 3.*\|Named by the caller/);
  });

  it('keeps the calls of a rule with only local models on this machine, even when they fail', async () => {
    const routing = { rules: [{ models: ['here/m'] }] };
    const { gateway, here, cloud } = await gatewayWith({ cloud: {}, here: { location: 'local' } }, { routing });
    here.script = refusing(500);
    for (let call = 0; call < 7; call++) assert.ok((await ask(gateway, 'auto')).status >= 500);
    assert.equal(cloud.requests.length, 0);
  });

  it("keeps to the model of a caller's first vectors, and fails without it", async () => {
    const embeds = [{ name: 'm', operations: ['embedding'] as const }];
    const [key, here] = [provider('key', embeds), provider('here', embeds, LOCAL)];
    const embedding = { operation: 'embedding' } as const;
    const before = rig([key]);
    const { targets, answeredBy } = await before.route('auto', embedding);
    answeredBy!(targets[0]!);
    const { storage } = before;
    assert.equal(await rig([key, here], {}, { storage }).first('auto', embedding), 'key/m');
    assert.equal(
      await rig([key, here], {}, { storage }).first('auto', { ...embedding, caller: client('new') }),
      'here/m',
    );
    assert.match((await failure(rig([here], {}, { storage }).route('auto', embedding))).message, /vectors with key\/m/);
  });

  it('keeps a conversation on the model that answered it', async () => {
    const { gateway, a } = await gatewayWith({ a: {}, b: {} });
    a.script = refusing(500);
    assert.equal((await ask(gateway, 'auto', say('One'))).model, 'b/m');
    a.script = () => 'Back.';
    assert.equal((await ask(gateway, 'auto', say('One', 'Hello.', 'Two'))).model, 'b/m');
    assert.equal((await ask(gateway, 'auto', say('One', 'Hello.', 'Two', 'Hello.', 'Three'))).model, 'b/m');
    assert.equal((await ask(gateway, 'auto', say('Another'))).model, 'a/m');
  });
});

describe('the learner in a gateway', () => {
  /** The cheap model, which a rule names, is cut off every time. */
  async function taught(env = {}) {
    const routing = { rules: [{ models: ['cheap/m'] }], learner: { explore: 0 } };
    const world = await gatewayWith({ cheap: priced(1), dear: priced(9), sound: priced(3) }, { routing }, { env });
    world.cheap.script = () => ({ text: 'Half', cutOff: true });
    for (let call = 0; call < 18; call++)
      await ask(world.gateway, `${['cheap', 'dear', 'sound'][call % 3]}/m`, say(`Call ${call}`));
    return { ...world, view: await world.gateway.json('POST', '/api/dashboard/routing/learn') };
  }

  it('reads the history, and is asked before the rules', async () => {
    const { gateway, recordOf, view } = await taught();
    const answer = await ask(gateway, 'auto');
    assert.equal(answer.model, 'sound/m');
    assert.match((await recordOf(answer)).route.reason, /learner chose .* by 6 calls/);
    const chosen = view.tasks[0].models.filter(({ chosen }: any) => chosen);
    assert.deepEqual([view.tasks[0].task, chosen[0].model, chosen[0].front], ['chat', 'sound/m', true]);
    assert.equal((await ask(gateway, 'auto', say('Translate: Hund'))).model, 'cheap/m');
  });

  it("heeds the user's thumbs", async () => {
    const { gateway } = await taught();
    const { calls } = await gateway.json('GET', '/api/dashboard/calls?model=sound/m&limit=2');
    for (const { id } of calls) await gateway.json('PUT', `/api/dashboard/calls/${id}/rating`, { rating: -1 });
    await gateway.json('POST', '/api/dashboard/routing/learn');
    assert.equal((await ask(gateway, 'auto')).model, 'dear/m');
  });

  it('leaves the choice to the rules with ADAPTIVE_ROUTING_ENABLED off', async () => {
    const { gateway } = await taught({ ADAPTIVE_ROUTING_ENABLED: 'false' });
    assert.equal((await ask(gateway, 'auto')).model, 'cheap/m');
  });
});
