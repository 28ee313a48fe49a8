import assert from 'node:assert/strict';
import { useGateway } from './support.ts';

describe("Ollama's context window", () => {
  const rig = useGateway();

  it("grows with the prompt up to the model's own, does not shrink at once, and never cuts in silence", async () => {
    const windows = [];
    for (const content of ['Hi.', '日本語'.repeat(2000), 'Hi.', 'word '.repeat(15_000), 'word '.repeat(100_000)]) {
      const { sent } = await rig.call('chat', 'ollama/growing', { messages: [{ role: 'user', content }] });
      assert.deepEqual([sent.truncate, sent.shift], [false, false]);
      windows.push(sent.options.num_ctx);
    }
    assert.deepEqual(windows, [4096, 16_384, 16_384, 32_768, 40_000]);
  });
});
