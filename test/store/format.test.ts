import assert from 'node:assert/strict';
import { rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { serveCli } from '../support/cli.ts';
import { assertSampleIsWhole, copySample } from './sample.ts';
import { filesIn, useScratchStore } from './support.ts';

describe('a store of format 1', () => {
  const scratch = useScratchStore();
  const inHistory = (name: string) => join(scratch.dataDir, 'history', name);
  beforeEach(() => copySample(scratch.dataDir));

  it('opens whole', () => assertSampleIsWhole(scratch.dataDir));

  it('opens whole from its logs and state alone', async () => {
    for (const name of Object.keys(await filesIn(inHistory('')))) if (!name.endsWith('.log')) await rm(inHistory(name));
    await assertSampleIsWhole(scratch.dataDir);
  });

  it('stops the gateway from starting once a later version has written to it', async () => {
    await writeFile(inHistory('00000003.v2.log'), 'from the future');
    const stored = () => Promise.all(['history', 'state'].map((folder) => filesIn(join(scratch.dataDir, folder))));
    const before = await stored();
    await assert.rejects(serveCli(scratch.dataDir), /has format 2.*Update the gateway/s);
    assert.deepEqual(await stored(), before);
  });
});
