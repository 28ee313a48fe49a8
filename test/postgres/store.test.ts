import assert from 'node:assert/strict';
import { join } from 'node:path';
import { promptRequest } from '../../src/core/request.ts';
import { openStorage } from '../../src/store/index.ts';
import { trimCache } from '../../src/store/postgres/cache.ts';
import { copyToPostgres } from '../../src/store/postgres/copy.ts';
import { connect } from '../../src/store/postgres/database.ts';
import { storeContract } from '../store/contract.ts';
import { assertSampleIsWhole, copySample } from '../store/sample.ts';
import { call, DAY, filesIn, ids, until, useScratchStore } from '../store/support.ts';
import { runCli } from '../support/cli.ts';
import { newDatabase, query, startCluster, stopCluster } from './cluster.ts';

describe('the PostgreSQL store', () => {
  const scratch = useScratchStore(newDatabase);
  const url = () => scratch.settings.databaseUrl!;
  const openAnother = (name: string) =>
    openStorage({ dataDir: join(scratch.dataDir, name), settings: () => scratch.settings, log: () => {} });

  storeContract(scratch);

  it('migrates once when several start together, and then counts as one', async () => {
    const stores = await Promise.all(['a', 'b', 'c', 'd'].map(openAnother));
    const counters = stores.map(({ state }) => state.collection<number>('counters'));
    await Promise.all(Array.from({ length: 80 }, (_, n) => counters[n % 4]!.update('u', 'k', (sum = 0) => sum + 1)));
    assert.equal(await counters[0]!.get('u', 'k'), 80);
    assert.deepEqual(await query(url(), 'select version from llm_gateway.format'), [{ version: 1 }]);
    await Promise.all(stores.map((store) => store.close()));
  });

  it('refuses a database of a newer format', async () => {
    await scratch.open();
    await query(url(), 'insert into llm_gateway.format values (2)');
    await assert.rejects(scratch.open(), /has format 2.*Update the gateway/);
  });

  it("leaves no row of a deleted call's text", async () => {
    const { calls } = await scratch.open();
    await calls.append(call('a', { request: promptRequest('m', 'confidential', 'System') }));
    await calls.append(call('b', { request: promptRequest('m', 'plain', 'System') }));
    const dump = async () => JSON.stringify(await query(url(), 'select * from llm_gateway.calls, llm_gateway.pieces'));
    assert.match(await dump(), /confidential/);
    await calls.delete({ id: 'a' });
    assert.doesNotMatch(await dump(), /confidential/);
  });

  it('refuses new calls in an outage, spools those under way, and recovers', async () => {
    const { calls, state } = await scratch.open();
    await calls.append(call('before'));
    await stopCluster();
    await calls.append(call('during'));
    const unavailable = { status: 503, message: /^PostgreSQL at 127\.0\.0\.1:\d+\/test\d+ is unavailable/ };
    assert.throws(calls.assertWritable, unavailable);
    await assert.rejects(state.collection('tokens').get('u', 'k'), unavailable);
    await startCluster();
    await until(async () => (await ids(calls)).length === 2);
    calls.assertWritable();
    await until(async () => Object.keys(await filesIn(scratch.dataDir)).length === 0);
  });

  it('keeps the spool over a restart, and does not start without the database', async () => {
    const { calls } = await scratch.open();
    await stopCluster();
    await calls.append(call('spooled'));
    await assert.rejects(scratch.open(), ({ message }) => /is unavailable/.test(message) && !/hunter2/.test(message));
    await startCluster();
    const reopened = await scratch.open();
    await until(() => reopened.calls.get('spooled'));
    assert.deepEqual(await reopened.calls.get('spooled'), call('spooled'));
  });

  it('names a bad address without repeating it', async () => {
    scratch.settings = { ...scratch.settings, databaseUrl: 'postgres://me:hun#ter2@127.0.0.1/db' };
    await assert.rejects(scratch.open(), ({ message }) => /Percent-encode/.test(message) && !/ter2/.test(message));
  });

  it('trims the cache to its cap, oldest first', async () => {
    const { cache } = await scratch.open();
    await cache.set('u', 'old', 'x'.repeat(100), DAY);
    await query(url(), 'update llm_gateway.cache set "storedAt" = 0');
    await cache.set('u', 'new', 'x'.repeat(100), DAY);
    await cache.set('u', 'expired', 'x'.repeat(100), 0);
    const database = connect(url(), () => {});
    await database.run((db) => trimCache(db, 150)).finally(database.close);
    assert.equal((await query(url(), 'select key from llm_gateway.cache')).length, 1);
    assert.ok(await cache.get('u', 'new'));
  });

  it('takes the sample store of format 1 whole from `llm-gateway copy-history`', async () => {
    const env = { DATABASE_URL: url() };
    const local = join(scratch.dataDir, 'local');
    await copySample(local);
    assert.match((await runCli(local, ['copy-history'], { env })).stdout, /Copied 6 calls and 6 entries/);
    await assertSampleIsWhole(scratch.dataDir, env);
  });

  it('copies a local store in, once, leaving it as it was', async () => {
    const shared = scratch.settings;
    scratch.settings = { ...shared, databaseUrl: undefined };
    const local = await scratch.open();
    await Promise.all(Array.from({ length: 250 }, (_, n) => local.calls.append(call(`${n}`))));
    await local.calls.rate('7', 1);
    await local.state.collection('client tokens').update('owner', 'cline', () => ({ hash: 'abc' }));
    const totals = await local.calls.totals({});
    await scratch.close();
    const before = await filesIn(scratch.dataDir);

    scratch.settings = shared;
    const options = { dataDir: scratch.dataDir, databaseUrl: url() };
    assert.deepEqual(await copyToPostgres(options), { calls: 250, entries: 1 });
    assert.deepEqual(await copyToPostgres(options), { calls: 0, entries: 0 });
    assert.deepEqual(await filesIn(scratch.dataDir), before);
    const { calls, state } = await scratch.open();
    assert.deepEqual(await calls.get('7'), call('7', { rating: 1 }));
    assert.deepEqual(await calls.totals({}), totals);
    assert.deepEqual(await state.collection('client tokens').get('owner', 'cline'), { hash: 'abc' });
  });
});
