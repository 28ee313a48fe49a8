import assert from 'node:assert/strict';
import { createApp } from '../../src/server/app.ts';
import { chat, gatewayForTest, PROVIDER_KEY } from '../support/fixture.ts';
import { clientsOf, everythingOnDisk, type TestGateway } from '../support/gateway.ts';
import { mcpClient } from '../support/mcp.ts';

const PASSWORD = 'correct horse battery';

/** As a web page would: one POST, with no Accept header for event streams. */
async function logIn({ url }: TestGateway, username: string, password = PASSWORD) {
  const body = JSON.stringify({
    jsonrpc: '2.0',
    id: 1,
    method: 'tools/call',
    params: { name: 'authenticate_user', arguments: { username, password } },
  });
  const response = await fetch(`${url}/mcp`, { method: 'POST', body });
  if (!response.ok) throw new Error(`Status ${response.status}`);
  const { result }: any = await response.json();
  if (result.isError) throw new Error(result.content[0].text);
  const token: string = result.structuredContent.sessionToken;
  return { token, expiresAt: result.structuredContent.expiresAt, ...clientsOf(url, token) };
}

async function addUser(gateway: TestGateway, username: string, role = 'member') {
  await gateway.json('POST', '/api/dashboard/users', { username, password: PASSWORD, role });
  return logIn(gateway, username);
}

