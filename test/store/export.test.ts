import assert from 'node:assert/strict';
import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { exportCsv, exportJsonLines } from '../../src/store/export.ts';
import { call, NOW, useScratchStore } from './support.ts';

const read = (chunks: AsyncIterable<string>) => text(Readable.from(chunks));

describe('exporting the history', () => {
  const scratch = useScratchStore();

  it('writes every matching call whole, over several pages', async () => {
    const { calls } = await scratch.open();
    const records = Array.from({ length: 1040 }, (_, n) => call(`${n}`, { user: n % 2 ? 'ada' : 'bob' }));
    await Promise.all(records.map(calls.append));
    const lines = (await read(exportJsonLines(calls, { user: 'ada' }))).trimEnd().split('\n');
    assert.deepEqual(
      lines.map((line) => JSON.parse(line)),
      records.filter(({ user }) => user === 'ada').reverse(),
    );
    assert.equal((await read(exportCsv(calls, {}))).trimEnd().split('\r\n').length, 1 + 1040);
  });

  it('writes a header even for no calls, and numbers as numbers', async () => {
    const { calls } = await scratch.open();
    assert.match(await read(exportCsv(calls, {})), /^\ufeff"id","time",.*"preview"\r\n$/);
    await calls.append(call('a', { rating: -1, cost: null, preview: 'say "hi",\nthen go' }));
    assert.equal(
      (await read(exportCsv(calls, {}))).split('\r\n')[1],
      `"a","${new Date(NOW).toISOString()}","owner","cline",,"openai-chat","default","work/large","chat","ok",,"stop",` +
        '"bypass",10,5,,,100,0,false,-1,"say ""hi"",\nthen go"',
    );
  });

  it('leaves no cell that a spreadsheet would run', async () => {
    const cells = {
      '=1+1': "'=1+1",
      '+1': "'+1",
      '-1': "'-1",
      '@SUM(A1)': "'@SUM(A1)",
      '  =1': "'  =1",
      '＝1': "'＝1",
      '\t=1': "\t'=1",
      'a;=1': "a;'=1",
      'a\n=1': "a\n'=1",
      'a = b - c': 'a = b - c',
    };
    const { calls } = await scratch.open();
    for (const [cell, safe] of Object.entries(cells)) {
      await calls.append(call('a', { model: cell, label: cell, preview: cell }));
      const csv = await read(exportCsv(calls, { model: cell }));
      assert.equal(csv.split(`,"${safe}"`).length - 1, 3, cell);
    }
  });
});
