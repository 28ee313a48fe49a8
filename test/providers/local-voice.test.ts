import assert from 'node:assert/strict';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { folderForTest } from '../support/fixture.ts';
import { failureOf, gateway } from './support.ts';

describe('a local voice that lacks something', () => {
  /** Any program will do, since none of these calls gets as far as running it. */
  async function failureWith(files: string[], response_format: 'mp3' | 'wav', command = process.execPath) {
    const modelsDir = await folderForTest();
    for (const file of files) await writeFile(join(modelsDir, file), '');
    const { openai } = await gateway({ providers: { piper: { kind: 'piper', command, modelsDir } } });
    const call = openai.audio.speech.create({ model: 'piper/tts-1', voice: 'alloy', input: 'Hi.', response_format });
    return (await failureOf(call)).message;
  }

  it('names the program', async () => {
    assert.match(
      await failureWith([], 'wav', 'piper'),
      /piper was not found\. Install it with `pip install piper-tts`/,
    );
  });

  it('names the voice and its folder', async () => {
    assert.match(await failureWith([], 'wav'), /Put a voice .* into .*gateway-/);
  });

  it("names the voice's second file", async () => {
    assert.match(await failureWith(['amy.onnx'], 'wav'), /amy\.onnx\.json is missing/);
  });

  it('names ffmpeg, and the format that needs none', async () => {
    assert.match(await failureWith(['amy.onnx'], 'mp3'), /^400 Speech as mp3 needs ffmpeg.*response_format wav/);
  });
});
