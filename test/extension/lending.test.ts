import assert from 'node:assert/strict';
import { once } from 'node:events';
import { type ChatRequest, systemText } from '../../src/core/request.ts';
import { startLending, type WindowModels } from '../../src/extension/lender.ts';
import { openSession } from '../../src/extension/session.ts';
import { writeSettings } from '../support/cli.ts';
import { afterTest, chat, folderForTest, vendorForTest } from '../support/fixture.ts';
import { clientsOf, eventually, everythingOnDisk } from '../support/gateway.ts';

const MODEL = { vendor: 'copilot', name: 'mini', display: 'Mini', contextTokens: 9000 };

/** A window without its editor: the same session and lender, over these keys and this model. */
async function openWindow(dataDir: string, keys: Record<string, string> = {}, ask?: WindowModels['ask']) {
  const session = openSession({ dataDir, port: 0, env: {}, log() {} });
  afterTest(session.close);
  const models = { list: async () => (ask ? [MODEL] : []), ask: ask!, errorKind: () => 'refused' as const };
  const lender = startLending(session, async () => keys, models);
  const { client } = await session.running();
  await Promise.all([lender.refreshKeys(), lender.refreshModels()]);
  return { session, lender, ...clientsOf(client.url, client.token) };
}

async function ownerAndGuest(ask?: WindowModels['ask'], keys = {}) {
  const [dataDir, { upstream, work }] = await Promise.all([folderForTest(), vendorForTest()]);
  await writeSettings(dataDir, { providers: { work: { ...work, apiKey: undefined }, editor: { kind: 'editor' } } });
  const owner = await openWindow(dataDir);
  return { dataDir, upstream, owner, guest: await openWindow(dataDir, keys, ask) };
}

describe('a window that does not own the gateway', () => {
  it('lends its keys for as long as it is open, in memory only', async () => {
    const { dataDir, upstream, owner, guest } = await ownerAndGuest(undefined, { work: 'lent-key' });
    const sentKey = () =>
      owner.openai.chat.completions.create(chat('Hi')).then(() => upstream.requests.at(-1)!.headers.authorization);

    assert.equal(await sentKey(), 'Bearer lent-key');
    assert.doesNotMatch(await everythingOnDisk(dataDir), /lent-key/);
    await guest.session.close();
    await eventually(async () => (await sentKey()) === undefined);
  });

  it("lends its editor's models, behind the guards", async () => {
    const heard: unknown[] = [];
    const { owner } = await ownerAndGuest(async function* (_, { messages }) {
      heard.push(messages[0]!.parts);
      for (const text of ['To <EMAIL', '_001>', ...Array(500).fill('.')]) yield { type: 'text', text };
    });

    const { choices } = await owner.openai.chat.completions.create(chat('anna@acme.de', 'editor/mini'));

    assert.equal(choices[0]!.message.content, `To anna@acme.de${'.'.repeat(500)}`);
    assert.deepEqual(heard, [[{ type: 'text', text: '<EMAIL_001>' }]]);
  });

  it("makes up for what the editor's API lacks, and reports or refuses the rest", async () => {
    const heard: ChatRequest[] = [];
    const { owner } = await ownerAndGuest(async function* (_, request) {
      heard.push(request);
      yield { type: 'text', text: '{} END and more' };
    });
    const ask = (more: object) => owner.openai.chat.completions.create({ ...chat('Hi', 'editor/mini'), ...more });

    const { data, response } = await ask({
      stop: ' END',
      response_format: { type: 'json_object' },
      temperature: 0.5,
      seed: 1,
      reasoning_effort: 'high',
      tools: [{ type: 'function', function: { name: 'read' } }],
      tool_choice: 'required',
    }).withResponse();

    assert.equal(data.choices[0]!.message.content, '{}');
    assert.equal(response.headers.get('x-gateway-dropped'), 'seed, response_format, reasoning_effort');
    assert.deepEqual(
      heard.map((request) => [systemText(request), request.temperature, request.toolChoice]),
      [['Answer with nothing but JSON.', 0.5, 'required']],
    );
    await assert.rejects(ask({ n: 2 }), { status: 400, message: /several choices/ });
  });

  it('cancels the model when the client hangs up', async () => {
    let cancelled = false;
    const { owner } = await ownerAndGuest(async function* (_vendor, _request, signal) {
      yield { type: 'text', text: 'One ' };
      await once(signal, 'abort');
      cancelled = true;
    });

    for await (const _ of await owner.openai.chat.completions.create({ ...chat('Count', 'editor/mini'), stream: true }))
      break;

    await eventually(() => cancelled);
  });

  it('fails its calls with an error worth retrying when it closes', async () => {
    let asked = false;
    const { owner, guest } = await ownerAndGuest(async function* () {
      asked = true;
      await guest.session.close();
      yield { type: 'text', text: 'Too late.' };
    });
    await assert.rejects(owner.openai.chat.completions.create(chat('Hi', 'editor/mini')), { status: 503 });
    assert.ok(asked);
  });

  it("is the only kind of caller that may lend: a client's token may not", async () => {
    const { owner } = await ownerAndGuest();
    const cline = await owner.connect('cline');
    assert.equal(
      (await cline.request('POST', '/api/dashboard/loans', { keys: { work: 'x' }, models: [] })).status,
      403,
    );
  });
});
