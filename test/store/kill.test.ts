import assert from 'node:assert/strict';
import { type ServedCli, serveCli } from '../support/cli.ts';
import { killUnderLoad, missingFrom } from './load.ts';
import { useScratchStore } from './support.ts';

const KILLS = Number(process.env.KILLS ?? 3);

describe('a gateway that is killed under load', function () {
  this.timeout(KILLS * 60_000);
  const scratch = useScratchStore();
  let gateway: ServedCli;

  it(`keeps every answered call through ${KILLS} kills`, async () => {
    const all = new Map<string, string>();
    gateway = await serveCli(scratch.dataDir);
    try {
      for (let kill = 0; kill < KILLS; kill++) {
        const answered = await killUnderLoad(gateway, 20 + ((kill * 37) % 200));
        for (const [id, prompt] of answered) all.set(id, prompt);
        gateway = await serveCli(scratch.dataDir);
        // Now and then, so that kills also find indexes and manifests on disk.
        if (kill % 10 === 0) assert.deepEqual(await missingFrom(gateway, answered), []);
      }
      assert.ok(all.size >= 20 * KILLS);
      assert.deepEqual(await missingFrom(gateway, all), []);
      if (process.env.KILLS) console.log(`      ${all.size} calls were answered.`);
    } finally {
      await gateway.kill();
    }
  });
});
