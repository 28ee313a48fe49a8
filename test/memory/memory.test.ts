import assert from 'node:assert/strict';
import { chat, gatewayForTest } from '../support/fixture.ts';
import { eventually, everythingOnDisk } from '../support/gateway.ts';
import { mcpClient } from '../support/mcp.ts';
import type { Seen } from '../support/upstream.ts';

const fact = (subject: string, relation: string, value: string) => ({ subject, relation, value });
const values = ({ facts }: any) => facts.map(({ value }: any) => value);
const systemOf = ({ body }: Seen) =>
  body.messages
    .filter(({ role }: any) => role === 'system')
    .map(({ content }: any) => content)
    .join('\n');

/** `work/small` extracts `stated` from every call of the client `cline`. */
async function remembering(stated: object[] = [], settings = {}) {
  const { gateway, upstream } = await gatewayForTest(
    { memory: { callers: ['cline'], model: 'work/small', ...settings } },
    ({ body }) => (body.model === 'small' ? `\`\`\`json\n${JSON.stringify({ facts: stated })}\n\`\`\`` : 'Noted.'),
  );
  const chats = () => upstream.requests.filter(({ body }) => body.model === 'large');
  return { gateway, upstream, chats, cline: await gateway.connect('cline') };
}

describe('memory', () => {
  it('adds, replaces, searches and forgets over HTTP, leaving nothing on disk', async () => {
    const { gateway } = await gatewayForTest();
    await gateway.json('POST', '/v1/memory', fact('Shop', 'deploys to', 'Heroku'));
    const { id } = await gateway.json('POST', '/v1/memory', fact('shop', 'Deploys to', 'Fargate'));
    await gateway.json('POST', '/v1/memory', fact('Fargate', 'runs in', 'Frankfurt'));
    await gateway.json('POST', '/v1/memory', fact('user', 'prefers', 'tabs'));
    assert.deepEqual(values(await gateway.json('GET', '/v1/memory')), ['tabs', 'Frankfurt', 'Fargate']);
    assert.deepEqual(values(await gateway.json('GET', '/v1/memory?q=where+is+the+SHOP+deployed')), [
      'Fargate',
      'Frankfurt',
    ]);
    await gateway.json('DELETE', `/v1/memory/${id}`);
    assert.doesNotMatch(await everythingOnDisk(gateway.dataDir), /Heroku|eploys to/);
  });

  it('does the same over MCP', async () => {
    const { gateway } = await gatewayForTest();
    const { call } = await mcpClient(gateway.url, gateway.token);
    const { id } = await call('gateway_memory_add', fact('user', 'prefers', 'tabs'));
    assert.deepEqual(values(await call('gateway_memory_search', { query: 'tab' })), ['tabs']);
    await call('gateway_memory_forget', { id });
    assert.deepEqual(await call('gateway_memory_list'), { facts: [] });
  });

  it('is off until chosen', async () => {
    const { gateway, upstream } = await gatewayForTest({ memory: { model: 'work/small' } });
    await gateway.json('POST', '/v1/memory', fact('user', 'prefers', 'tabs'));
    await gateway.openai.chat.completions.create(chat('Which do I prefer?'));
    assert.deepEqual(upstream.requests.map(systemOf), ['']);
  });

  it("extracts facts after a call, and gives them to that caller's later conversations alone", async () => {
    const { gateway, cline, chats } = await remembering([fact('shop', 'is written in', 'Elixir')]);
    const { response } = await cline.openai.chat.completions
      .create(chat('Our shop uses a BEAM language.'))
      .withResponse();
    const [learned] = await eventually(async () => {
      const { facts } = await cline.json('GET', '/v1/memory');
      return facts.length && facts;
    });
    assert.equal(learned.callId, response.headers.get('x-gateway-call-id'));

    const zed = await gateway.connect('zed');
    await gateway.json('PATCH', '/api/dashboard/settings', {
      changes: [{ path: ['memory'], value: { callers: ['cline', 'zed'] } }],
    });
    for (const { openai } of [cline, zed]) await openai.chat.completions.create(chat('Add a test to the shop.'));
    await cline.openai.chat.completions.create(chat('Name a colour.'));
    assert.deepEqual(
      chats().map((seen) => /shop is written in Elixir/.test(systemOf(seen))),
      [false, true, false, false],
    );
    assert.equal((await zed.request('GET', '/v1/memory?caller=cline')).status, 403);

    await gateway.json('DELETE', `/v1/memory/${learned.id}?caller=cline`);
    assert.doesNotMatch(await (await gateway.request('GET', '/api/dashboard/export')).text(), /Elixir/);
    await gateway.json('DELETE', `/api/dashboard/calls/${learned.callId}`);
    assert.doesNotMatch(await everythingOnDisk(gateway.dataDir), /Elixir|BEAM/);
  });

  it("keeps a conversation's prefix as it was, though facts are added meanwhile", async () => {
    const { cline, chats } = await remembering();
    await cline.json('POST', '/v1/memory', fact('user', 'prefers', 'tabs'));
    const first = chat('Format my code.');
    await cline.openai.chat.completions.create(first);
    await cline.json('POST', '/v1/memory', fact('user', 'writes code in', 'Go'));
    await cline.openai.chat.completions.create({
      ...first,
      messages: [...first.messages, { role: 'assistant', content: 'Noted.' }, { role: 'user', content: 'Go on.' }],
    });
    const [before, after] = chats().map(({ body }) => body.messages);
    assert.match(before[0].content, /prefers tabs/);
    assert.deepEqual(after.slice(0, before.length), before);
  });

  it('never gives a forgotten value back to a conversation', async () => {
    const { cline, chats } = await remembering();
    const { id } = await cline.json('POST', '/v1/memory', fact('user', 'lives in', 'Ulm'));
    const first = chat('Plan my day.');
    await cline.openai.chat.completions.create(first);
    await cline.json('DELETE', `/v1/memory/${id}`);
    await cline.json('POST', '/v1/memory', fact('user', 'lives in', 'Bonn'));
    await cline.openai.chat.completions.create({
      ...first,
      messages: [...first.messages, { role: 'assistant', content: 'Noted.' }, { role: 'user', content: 'Go on.' }],
    });
    assert.deepEqual(
      chats().map(({ raw }) => raw.includes('Ulm')),
      [true, false],
    );
  });

  it('stays within its token budget, most relevant first', async () => {
    const { cline, chats } = await remembering([], { budgetTokens: 60 });
    await cline.json('POST', '/v1/memory', fact('billing service', 'stores invoices in', 'PostgreSQL'));
    for (let n = 0; n < 40; n++)
      await cline.json('POST', '/v1/memory', fact(`service ${n}`, 'is owned by', 'the platform team'));
    await cline.openai.chat.completions.create(chat('Where does the billing service keep invoices?'));
    const lines = systemOf(chats()[0]!).split('\n');
    assert.equal(lines[1], '- billing service stores invoices in PostgreSQL');
    assert.ok(lines.length < 6, `${lines.length} lines`);
  });

  it('never takes a secret, personal data or a placeholder', async () => {
    const unfit = [
      fact('user', 'has the address', '<EMAIL_001>'),
      fact('user', 'has the key', 'AKIAQ3EGRXHZ4M7TB2WN'),
      fact('boss', 'is', 'ana@acme.de'),
    ];
    const { cline, upstream } = await remembering([...unfit, fact('user', 'lives in', 'Ulm')]);
    for (const each of unfit) await assert.rejects(cline.json('POST', '/v1/memory', each), /422/);
    await cline.openai.chat.completions.create(chat('I am ana@acme.de, from Ulm.'));
    assert.deepEqual(await eventually(async () => values(await cline.json('GET', '/v1/memory')).join()), 'Ulm');
    for (const { raw } of upstream.requests) assert.doesNotMatch(raw, /ana@/);
  });
});
