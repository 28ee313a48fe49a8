/** What every store must do. It runs against the local one and against PostgreSQL. */
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { type Message, promptRequest, textMessage } from '../../src/core/request.ts';
import type { CallQuery } from '../../src/core/storage.ts';
import { call, DAY, ids, NOW, type Scratch, until } from './support.ts';

const AWKWARD = 'nul \0 half \ud83d pair \x1e\n\r quote \' " \\u0000 😀';
const tools = [{ name: 'read_file', parameters: { type: 'object' } }];

export function storeContract(scratch: Scratch): void {
  describe('calls', () => {
    it('gives a call back whole, also after a restart', async () => {
      const request = { ...promptRequest('m', 'long '.repeat(20_000), 'Be brief.'), tools, temperature: 0 };
      const record = call('a', { request, cost: null, parent: 'b', durationMs: 1.5 });
      const { calls } = await scratch.open();
      await calls.append(record);
      assert.deepEqual(await calls.get('a'), record);
      assert.deepEqual(await (await scratch.open()).calls.get('a'), record);
    });

    it('lists summaries, without the conversation', async () => {
      const { calls } = await scratch.open();
      assert.deepEqual(await calls.list({ limit: 5 }), { calls: [], total: 0 });
      await calls.append(call('a'));
      const { request, answer, route, placeholders, sentRedacted, ...summary } = call('a');
      assert.deepEqual(await calls.list({ limit: 5 }), { calls: [summary], total: 1 });
    });

    it('keeps NUL, half a surrogate pair and delimiters, in text and in names', async () => {
      const names = { user: AWKWARD, model: AWKWARD, caller: AWKWARD };
      const request = promptRequest('m', AWKWARD);
      const record = call(AWKWARD, { ...names, request, answer: [{ type: 'reasoning', text: AWKWARD }] });
      const { calls } = await scratch.open();
      await calls.append(record);
      assert.deepEqual(await calls.get(AWKWARD, AWKWARD), record);
      assert.deepEqual(await ids(calls, { ...names, q: AWKWARD, reasoning: '😀' }), [AWKWARD]);
      assert.deepEqual(await ids(calls, { user: 'nul ' }), []);
      assert.equal((await calls.totals({}))[0]?.model, AWKWARD);
    });

    it('pages newest first, with no gap or repeat, whatever order calls ended in', async () => {
      const stored = [];
      for (let run = 0; run < 3; run++) {
        const { calls } = await scratch.open();
        const batch = Array.from({ length: 9 }, (_, n) => call(`${run}-${n}`, { time: NOW - ((n * 7 + run) % 5) }));
        await Promise.all(batch.map(calls.append));
        stored.push(...batch);
      }
      const expected = stored.reverse().sort((a, b) => b.time - a.time);
      const { calls } = await scratch.open();
      for (const filter of [{}, { q: 'question' }]) {
        const seen = [];
        let cursor: string | undefined;
        do {
          const page = await calls.list({ ...filter, limit: 4, cursor });
          assert.ok(page.partial ? page.total <= 27 : page.total === 27);
          seen.push(...page.calls.map(({ id }) => id));
          cursor = page.next;
        } while (cursor);
        assert.deepEqual(
          seen,
          expected.map(({ id }) => id),
        );
      }
      await assert.rejects(calls.list({ limit: 4, cursor: 'x' }), { kind: 'invalid_request', message: /cursor/ });
    });

    it('filters and counts', async () => {
      const { calls } = await scratch.open();
      await calls.append(call('a', { time: NOW - 3, user: 'ada', model: 'x/y', status: 'error' }));
      await calls.append(call('b', { time: NOW - 2, caller: 'zed', task: 'code', flagged: true }));
      await calls.append(call('c', { time: NOW - 1 }));
      const cases: [Partial<CallQuery>, string[]][] = [
        [{ user: 'ada' }, ['a']],
        [{ model: 'work/large' }, ['c', 'b']],
        [{ caller: 'zed' }, ['b']],
        [{ status: 'error' }, ['a']],
        [{ task: 'code' }, ['b']],
        [{ flagged: false }, ['c', 'a']],
        [{ since: NOW - 2 }, ['c', 'b']],
        [{ until: NOW - 2 }, ['a']],
        [{ user: 'ada', caller: 'zed' }, []],
        [{ user: '' }, []],
      ];
      for (const [filter, expected] of cases) {
        assert.deepEqual(await ids(calls, filter), expected, JSON.stringify(filter));
        assert.equal((await calls.list({ ...filter, limit: 1 })).total, expected.length);
      }
    });

    it('counts over any span of time, also after deletions', async () => {
      const { calls } = await scratch.open();
      const midnight = NOW - (NOW % DAY);
      const times = [-3, -2.5, -2, -1.5, -1, -0.5].map((days) => midnight + days * DAY);
      for (const time of [...times, ...times]) await calls.append(call(randomUUID(), { time }));
      for (const id of (await ids(calls)).filter((_, at) => at % 2)) await calls.delete({ id });
      for (const since of [undefined, ...times]) {
        for (const until of [undefined, ...times]) {
          const within = times.filter((time) => time >= (since ?? 0) && time < (until ?? NOW));
          assert.equal((await calls.list({ limit: 1, since, until })).total, within.length);
        }
      }
    });

    it('searches the newest messages and the answer in any case, and reasoning on its own', async () => {
      const result: Message = {
        role: 'user',
        parts: [{ type: 'tool_result', callId: '1', content: [{ type: 'text', text: 'ÜBER 100% ΟΔΟΣΤ done' }] }],
      };
      const messages = [textMessage('user', 'earlier'), textMessage('assistant', 'reply'), result];
      const answer = [
        { type: 'reasoning', text: 'Pondering' },
        { type: 'tool_call', id: '2', name: 'edit', arguments: '{"path":"main_file.ts"}' },
      ] as const;
      const { calls } = await scratch.open();
      await calls.append(call('a', { request: { ...promptRequest('m', ''), messages }, answer, caller: 'zed' }));
      await calls.append(call('b', { request: promptRequest('m', '1000 main-file') }));
      for (const q of ['über', '100%', 'ΟΔΟΣ', 'MAIN_FILE', 'Zed']) assert.deepEqual(await ids(calls, { q }), ['a'], q);
      for (const q of ['earlier', 'pondering', "' or 1=1 --", '!']) assert.deepEqual(await ids(calls, { q }), [], q);
      assert.deepEqual(await ids(calls, { reasoning: 'PONDER' }), ['a']);
      assert.deepEqual(await ids(calls, { reasoning: 'über' }), []);
    });

    it('totals by day, user, model and caller', async () => {
      const saved = { cache: 1, compression: 2, subscription: 3, local: 4, tokens: 5 };
      const { calls } = await scratch.open();
      await calls.append(call('old', { time: NOW - 2 * DAY }));
      await calls.append(call('a', { saved, cache: 'hit', redacted: 2 }));
      await calls.append(call('b', { saved, status: 'error', cost: null }));
      await calls.append(call('other', { user: 'ada' }));
      assert.equal((await calls.totals({})).length, 3);
      assert.deepEqual(await calls.totals({ user: 'owner', since: NOW - DAY }), [
        {
          day: new Date(NOW).toISOString().slice(0, 10),
          ...{ user: 'owner', model: 'work/large', caller: 'cline', calls: 2, errors: 1, cacheHits: 1, redacted: 2 },
          ...{ inputTokens: 20, outputTokens: 10, cost: 0.25, unpriced: 1, durationMs: 200 },
          saved: { cache: 2, compression: 4, subscription: 6, local: 8, tokens: 10 },
        },
      ]);
    });

    it('keeps thumbs, and takes them back', async () => {
      let { calls } = await scratch.open();
      await Promise.all([calls.append(call('a')), calls.append(call('b', { rating: 1 }))]);
      assert.equal(await calls.rate('a', -1), true);
      assert.equal(await calls.rate('missing', 1), false);
      ({ calls } = await scratch.open());
      assert.deepEqual(
        (await calls.list({ limit: 2 })).calls.map(({ rating }) => rating),
        [1, -1],
      );
      await calls.rate('b', undefined);
      assert.deepEqual(await calls.get('b'), call('b'));
      await calls.delete({ id: 'b' });
      assert.equal((await calls.get('a'))?.rating, -1);
    });

    it("keeps one user from another's calls", async () => {
      const { calls } = await scratch.open();
      await Promise.all([calls.append(call('a', { user: 'ada' })), calls.append(call('b', { user: 'bob' }))]);
      assert.equal(await calls.get('a', 'bob'), undefined);
      assert.equal(await calls.rate('a', 1, 'bob'), false);
      assert.equal(await calls.delete({ id: 'a', user: 'bob' }), 0);
      assert.equal(await calls.delete({ user: 'bob' }), 1);
      assert.deepEqual(await calls.get('a', 'ada'), call('a', { user: 'ada' }));
    });

    it('deletes a call without harming those that share its messages', async () => {
      const request = { ...promptRequest('m', 'Shared', 'System'), tools };
      const { calls } = await scratch.open();
      for (const id of ['a', 'b']) await calls.append(call(id, { request }));
      assert.equal(await calls.delete({ id: 'a' }), 1);
      assert.equal(await calls.get('a'), undefined);
      assert.deepEqual(await calls.get('b'), call('b', { request }));
      assert.equal((await calls.totals({}))[0]?.calls, 1);
      assert.equal(await calls.delete({}), 1);
      assert.deepEqual(await calls.size(), { calls: 0, bytes: 0 });
      await calls.append(call('c', { request }));
      assert.deepEqual(await calls.get('c'), call('c', { request }));
    });

    it('loses nothing that arrives during deletions and reads', async () => {
      const request = promptRequest('m', 'Shared');
      const { calls } = await scratch.open();
      const lanes = Array.from({ length: 4 }, async (_, lane) => {
        for (let n = 0; n < 10; n++) {
          await calls.append(call(`${lane}-${n}`, { request }));
          if (n % 2) assert.equal(await calls.delete({ id: `${lane}-${n}` }), 1);
          else assert.deepEqual((await calls.get(`${lane}-${n}`))?.request, request);
        }
      });
      await Promise.all(lanes);
      assert.equal((await ids(calls)).length, 20);
      assert.equal((await calls.size()).calls, 20);
    });

    it('stores a resent history once', async () => {
      const { calls } = await scratch.open();
      const messages = [];
      for (let turn = 0; turn < 40; turn++) {
        messages.push(textMessage('assistant', `${turn}`), textMessage('user', `${turn} ${'x'.repeat(4000)}`));
        await calls.append(call(`${turn}`, { request: structuredClone({ ...promptRequest('m', ''), messages }) }));
      }
      assert.deepEqual((await calls.get('39'))?.request.messages, messages);
      const resent = (4000 * 40 * 41) / 2;
      assert.ok((await calls.size()).bytes < resent / 6);
    });

    it('drops the oldest calls past the age or the size, and never state', async () => {
      const { calls, state } = await scratch.open();
      await state.collection('tokens').update('owner', 'cline', () => 'kept');
      for (const age of [100, 6, 4, 2]) {
        const request = promptRequest('m', `${age}`.padEnd(10_000));
        await calls.append(call(`${age}`, { time: NOW - age * DAY, request }));
      }
      const { bytes, ...rest } = await calls.size();
      assert.deepEqual(rest, { calls: 3, oldest: NOW - 6 * DAY });
      scratch.settings = { ...scratch.settings, keepMegabytes: (bytes - 1) / 2 ** 20 };
      await calls.size();
      assert.deepEqual(await ids(calls), ['2', '4']);
      scratch.settings = { ...scratch.settings, keepDays: 1 };
      assert.deepEqual(await calls.size(), { calls: 0, bytes: 0 });
      assert.equal(await state.collection('tokens').get('owner', 'cline'), 'kept');
    });
  });

  describe('state', () => {
    for (const lazy of [false, true]) {
      it(`updates atomically and survives a restart (lazy: ${lazy})`, async () => {
        const counters = (await scratch.open()).state.collection<number>('counters', { lazy });
        const results = await Promise.all(
          Array.from({ length: 30 }, () => counters.update('u', 'k', (n = 0) => n + 1)),
        );
        assert.equal(new Set(results).size, 30);
        assert.equal(await (await scratch.open()).state.collection('counters').get('u', 'k'), 30);
      });
    }

    it('keeps users, keys and collections apart', async () => {
      const { state } = await scratch.open();
      const facts = state.collection('facts');
      await facts.update('a', 'bc', () => 1);
      await facts.update('ab', 'c', () => null);
      await facts.update(AWKWARD, AWKWARD, () => ({ text: AWKWARD }));
      assert.equal(await facts.get('ab', 'c'), null);
      assert.equal((await facts.list()).length, 3);
      assert.deepEqual(await facts.list(AWKWARD), [{ user: AWKWARD, key: AWKWARD, value: { text: AWKWARD } }]);
      assert.deepEqual(await state.collection('other').list(), []);
    });

    it('deletes on undefined, and changes nothing on a throw', async () => {
      const facts = (await scratch.open()).state.collection('facts');
      await facts.update('u', 'k', () => 1);
      const refusal = new Error('over budget');
      const refuse = () => {
        throw refusal;
      };
      await assert.rejects(facts.update('u', 'k', refuse), (error) => error === refusal);
      assert.equal(await facts.get('u', 'k'), 1);
      await facts.update('u', 'k', () => undefined);
      assert.deepEqual(await facts.list(), []);
    });
  });

  describe('cache', () => {
    it('keeps entries by user until they are cleared or expire', async () => {
      const { cache } = await scratch.open();
      await cache.set('ada', 'k', 'first', DAY);
      await cache.set('ada', 'k', AWKWARD, DAY);
      await cache.set('bob', 'k', 'other', DAY);
      await cache.clear('bob');
      assert.deepEqual([await cache.get('ada', 'k'), await cache.get('bob', 'k')], [AWKWARD, undefined]);
      await cache.set('bob', 'brief', 'x', 5);
      await until(async () => (await cache.get('bob', 'brief')) === undefined);
      await cache.clear();
      assert.equal(await cache.get('ada', 'k'), undefined);
    });
  });
}
