import assert from 'node:assert/strict';
import { cp, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { mock } from 'node:test';
import { clientsOf, startTestGateway } from '../support/gateway.ts';
import { startUpstream } from '../support/upstream.ts';
import { ids } from './support.ts';

/** Written by a gateway of format 1. Never regenerate it: users have stores like it. */
const SAMPLE = join(import.meta.dirname, '../fixtures/store-v1');

const wallet = { budgets: { providers: { work: { month: 100 } } } };

export const copySample = (dataDir: string) => cp(SAMPLE, dataDir, { recursive: true });

/** Starts a gateway at the moment that the sample was written, and finds all of the sample through it. */
export async function assertSampleIsWhole(dataDir: string, env: Record<string, string> = {}): Promise<void> {
  const expected = JSON.parse(await readFile(join(SAMPLE, 'expected.json'), 'utf8'));
  const upstream = await startUpstream();
  const clock = mock.method(Date, 'now', () => expected.time);
  const gateway = await startTestGateway({ codexBridgeUrl: `${upstream.url}/v1`, wallet }, { dataDir, env });
  try {
    const { storage, users } = gateway.services;
    const expectedIds = expected.calls.map(({ id }: any) => id);
    assert.deepEqual(await ids(storage.calls), expectedIds);
    for (const call of expected.calls) assert.deepEqual(await storage.calls.get(call.id), call);
    assert.deepEqual(await ids(storage.calls, { q: 'größe', reasoning: 'read it first' }), expectedIds.slice(-1));
    assert.deepEqual(new Set(await storage.calls.totals({})), new Set(expected.totals));

    const cline = clientsOf(gateway.url, expected.clientToken);
    assert.deepEqual((await cline.json('GET', '/v1/memory')).facts, expected.facts);
    const ada = clientsOf(gateway.url, (await users.logIn('ada', 'sample password', '')).sessionToken);
    assert.deepEqual(await ada.json('GET', '/api/user/info'), { username: 'ada', role: 'member' });
    assert.deepEqual((await gateway.json('GET', '/api/dashboard/races')).leaderboard, expected.leaderboard);
    const { pools, budgets } = await gateway.json('GET', '/api/dashboard/wallet');
    assert.deepEqual(pools[0].callers, [{ name: 'owner', calls: 1 }]);
    assert.equal(budgets[0].spent.toFixed(3), '0.564');
  } finally {
    clock.mock.restore();
    await Promise.all([gateway.close(), upstream.close()]);
  }
}
