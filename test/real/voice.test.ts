import assert from 'node:assert/strict';
import { readFile, symlink, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { failureOf, gateway, lastCall } from '../providers/support.ts';
import { folderForTest } from '../support/fixture.ts';
import { installed } from './local-model-server.ts';

const SENTENCE = 'The weather is very nice today.';
const VOICE = 'en_US-ljspeech-medium';
/** Without the unstressed first word, which the tiny model sometimes misses. */
const wordsOf = (text: string) =>
  text
    .toLowerCase()
    .match(/[a-z]+/g)
    ?.join(' ')
    .replace(/^the /, '');

describe('real Piper and real Whisper', function () {
  this.timeout(180_000);

  /** The voice without the noise that makes each reading differ, and could make Whisper mishear one. */
  async function steadyModels() {
    const [from, to] = [installed('TEST_VOICE_MODELS', 'voice'), await folderForTest()];
    for (const file of [`${VOICE}.onnx`, 'ggml-tiny.bin']) await symlink(join(from, file), join(to, file));
    const config = JSON.parse(await readFile(join(from, `${VOICE}.onnx.json`), 'utf8'));
    Object.assign(config.inference, { noise_scale: 0, noise_w: 0 });
    await writeFile(join(to, `${VOICE}.onnx.json`), JSON.stringify(config));
    return to;
  }

  /** Whisper with a window of 5 seconds in place of 30, which the sentence fits, for a sixth of the work. */
  async function shortWhisper() {
    const script = join(await folderForTest(), 'whisper-cli');
    await writeFile(script, `#!/bin/sh\nexec '${installed('TEST_WHISPER', 'voice')}' --audio-ctx 256 "$@"\n`, {
      mode: 0o755,
    });
    return script;
  }

  async function start(env: Record<string, string> = { PATH: process.env.PATH! }) {
    const modelsDir = await steadyModels();
    const piper = { kind: 'piper', command: installed('TEST_PIPER', 'voice'), modelsDir };
    const whisper = { kind: 'whisper', command: await shortWhisper(), modelsDir };
    const started = await gateway({ providers: { piper, whisper } }, { env });
    const { speech, transcriptions } = started.openai.audio;
    return {
      ...started,
      async speak(response_format: any, fields = {}) {
        const sound = await speech.create({
          model: 'tts-1',
          voice: 'alloy',
          input: SENTENCE,
          response_format,
          ...fields,
        });
        return new File([await sound.arrayBuffer()], `speech.${response_format}`);
      },
      transcribe: (file: File, fields: any = {}): Promise<any> =>
        transcriptions.create({ model: 'whisper-1', file, language: 'en-US', ...fields }),
    };
  }

  for (const [format, signature] of Object.entries({ mp3: 'ID3', opus: 'OggS', aac: '\xff\xf1', flac: 'fLaC' })) {
    it(`returns the words that were spoken as ${format}`, async () => {
      const { speak, transcribe } = await start();
      const file = await speak(format);
      assert.equal(Buffer.from(await file.arrayBuffer()).toString('latin1', 0, signature.length), signature);
      assert.equal(wordsOf((await transcribe(file)).text), wordsOf(SENTENCE));
    });
  }

  it('needs no ffmpeg for wav, names it for the rest, and audits both calls', async () => {
    const started = await start({});
    const file = await started.speak('wav');
    const spoken = await lastCall(started);
    assert.deepEqual([spoken.operation, spoken.preview, spoken.cost], ['speech', SENTENCE, 0]);

    assert.equal(wordsOf(await started.transcribe(file, { response_format: 'text' })), wordsOf(SENTENCE));
    const heard = await lastCall(started);
    assert.deepEqual([heard.operation, wordsOf(heard.answer[0].text)], ['transcription', wordsOf(SENTENCE)]);

    const aac = await (await start()).speak('aac');
    assert.match((await failureOf(started.transcribe(aac))).message, /^400 .*needs ffmpeg/);
  });

  it('times words and subtitles, and speaks raw samples at 24 kHz', async () => {
    const { speak, transcribe } = await start();
    const file = await speak('wav');
    const fields = { response_format: 'verbose_json', timestamp_granularities: ['word'] };
    const { words, segments, duration } = await transcribe(file, fields);
    assert.deepEqual(
      words.slice(-3).map(({ word }: any) => wordsOf(word)),
      ['very', 'nice', 'today'],
    );
    assert.equal(segments.length, 1);
    assert.ok(words.at(-1).end <= duration);
    assert.match(
      await transcribe(file, { response_format: 'srt' }),
      /^1\n00:00:00,\d{3} --> 00:00:0\d,\d{3}\n.*weather/,
    );

    const seconds = async (speed: number) => (await speak('pcm', { speed })).size / 2 / 24_000;
    assert.ok(Math.abs((await seconds(1)) - duration) < 0.05);
    assert.ok((await seconds(2)) < 0.8 * duration);
  });

  it('tells the language when none is given', async () => {
    const { speak, transcribe } = await start();
    const { language, text } = await transcribe(await speak('wav'), { response_format: 'verbose_json', language: '' });
    assert.deepEqual([language, wordsOf(text)], ['english', wordsOf(SENTENCE)]);
  }).timeout(600_000);

  it('names a file that is not audio, and a language that does not exist', async () => {
    const { speak, transcribe } = await start();
    assert.match((await failureOf(transcribe(new File(['Notes'], 'a.mp3')))).message, /^400 file: it is not audio/);
    assert.match((await failureOf(transcribe(await speak('wav'), { language: 'xx' }))).message, /^400 language/);
  });
});
