import assert from 'node:assert/strict';
import { toFile } from 'openai';
import { everythingOnDisk } from '../support/gateway.ts';
import { failureOf, gateway, type Handler, lastCall, type Received, vendor } from './support.ts';

const SOUND = Buffer.from([0xff, 0xfb, 0x00, 0x80, 0x0d, 0x0a]);
const segments = [
  { start: 0, end: 1.5, text: ' One.' },
  { start: 3599.25, end: 3601, text: ' Two.' },
];

const formOf = ({ raw, headers }: Received) =>
  new Response(new Uint8Array(raw), { headers: { 'content-type': headers['content-type']! } }).formData();

describe("voice at a vendor's server", () => {
  async function start(handler: Handler, kind = 'openai') {
    const { url, requests } = await vendor(handler);
    const started = await gateway({ providers: { work: { kind, baseUrl: url, models: ['tts-1', 'whisper-1'] } } });
    const { speech, transcriptions } = started.openai.audio;
    const file = await toFile(SOUND, 'Call with Ada.mp3');
    return {
      ...started,
      requests,
      speak: (fields: any = {}) => speech.create({ model: 'work/tts-1', voice: 'alloy', input: 'Hi.', ...fields }),
      transcribe: (fields: any = {}): Promise<any> =>
        transcriptions.create({ model: 'work/whisper-1', file, ...fields }),
    };
  }

  const speaker: Handler = (_, response) => void response.end(SOUND);

  it('speaks in each format, byte for byte', async () => {
    const { speak, requests } = await start(speaker);
    const types = { mp3: 'mpeg', opus: 'ogg', aac: 'aac', flac: 'flac', wav: 'wav', pcm: 'pcm' };
    for (const [response_format, type] of Object.entries(types)) {
      const response = await speak({ response_format, speed: 2 });
      assert.equal(response.headers.get('content-type'), `audio/${type}`);
      assert.deepEqual(Buffer.from(await response.arrayBuffer()), SOUND);
      assert.deepEqual(requests.at(-1)!.body, {
        model: 'tts-1',
        input: 'Hi.',
        voice: 'alloy',
        speed: 2,
        response_format,
      });
    }
    assert.ok((await (await speak({ stream_format: 'sse' })).text()).includes(SOUND.toString('base64')));
  });

  it('redacts what is to be spoken, and audits the call at an unknown price', async () => {
    const started = await start(speaker);
    await started.speak({ input: 'Write to ada@lovelace.org', instructions: 'Stress ada@lovelace.org' });
    const { input, instructions } = started.requests[0]!.body;
    assert.deepEqual([input, instructions], ['Write to <EMAIL_001>', 'Stress <EMAIL_001>']);
    const { operation, preview, cost } = await lastCall(started);
    assert.deepEqual([operation, preview, cost], ['speech', 'Write to <EMAIL_001>', null]);
    assert.doesNotMatch(await everythingOnDisk(started.dataDir), /lovelace/);
  });

  it("unwraps Mistral's speech, and takes no other JSON for sound", async () => {
    const wrapped: Handler = ({ body }) =>
      body.voice_id === 'alloy' ? { audio_data: SOUND.toString('base64') } : { id: 1 };
    const { speak } = await start(wrapped, 'mistral');
    assert.deepEqual(Buffer.from(await (await speak()).arrayBuffer()), SOUND);
    assert.equal((await failureOf(speak({ voice: 'other' }))).status, 502);
  });

  it('transcribes in each format', async () => {
    const heard = { text: 'One. Two.', duration: 3601, segments };
    const { transcribe } = await start(async (request) =>
      (await formOf(request)).get('response_format') === 'verbose_json' ? heard : { text: heard.text },
    );
    assert.deepEqual(await transcribe(), { text: 'One. Two.' });
    assert.deepEqual(await transcribe({ response_format: 'verbose_json' }), heard);
    assert.equal(await transcribe({ response_format: 'text' }), 'One. Two.\n');
    assert.equal(
      await transcribe({ response_format: 'srt' }),
      '1\n00:00:00,000 --> 00:00:01,500\nOne.\n\n2\n00:59:59,250 --> 01:00:01,000\nTwo.\n\n',
    );
    assert.equal(
      await transcribe({ response_format: 'vtt' }),
      'WEBVTT\n\n00:00:00.000 --> 00:00:01.500\nOne.\n\n00:59:59.250 --> 01:00:01.000\nTwo.\n\n',
    );
    const events = [];
    for await (const event of await transcribe({ stream: true })) events.push(event);
    assert.deepEqual(events.at(-1), { type: 'transcript.text.done', text: 'One. Two.' });
  });

  it("keeps the prompt's values and the file's name here, and the transcript's out of the audit", async () => {
    const text = 'Write to ada@lovelace.org';
    const started = await start(() => ({ text, usage: { seconds: 60 } }));
    assert.equal(await started.transcribe({ prompt: text, language: 'EN', response_format: 'text' }), `${text}\n`);
    const form = await formOf(started.requests[0]!);
    const file = form.get('file') as File;
    assert.deepEqual(
      [form.get('prompt'), form.get('language'), file.name],
      ['Write to <EMAIL_001>', 'en', 'audio.mp3'],
    );
    assert.deepEqual(Buffer.from(await file.arrayBuffer()), SOUND);

    const { operation, answer, cost } = await lastCall(started);
    assert.deepEqual(
      [operation, answer[0].text, cost.toFixed(6)],
      ['transcription', 'Write to <EMAIL_001>', '0.006000'],
    );
    assert.doesNotMatch(await everythingOnDisk(started.dataDir), /lovelace/);
  });

  it('refuses subtitles from a model that gives no times', async () => {
    const { transcribe } = await start(() => ({ text: 'One.' }));
    assert.match((await failureOf(transcribe({ response_format: 'srt' }))).message, /^400 .*gives no times/);
  });

  it('refuses bad input by name', async () => {
    const { speak, transcribe, json, requests } = await start(speaker);
    for (const [call, message] of [
      [() => speak({ input: ' ' }), /^400 input/],
      [() => speak({ input: 'a'.repeat(4097) }), /^400 input/],
      [() => speak({ response_format: 'midi' }), /^400 response_format/],
      [() => speak({ model: 'work/whisper-1' }), /^400 .*cannot speak/],
      [() => transcribe({ file: new File([], 'a.wav') }), /^400 file: It is empty/],
      [() => transcribe({ file: 'a.wav' }), /^400 file: Attach/],
      [() => transcribe({ temperature: 'hot' }), /^400 temperature/],
      [() => json('POST', '/v1/audio/transcriptions', {}), /^400 .*multipart/],
    ] as const) {
      assert.match((await failureOf(call())).message, message);
    }
    assert.equal(requests.length, 0);
  });
});
