import assert from 'node:assert/strict';
import { open, readFile, rm, stat, truncate, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { mock } from 'node:test';
import { promptRequest } from '../../src/core/request.ts';
import { LOST_MESSAGE } from '../../src/store/packing.ts';
import { call, filesIn, ids, until, useScratchStore } from './support.ts';

describe('the local store on disk', () => {
  const scratch = useScratchStore();
  const file = (ending: string) => join(scratch.dataDir, 'history', `00000001.v1.${ending}`);
  const everything = async () =>
    Object.values(await filesIn(scratch.dataDir))
      .join('')
      .toLowerCase();
  afterEach(() => mock.reset());

  /** Leaves a finished segment with its manifest and index. */
  async function store(...names: string[]): Promise<void> {
    const { calls } = await scratch.open();
    for (const name of names) await calls.append(call(name));
    await ids((await scratch.open()).calls);
    await scratch.close();
  }

  async function damage(ending: string, at: string): Promise<void> {
    await writeFile(file(ending), (await readFile(file(ending), 'latin1')).replace(at, at.toUpperCase()), 'latin1');
  }

  /** The disk takes a few more bytes, and then no more. */
  async function fillDisk(): Promise<void> {
    const handle = await open(import.meta.filename);
    const prototype = Object.getPrototypeOf(handle);
    await handle.close();
    const { write } = prototype;
    let room = 40;
    mock.method(prototype, 'write', function (this: unknown, bytes: Buffer, from: number) {
      if (!room) return Promise.reject(Object.assign(new Error('no space left on device'), { code: 'ENOSPC' }));
      const length = room;
      room = 0;
      return write.call(this, bytes, from, length);
    });
  }

  it('keeps every file from other users', async () => {
    await store('a');
    await (await scratch.open()).state.collection('tokens').update('u', 'k', () => 1);
    const names = Object.keys(await filesIn(scratch.dataDir)).sort();
    const history = ['index', 'log', 'manifest'].map((ending) => `history/00000001.v1.${ending}`);
    assert.deepEqual(names, [...history, 'state/tokens.v1.json']);
    if (process.platform === 'win32') return;
    for (const name of [...names, 'history', 'state']) {
      assert.equal((await stat(join(scratch.dataDir, name))).mode & 0o077, 0, name);
    }
  });

  it('starts a new segment as one fills, and reads across them', async () => {
    const { calls } = await scratch.open();
    await Promise.all(Array.from({ length: 5200 }, (_, n) => calls.append(call(`call-${n}`))));
    assert.ok('history/00000002.v1.log' in (await filesIn(scratch.dataDir)));
    assert.equal((await calls.list({ limit: 1 })).total, 5200);
    assert.deepEqual(await ids(calls, { q: 'question call-499', limit: 2 }), ['call-4999', 'call-4998']);
    assert.deepEqual(await calls.get('call-0'), call('call-0'));
  });

  it('indexes a growing segment ahead of need, and takes in the rest later', async () => {
    mock.timers.enable({ apis: ['setInterval'] });
    const { calls } = await scratch.open();
    await Promise.all(Array.from({ length: 1000 }, (_, n) => calls.append(call(`call-${n}`))));
    mock.timers.tick(60_000);
    await until(() => stat(file('index')));
    await calls.append(call('later'));
    assert.deepEqual(await ids((await scratch.open()).calls, { q: 'question', limit: 2 }), ['later', 'call-999']);
  });

  for (const ending of ['index', 'manifest']) {
    it(`makes a missing or damaged ${ending} again from the log`, async () => {
      await store('a', 'b');
      await (await scratch.open()).calls.rate('a', 1);
      for (const harm of [() => rm(file(ending)), () => damage(ending, 'cline'), () => truncate(file(ending), 3)]) {
        await scratch.close();
        await harm();
        const { calls } = await scratch.open();
        assert.deepEqual(await ids(calls, { caller: 'cline', q: 'cline' }), ['b', 'a']);
        assert.equal((await calls.get('a'))?.rating, 1);
      }
    });
  }

  it('loses only the call whose frame is damaged', async () => {
    await store('a', 'b', 'c');
    await damage('log', 'Answer b');
    assert.deepEqual(await ids((await scratch.open()).calls), ['c', 'a']);
  });

  it('loses only the message whose frame is damaged', async () => {
    await store('a');
    await damage('log', '"text":"Question a"');
    const request = { ...call('a').request, messages: [LOST_MESSAGE] };
    assert.deepEqual(await (await scratch.open()).calls.get('a'), call('a', { request }));
  });

  it('carries on after a torn tail', async () => {
    await store('a', 'b');
    await truncate(file('log'), (await stat(file('log'))).size - 20);
    await rm(file('manifest'));
    const { calls } = await scratch.open();
    await calls.append(call('c'));
    await calls.rate('a', -1);
    assert.deepEqual(await ids(calls), ['c', 'a']);
    assert.equal((await calls.get('a'))?.rating, -1);
  });

  it('keeps a log that it cannot read at all, until asked to delete everything', async () => {
    await store();
    await writeFile(file('log'), 'unreadable');
    const { calls } = await scratch.open();
    assert.equal((await calls.size()).calls, 0);
    assert.match(await everything(), /unreadable/);
    await calls.delete({});
    assert.deepEqual(await filesIn(scratch.dataDir), {});
  });

  it('leaves no trace of a deleted call or of replaced state, in any file', async () => {
    await store('kept', 'confidential');
    await writeFile(`${file('index')}.tmp`, 'confidential, and left by a crash');
    const { calls, state } = await scratch.open();
    await calls.append(call('confidential too'));
    await state.collection('facts').update('u', 'k', () => 'confidential');
    await state.collection('facts').update('u', 'k', () => 'public');
    for (const id of ['confidential', 'confidential too']) await calls.delete({ id });
    assert.doesNotMatch(await everything(), /confidential/);
    assert.deepEqual(await ids(calls, { q: 'question' }), ['kept']);
    assert.doesNotMatch(await everything(), /confidential/);
  });

  it('finishes the writes under way when it closes, and takes no more', async () => {
    const { calls, state } = await scratch.open();
    const tokens = state.collection('tokens');
    const writes = [calls.append(call('a')), tokens.update('u', 'k', () => 1)];
    await scratch.close();
    const before = await filesIn(scratch.dataDir);
    await Promise.all(writes);
    await assert.rejects(calls.append(call('b')), /closed/);
    await assert.rejects(
      tokens.update('u', 'k', () => 2),
      /closed/,
    );
    assert.deepEqual(await filesIn(scratch.dataDir), before);
    assert.deepEqual(await ids((await scratch.open()).calls), ['a']);
  });

  it('compresses a large message', async () => {
    const { calls } = await scratch.open();
    await calls.append(call('a', { request: promptRequest('m', 'const x = 1;\n'.repeat(10_000)) }));
    assert.ok((await calls.size()).bytes < 10_000);
  });

  it('says that the disk is full, harms nothing, and recovers', async () => {
    const { calls } = await scratch.open();
    await calls.append(call('a'));
    await fillDisk();
    const full = { status: 503, message: /cannot write to .*history: the disk is full/ };
    await assert.rejects(calls.append(call('b')), full);
    assert.throws(calls.assertWritable, full);
    assert.deepEqual(await calls.get('a'), call('a'));
    mock.restoreAll();
    await until(() => calls.assertWritable() === undefined);
    await calls.append(call('b'));
    assert.deepEqual(await calls.get('b'), call('b'));
    assert.equal((await calls.size()).calls, 2);
  });

  it('takes back a state update that could not be written', async () => {
    const tokens = (await scratch.open()).state.collection('tokens');
    await tokens.update('u', 'k', () => 'first');
    await rm(join(scratch.dataDir, 'state'), { recursive: true });
    await assert.rejects(
      tokens.update('u', 'k', () => 'second'),
      /cannot write to .*tokens/,
    );
    assert.equal(await tokens.get('u', 'k'), 'first');
  });

  it('writes lazy state without being closed', async () => {
    await (await scratch.open()).state.collection('wallet', { lazy: true }).update('u', 'k', () => 'spent');
    await until(async () => /spent/.test(await readFile(join(scratch.dataDir, 'state', 'wallet.v1.json'), 'utf8')));
  });

  it('names a damaged state file and does not overwrite it', async () => {
    const tokens = (await scratch.open()).state.collection('tokens');
    const path = join(scratch.dataDir, 'state', 'tokens.v1.json');
    await writeFile(path, '[{"user":');
    await assert.rejects(
      tokens.update('u', 'k', () => 1),
      /tokens\.v1\.json is damaged/,
    );
    assert.equal(await readFile(path, 'utf8'), '[{"user":');
    await writeFile(path, '\ufeff[{"user": "u", "key": "k", "value": 2}]\r\n');
    assert.equal(await tokens.get('u', 'k'), 2);
  });

  for (const name of ['history/00000002.v2.log', 'state/tokens.v2.json']) {
    it(`refuses a store with ${name}, untouched`, async () => {
      await store('a');
      await writeFile(join(scratch.dataDir, name), 'from the future');
      await writeFile(`${file('log')}.tmp`, 'unfinished');
      const before = await filesIn(scratch.dataDir);
      await assert.rejects(scratch.open(), /has format 2.*Update the gateway/);
      assert.deepEqual(await filesIn(scratch.dataDir), before);
    });
  }
});
