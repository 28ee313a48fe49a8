import assert from 'node:assert/strict';
import { join } from 'node:path';
import { killUnderLoad, missingFrom } from '../store/load.ts';
import { useScratchStore } from '../store/support.ts';
import { type ServedCli, serveCli } from '../support/cli.ts';
import { clientsOf, eventually } from '../support/gateway.ts';
import { startUpstream, type Upstream } from '../support/upstream.ts';
import { newDatabase, PASSWORD, query, startCluster, stopCluster } from './cluster.ts';

const BUDGET = 25;

describe('two gateways that start together on one PostgreSQL', () => {
  const scratch = useScratchStore(newDatabase);
  let upstream: Upstream;
  let one: ServedCli;
  let other: ServedCli;

  /** Each call costs a dollar. */
  const ask = ({ request }: Pick<ServedCli, 'request'>, model: string) =>
    request('POST', '/v1/chat/completions', { model, max_tokens: 1, messages: [{ role: 'user', content: 'Hello' }] });
  const idOf = (response: Response) => response.headers.get('x-gateway-call-id')!;

  beforeEach(async () => {
    upstream = await startUpstream(() => ({ text: 'Hi', usage: { input: 5, output: 1 } }));
    const overrides = { large: { price: { input: 0, output: 1_000_000 } } };
    const provider = { kind: 'openai', baseUrl: `${upstream.url}/v1`, apiKey: 'fake', models: ['large'], overrides };
    const settings = {
      providers: { work: provider, free: { ...provider } },
      wallet: { budgets: { providers: { work: { month: BUDGET } } } },
    };
    const url = scratch.settings.databaseUrl!;
    [one, other] = await Promise.all([
      serveCli(join(scratch.dataDir, 'one'), settings, { env: { DATABASE_URL: url } }),
      // As deploy/compose.yaml gives the password.
      serveCli(join(scratch.dataDir, 'other'), settings, {
        env: { DATABASE_URL: url.replace(`:${PASSWORD}`, ''), PGPASSWORD: PASSWORD },
      }),
    ]);
  });
  afterEach(() => Promise.all([one.kill(), other.kill(), upstream.close()]));

  it("list and replay each other's calls, and honour each other's tokens", async () => {
    const { token } = await one.connect('cline');
    const callId = idOf(await ask(clientsOf(other.url, token), 'work/large'));
    const { calls } = await one.json('GET', '/api/dashboard/calls');
    assert.deepEqual(
      calls.map(({ id, caller }: any) => [id, caller]),
      [[callId, 'cline']],
    );
    const { original, replay } = await one.json('POST', '/v1/replay', { callId, model: 'echo' });
    assert.deepEqual([original.text, replay.text], ['Hi', 'Hello']);
  });

  it('share users, sessions, revocations and memory', async () => {
    const login = { username: 'ada', password: 'a long password' };
    await one.json('POST', '/api/dashboard/users', login);
    const params = { name: 'authenticate_user', arguments: login };
    const { result } = await other.json('POST', '/mcp', { jsonrpc: '2.0', id: 1, method: 'tools/call', params });
    const { sessionToken } = JSON.parse(result.content[0].text);
    const [here, there] = [clientsOf(one.url, sessionToken), clientsOf(other.url, sessionToken)];
    const fact = await here.json('POST', '/v1/memory', { subject: 'project', relation: 'uses', value: 'Rust' });
    assert.deepEqual((await there.json('GET', '/v1/memory')).facts, [fact]);
    assert.deepEqual((await other.json('GET', '/v1/memory')).facts, []);
    await one.json('DELETE', '/api/dashboard/users/ada');
    await assert.rejects(there.json('GET', '/v1/memory'), { status: 401 });
  });

  it('share the cache, and empty it together', async () => {
    const question = { model: 'work/large', temperature: 0, messages: [{ role: 'user', content: 'Hello' }] };
    const outcome = async ({ request }: ServedCli) =>
      (await request('POST', '/v1/chat/completions', { ...question, max_tokens: 1 })).headers.get('x-gateway-cache');
    const stored = () => query(scratch.settings.databaseUrl!, 'select key from llm_gateway.cache');
    assert.equal(await outcome(one), 'miss');
    await eventually(async () => (await stored()).length);
    assert.equal(await outcome(other), 'hit');
    await other.json('DELETE', '/api/dashboard/calls');
    assert.equal(await outcome(one), 'miss');
  });

  it('hold one budget under concurrent load', async () => {
    const served = new Map([
      [one, 0],
      [other, 0],
    ]);
    async function spend(gateway: ServedCli): Promise<void> {
      for (;;) {
        const response = await ask(gateway, 'work/large');
        const body = await response.text();
        if (response.ok) served.set(gateway, served.get(gateway)! + 1);
        else assert.equal(response.status, 429, body);
        if (/has spent/.test(body)) return;
      }
    }
    await Promise.all([one, other].map((gateway) => ask(gateway, 'work/large')));
    await Promise.all(Array.from({ length: 16 }, (_, lane) => spend(lane % 2 ? one : other)));
    assert.equal(upstream.requests.length, BUDGET);
    assert.equal(served.get(one)! + served.get(other)!, BUDGET - 2);
    assert.equal((await other.json('GET', '/api/dashboard/overview')).cost, BUDGET);
  });

  it('lose no finished call when one is killed', async () => {
    assert.deepEqual(await missingFrom(other, await killUnderLoad(one, 150)), []);
  });

  it('serve nothing unrecorded in an outage, and recover by themselves', async () => {
    upstream.script = () => stopCluster().then(() => 'Finished in the outage');
    const during = await ask(one, 'free/large');
    assert.equal(during.status, 200);
    const refused = await ask(one, 'free/large');
    assert.equal(refused.status, 503);
    assert.match(await refused.text(), /PostgreSQL at .* is unavailable/);
    assert.equal(upstream.requests.length, 1);
    // This one has not noticed yet. It may refuse the call or spool it.
    const unaware = await ask(other, 'echo');

    await startCluster();
    for (const response of [during, unaware].filter(({ ok }) => ok)) {
      await eventually(async () => (await other.request('GET', `/api/dashboard/calls/${idOf(response)}`)).ok);
    }
    for (const gateway of [one, other]) await eventually(async () => (await ask(gateway, 'echo')).ok);
  });
});
