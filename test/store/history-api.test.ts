import assert from 'node:assert/strict';
import { once } from 'node:events';
import { clientsOf, everythingOnDisk, startTestGateway, type TestGateway } from '../support/gateway.ts';
import { call, NOW } from './support.ts';

const CALLS = '/api/dashboard/calls';

describe('the history API', () => {
  let gateway: TestGateway;
  beforeEach(async () => {
    gateway = await startTestGateway();
  });
  afterEach(() => gateway.close());

  async function ask(content: string, { openai }: Pick<TestGateway, 'openai'> = gateway): Promise<string> {
    const answer = openai.chat.completions.create({ model: 'echo', messages: [{ role: 'user', content }] });
    return (await answer.withResponse()).response.headers.get('x-gateway-call-id')!;
  }

  async function listed(query: string, { json }: Pick<TestGateway, 'json'> = gateway): Promise<string[]> {
    return (await json('GET', `${CALLS}?${query}`)).calls.map(({ id }: any) => id);
  }

  it('lists, searches and pages calls, and gives one whole', async () => {
    const first = await ask('About Ärger & 100%');
    const second = await ask('Something else');
    const page = await gateway.json('GET', `${CALLS}?limit=1&q=&status=`);
    assert.deepEqual([page.total, page.calls[0].id, page.calls[0].caller], [2, second, 'owner']);
    assert.deepEqual(await listed(`cursor=${page.next}`), [first]);
    assert.deepEqual(await listed(`q=${encodeURIComponent('ärger & 100%')}`), [first]);
    assert.deepEqual((await gateway.json('GET', `${CALLS}/${second}`)).answer, [
      { type: 'text', text: 'Something else' },
    ]);
    await assert.rejects(gateway.json('GET', `${CALLS}/missing`), { status: 404 });
    const { bytes, oldest, ...history } = await gateway.json('GET', '/api/dashboard/history');
    assert.deepEqual(history, { calls: 2, keepDays: 90, keepBytes: 2 ** 31 });
    assert.ok(bytes > 0 && oldest >= NOW);
  });

  for (const path of [CALLS, '/api/dashboard/export']) {
    it(`stops a search of ${path} that its caller has abandoned`, async () => {
      await ask('Something');
      const { calls } = gateway.services.storage;
      const { list } = calls;
      const caller = new AbortController();
      const search = new Promise((resolve) => {
        calls.list = async (query, signal) => {
          caller.abort();
          await once(signal!, 'abort');
          const page = list(query, signal);
          resolve(page);
          return page;
        };
      });
      const headers = { authorization: `Bearer ${gateway.token}` };
      await assert.rejects(fetch(`${gateway.url}${path}?q=rare`, { headers, signal: caller.signal }));
      await assert.rejects(search, { name: 'AbortError' });
    });
  }

  it('takes every filter from the query', async () => {
    const { calls } = gateway.services.storage;
    await calls.append(call('a', { time: NOW - 1000, flagged: true, answer: [{ type: 'reasoning', text: 'Hmm' }] }));
    await calls.append(call('b', { status: 'error', task: 'code', user: 'ada' }));
    const iso = new Date(NOW).toISOString();
    for (const query of ['flagged=true', 'reasoning=hmm', `until=${NOW}`, `until=${iso}`]) {
      assert.deepEqual(await listed(query), ['a'], query);
    }
    for (const query of ['flagged=false', 'status=error', 'task=code', 'user=ada', `since=${iso}`]) {
      assert.deepEqual(await listed(query), ['b'], query);
    }
  });

  it('names a bad parameter', async () => {
    for (const query of ['limit=0', 'limit=many', 'status=fine', 'since=yesterday', 'cursor=x', 'modle=echo']) {
      await assert.rejects(listed(query), { status: 400, message: new RegExp(query.split('=')[0]!) });
    }
    await assert.rejects(gateway.json('GET', '/api/dashboard/export?format=xls'), { status: 400, message: /format/ });
  });

  it('sets and clears thumbs', async () => {
    const path = `${CALLS}/${await ask('Hello')}`;
    for (const rating of [1, -1, null]) {
      await gateway.json('PUT', `${path}/rating`, { rating });
      assert.equal((await gateway.json('GET', path)).rating, rating ?? undefined);
    }
    await assert.rejects(gateway.json('PUT', `${path}/rating`, { rating: 5 }), { status: 400, message: /rating/ });
    await assert.rejects(gateway.json('PUT', `${CALLS}/missing/rating`, { rating: 1 }), { status: 404 });
  });

  it('deletes one call or all from disk and from the cache, and refuses a filter', async () => {
    const { cache } = gateway.services.storage;
    const doomed = await ask('The merger is off');
    const kept = await ask('Lunch is at noon');
    await cache.set('owner', 'key', 'The merger is off', 60_000);
    assert.match(await everythingOnDisk(gateway.dataDir), /merger/);
    assert.deepEqual(await gateway.json('DELETE', `${CALLS}/${doomed}`), { deleted: 1 });
    await assert.rejects(gateway.json('DELETE', `${CALLS}?q=other`), { status: 400 });
    assert.deepEqual(await listed(''), [kept]);
    assert.doesNotMatch(await everythingOnDisk(gateway.dataDir), /merger/);
    assert.equal(await cache.get('owner', 'key'), undefined);
    assert.deepEqual(await gateway.json('DELETE', CALLS), { deleted: 1 });
    assert.doesNotMatch(await everythingOnDisk(gateway.dataDir), /lunch is/i);
  });

  it('exports what a filter matches', async () => {
    const id = await ask('=HYPERLINK("x")');
    await ask('Other');
    const lines = await gateway.request('GET', '/api/dashboard/export?q=hyperlink');
    assert.deepEqual(await lines.json(), await gateway.json('GET', `${CALLS}/${id}`));
    const csv = await gateway.request('GET', '/api/dashboard/export?format=csv&q=hyperlink');
    assert.equal(csv.headers.get('content-disposition'), 'attachment; filename="calls.csv"');
    assert.match(await csv.text(), /^"id",.*\r\n.*,"'=HYPERLINK\(""x""\)"\r\n$/);
    assert.equal(await gateway.json('GET', '/api/dashboard/export?q=nothing'), '');
  });

  it('shows a member only their own calls, and a client none', async () => {
    const ada = clientsOf(
      gateway.url,
      await gateway.services.tokens.issue({ user: 'ada', name: 'ada', role: 'member' }),
    );
    const owners = await ask("The owner's");
    const own = await ask("Ada's", ada);
    for (const query of ['', 'user=owner', 'q=s']) assert.deepEqual(await listed(query, ada), [own]);
    assert.equal((await ada.json('GET', '/api/dashboard/export?user=owner')).id, own);
    assert.equal((await ada.json('GET', '/api/dashboard/history')).calls, 1);
    await assert.rejects(ada.json('GET', `${CALLS}/${owners}`), { status: 404 });
    await assert.rejects(ada.json('DELETE', `${CALLS}/${owners}`), { status: 404 });
    await assert.rejects(ada.json('PUT', `${CALLS}/${owners}/rating`, { rating: 1 }), { status: 404 });
    await assert.rejects(ada.json('DELETE', `${CALLS}?user=owner`), { status: 403 });
    assert.deepEqual(await ada.json('DELETE', CALLS), { deleted: 1 });
    assert.deepEqual(await listed(''), [owners]);
    await assert.rejects(listed('', await gateway.connect('cline')), { status: 403 });
  });
});
