import assert from 'node:assert/strict';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import fc from 'fast-check';
import { promptRequest } from '../../src/core/request.ts';
import { compactFrame, frameValue, readFrames } from '../../src/store/frames.ts';
import { createSegmentTasks } from '../../src/store/local/segment-tasks.ts';
import { call, useScratchStore } from './support.ts';

const numRuns = Number(process.env.FUZZ_RUNS ?? 200);
const seed = 1;

const anyByte = fc.oneof(fc.nat(255), fc.constantFrom(0, 0x1e, 0x0a));
const harms = fc.array(fc.record({ at: fc.nat(), cut: fc.nat(60), put: fc.array(anyByte, { maxLength: 8 }) }), {
  maxLength: 5,
});

function harmed(log: Buffer, edits: { at: number; cut: number; put: number[] }[]): Buffer {
  return edits.reduce((bytes, { at, cut, put }) => {
    const from = at % (bytes.length + 1);
    return Buffer.concat([bytes.subarray(0, from), Buffer.from(put), bytes.subarray(from + cut)]);
  }, log);
}

describe('the log reader', function () {
  this.timeout(60_000 + numRuns * 100);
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
    await fc.assert(property, { seed, numRuns });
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
    await fc.assert(property, { seed, numRuns }).finally(() => tasks.drop(1));
  });

  it('gets through a file of nothing but frame starts', () => {
    assert.deepEqual([...readFrames(Buffer.from('\x1e00000000 call 1 '.repeat(200_000)))], []);
  });
});
