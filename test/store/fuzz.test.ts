import assert from 'node:assert/strict';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import fc from 'fast-check';
import { promptRequest } from '../../src/core/request.ts';
import { compactFrame, frameValue, readFrames } from '../../src/store/frames.ts';
import { createSegmentTasks } from '../../src/store/local/segment-tasks.ts';
import { harmed, harms, RUNS } from '../support/fuzz.ts';
import { call, useScratchStore } from './support.ts';

describe('the log reader', function () {
  this.timeout(60_000 + RUNS.numRuns * 100);
  const scratch = useScratchStore();

  it('reads exactly the frames that damage left whole', async () => {
    const posing = `${await compactFrame('call', 99, '"forged"')}`;
    const value = fc.oneof(fc.string({ unit: 'binary' }), fc.constantFrom(posing, '\ud800', 'long '.repeat(4000)));
    const property = fc.asyncProperty(fc.array(value), harms, async (values, edits) => {
      const texts = await Promise.all(values.map((text, key) => compactFrame('piece', key, JSON.stringify(text))));
      const log = harmed(Buffer.from(texts.join('')), edits);
      const expected = values.flatMap((text, key) => (log.includes(texts[key]!) ? [[key, text]] : []));
      assert.deepEqual(
        [...readFrames(log)].map((frame) => [frame.key, frameValue(frame)]),
        expected,
      );
    });
    await fc.assert(property, RUNS);
  });

  it('indexes a damaged segment, and finds every call whose frame is whole', async () => {
    const { calls } = await scratch.open();
    const request = promptRequest('m', 'Shared', 'System');
    for (const id of 'abcd') await calls.append(call(id, id < 'c' ? { request } : {}));
    await calls.rate('a', 1);
    await scratch.close();
    const folder = join(scratch.dataDir, 'history');
    const file = join(folder, '00000001.v1.log');
    const whole = await readFile(file);
    const callFrames = [...readFrames(whole)].filter(({ kind }) => kind === 'call');
    const tasks = createSegmentTasks(folder);
    const property = fc.asyncProperty(harms, async (edits) => {
      const log = harmed(whole, edits);
      await tasks.drop(1);
      await writeFile(file, log);
      const expected = callFrames.filter(({ bytes }) => log.includes(bytes)).map((frame) => frameValue<any>(frame).id);
      const hits = await tasks.page(1, { limit: 9 });
      assert.deepEqual(hits.map((hit) => hit.call.id).reverse(), expected);
      for (const id of expected) assert.deepEqual((await tasks.get(1, { id }))?.answer, call(id).answer);
    });
    await fc.assert(property, RUNS).finally(() => tasks.drop(1));
  });

  it('gets through a file of nothing but frame starts', () => {
    assert.deepEqual([...readFrames(Buffer.from('\x1e00000000 call 1 '.repeat(200_000)))], []);
  });
});
