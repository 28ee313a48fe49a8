import assert from 'node:assert/strict';
import { type Bridged, KINDS, MODELS, startBridged } from '../support/bridges.ts';
import { AFTER, fixTypo, runEditTask } from '../support/clients.ts';
import { transcript } from '../support/transcript.ts';

describe('a real client with the model `default`', () => {
  let gateway: Bridged;
  before(async () => {
    gateway = await startBridged({ script: fixTypo });
  });
  after(() => gateway.close());

  for (const client of ['cline', 'continue'] as const) {
    for (const kind of KINDS) {
      it(`${client} edits a file through ${kind}`, async () => {
        const { token } = await gateway.connect(`${client}-${kind}`);
        await gateway.json('PUT', '/api/dashboard/default-model', { model: MODELS[kind] });
        gateway.upstream.requests.length = 0;

        const { file, output } = await runEditTask(client, { url: gateway.url, token });

        assert.equal(file, AFTER, output);
        assert.match(output, /The typo is fixed/);
        const { calls } = await gateway.json('GET', `/api/dashboard/calls?caller=${client}-${kind}`);
        assert.deepEqual(
          calls.map(({ model, status }: any) => [model, status]),
          Array(3).fill([MODELS[kind], 'ok']),
        );
        const [first, second, third, ...more] = gateway.upstream.requests.map(transcript);
        assert.deepEqual(more, []);
        assert.deepEqual(second!.slice(0, first!.length), first);
        assert.deepEqual(third!.slice(0, second!.length), second);
      });
    }
  }
});