describe('users', () => {
  it('log in through the only tool that needs no token, once there are any', async () => {
    const { gateway } = await gatewayForTest();
    await assert.rejects(logIn(gateway, 'member-a'), /Status 401/);
    const member = await addUser(gateway, 'member-a');
    assert.deepEqual(await member.json('GET', '/api/user/info'), { username: 'member-a', role: 'member' });
    assert.ok(Date.parse(member.expiresAt) > Date.now());
    const anonymous = await mcpClient(gateway.url);
    assert.deepEqual(
      anonymous.tools.map(({ name }) => name),
      ['authenticate_user'],
    );
    await assert.rejects(anonymous.call('gateway_complete', { input: 'Hi', model: 'echo' }), { code: 401 });
    const disk = await everythingOnDisk(gateway.dataDir);
    assert.ok(!disk.includes(PASSWORD) && !disk.includes(member.token));
  });

  it('get five attempts, and no hint of which names exist', async () => {
    const { gateway } = await gatewayForTest();
    await addUser(gateway, 'member-a');
    await assert.rejects(logIn(gateway, 'nobody'), /Wrong user name or password/);
    const guesses = await Promise.all(
      Array.from({ length: 8 }, (_, n) => logIn(gateway, 'member-a', `guess ${n}`).catch(String)),
    );
    assert.equal(guesses.filter((outcome) => /Wrong user name or password/.test(String(outcome))).length, 5);
    await assert.rejects(logIn(gateway, 'Member-A'), /Too many attempts/);
  });

  it('end one session by signing out, and no other token', async () => {
    const { gateway } = await gatewayForTest();
    const [first, second] = [await addUser(gateway, 'member-a'), await logIn(gateway, 'member-a')];
    const client = await first.connect('cline');
    for (const each of [first, client, gateway]) await each.json('DELETE', '/api/user/session');
    const answers = await Promise.all(
      [first, second, client, gateway].map((each) => each.request('GET', '/api/user/info')),
    );
    assert.deepEqual(
      answers.map(({ status }) => status),
      [401, 200, 200, 200],
    );
  });

  it('lose their sessions with a new password, and every token when removed', async () => {
    const { gateway } = await gatewayForTest();
    const member = await addUser(gateway, 'member-a');
    const client = await member.connect('cline');
    const statuses = () =>
      Promise.all([member, client].map(async ({ request }) => (await request('GET', '/v1/models')).status));
    await gateway.json('PUT', '/api/dashboard/users/member-a/password', { password: 'another long one' });
    assert.deepEqual(await statuses(), [401, 200]);
    await gateway.json('DELETE', '/api/dashboard/users/member-a');
    assert.deepEqual(await statuses(), [401, 401]);
    await assert.rejects(addUser(gateway, 'member-a'), /409.*--reclaim/);
  });

  it("never get the owner's subscription, not even as admin", async () => {
    const { upstream } = await gatewayForTest();
    const { gateway } = await gatewayForTest({ codexBridgeUrl: `${upstream.url}/v1` });
    const admin = await addUser(gateway, 'admin-a', 'admin');
    await assert.rejects(admin.openai.chat.completions.create(chat('Hi', 'codex-bridge/large')), /owner/);
    assert.doesNotMatch(JSON.stringify(await admin.json('GET', '/v1/models')), /codex-bridge/);
    assert.equal(upstream.requests.length, 0);
    await gateway.openai.chat.completions.create(chat('Hi', 'codex-bridge/large'));
    assert.equal(upstream.requests.length, 1);
  });

  /** Two members whose clients have one name. The first has made a call, a race and a fact. */
  async function team() {
    const { gateway, upstream } = await gatewayForTest({}, ({ body }) => `Re: ${body.messages[0].content}`);
    const [first, second] = [await addUser(gateway, 'member-a'), await addUser(gateway, 'member-b')];
    const [firstClient, secondClient] = [await first.connect('cline'), await second.connect('cline')];
    const ask = { ...chat('Project marzipan, for ana@acme.de'), temperature: 0 };
    const { response } = await firstClient.openai.chat.completions.create(ask).withResponse();
    const fact = await firstClient.json('POST', '/v1/memory', {
      subject: 'project',
      relation: 'is called',
      value: 'marzipan',
    });
    const race = await first.json('POST', '/v1/race', { ...ask, models: ['work/large', 'work/small'], mode: 'all' });
    const callId = response.headers.get('x-gateway-call-id')!;
    return {
      gateway,
      upstream,
      first,
      firstClient,
      second,
      secondClient,
      ask,
      callId,
      ids: [callId, fact.id, race.id],
    };
  }

  it("see and change nothing of another member's on any route", async () => {
    const { gateway, first, firstClient, second, secondClient, callId, ids } = await team();
    const routes = createApp(gateway.services, { prove: String, restart() {} }).routes.filter(
      ({ method, path }) => method !== 'ALL' && !/events|sse|lend|session/.test(path),
    );
    assert.ok(routes.length > 50);
    const bodies = [{ callId }, { callId, placeholder: '<EMAIL_001>' }, { rating: -1 }, { model: 'work/large' }];
    const queries = ['', '?user=member-a', '?caller=cline', '?caller=member-a'];
    for (const intruder of [secondClient, second]) {
      for (const { method, path } of routes) {
        const paths = new Set([...ids, 'cline', 'member-a'].map((id) => path.replace(/:[^/]+/, id)));
        for (const url of [...paths].flatMap((each) => queries.map((query) => each + query))) {
          for (const body of /POST|PUT|PATCH/.test(method) ? bodies : [undefined]) {
            const text = await (await intruder.request(method, url, body)).text();
            assert.doesNotMatch(text, new RegExp(`marzipan|ana@|${PROVIDER_KEY}`), `${method} ${url}`);
          }
        }
      }
    }
    const { calls, total } = await first.json('GET', '/api/dashboard/calls');
    assert.deepEqual([total, calls.some(({ rating }: any) => rating)], [3, false]);
    assert.equal((await firstClient.json('GET', '/v1/memory')).facts.length, 1);
    assert.equal((await second.json('GET', '/api/dashboard/overview')).calls, 0);
    assert.deepEqual(await second.json('GET', '/api/dashboard/races'), { leaderboard: [] });
    assert.equal((await gateway.json('GET', '/api/dashboard/calls?user=member-a')).total, 3);
  });

  it("see nothing of another member's through any tool, or through the cache", async () => {
    const { gateway, upstream, firstClient, second, secondClient, ask, callId, ids } = await team();
    for (const { token } of [second, secondClient]) {
      const { call, tools } = await mcpClient(gateway.url, token);
      assert.ok(!tools.some(({ name }) => name === 'gateway_wallet'));
      await assert.rejects(call('gateway_replay', { callId }), /no such call/);
      await assert.rejects(call('gateway_memory_forget', { id: ids[1] }), /no such fact/);
      assert.deepEqual(await call('gateway_memory_list'), { facts: [] });
      assert.deepEqual(await call('gateway_memory_search', { query: 'project' }), { facts: [] });
      assert.doesNotMatch(JSON.stringify(await call('gateway_discover')), new RegExp(PROVIDER_KEY));
    }
    const before = upstream.requests.length;
    await firstClient.openai.chat.completions.create(ask);
    assert.equal(upstream.requests.length, before);
    await secondClient.openai.chat.completions.create(ask);
    assert.equal(upstream.requests.length, before + 1);
  });

  it("never see a provider's key, not even as the owner or in an upstream's error", async () => {
    const { gateway } = await gatewayForTest(
      {},
      ({ headers }, response) => void response.writeHead(400).end(`Bad header: ${headers.authorization}`),
    );
    assert.doesNotMatch(
      await (await gateway.request('POST', '/v1/chat/completions', chat('Hi'))).text(),
      new RegExp(PROVIDER_KEY),
    );
    const routes = createApp(gateway.services, { prove: String, restart() {} }).routes.filter(
      ({ method, path }) => method === 'GET' && !/events|sse|lend|session/.test(path),
    );
    for (const { path } of routes)
      assert.doesNotMatch(await (await gateway.request('GET', path)).text(), new RegExp(PROVIDER_KEY), path);
  });
});

describe('/metrics', () => {
  it('counts calls by model for whoever may see the whole gateway', async () => {
    const { gateway } = await gatewayForTest();
    await gateway.openai.chat.completions.create(chat('Hi'));
    await gateway.request('POST', '/v1/chat/completions', chat('Hi', 'no"such\nmodel'));
    const text = await (await (await gateway.connect('prometheus')).request('GET', '/metrics')).text();
    assert.match(text, /^llm_gateway_calls_total\{model="work\/large",status="ok"\} 1$/m);
    assert.match(text, /^llm_gateway_calls_total\{model="other",status="error"\} 1$/m);
    assert.match(text, /^llm_gateway_call_duration_seconds_bucket\{model="work\/large",le="\+Inf"\} 1$/m);
    assert.match(text, /^llm_gateway_input_tokens_total\{model="work\/large"\} 11$/m);
    assert.equal((await (await addUser(gateway, 'member-a')).request('GET', '/metrics')).status, 403);
  });
});
