import { readFile } from 'node:fs/promises';
import * as z from 'zod';
import { GatewayError } from '../../core/errors.ts';
import { tryParseJson } from '../../core/json.ts';
import type { AudioFormat, SpeechRequest } from './contract.ts';
import type { Engine, Job } from './local.ts';
import { findFfmpeg, needsFfmpeg, run } from './programs.ts';

const voiceConfig = z.object({
  audio: z.object({ sample_rate: z.int().positive() }),
  inference: z.object({ length_scale: z.number().default(1) }).prefault({}),
  speaker_id_map: z.record(z.string(), z.int()).default({}),
});

const ENCODERS: Readonly<Record<Exclude<AudioFormat, 'wav'>, readonly string[]>> = {
  mp3: ['-f', 'mp3'],
  opus: ['-f', 'opus'],
  aac: ['-f', 'adts'],
  flac: ['-f', 'flac'],
  // Raw samples carry no rate, so clients assume OpenAI's.
  pcm: ['-ar', '24000', '-f', 's16le'],
};

/** For 16-bit mono samples. */
function toWav(samples: Buffer, rate: number): Buffer {
  const header = Buffer.from('RIFF....WAVEfmt \x10\0\0\0\x01\0\x01\0........\x02\0\x10\0data....', 'latin1');
  header.writeUInt32LE(36 + samples.length, 4);
  header.writeUInt32LE(rate, 24);
  header.writeUInt32LE(2 * rate, 28);
  header.writeUInt32LE(samples.length, 40);
  return Buffer.concat([header, samples]);
}

async function readConfig(model: string): Promise<z.output<typeof voiceConfig>> {
  const config = voiceConfig.safeParse(tryParseJson(await readFile(`${model}.json`, 'utf8').catch(() => '')));
  if (config.success) return config.data;
  throw new GatewayError('unsupported', `${model}.json is missing or damaged. It is published beside the voice.`);
}

async function speak(request: SpeechRequest, job: Job): Promise<Buffer> {
  const { input, format, speed = 1 } = request;
  const { env, signal, dropped } = job;
  const ffmpeg = await findFfmpeg(env);
  if (format !== 'wav' && !ffmpeg) throw needsFfmpeg(`Speech as ${format}`, 'ask for the response_format wav');

  const voice = typeof request.voice === 'object' ? request.voice.id : request.voice;
  const model = (voice && job.models.get(voice)) || job.model;
  const config = await readConfig(model);
  const speaker = new Map(Object.entries(config.speaker_id_map)).get(voice ?? '');
  if (voice && speaker === undefined && !job.models.has(voice)) dropped.add('voice');
  if (request.instructions) dropped.add('instructions');

  const args = ['--model', model, '--output_raw', '--length_scale', String(config.inference.length_scale / speed)];
  if (speaker !== undefined) args.push('--speaker', String(speaker));
  // On Windows, Python would read the text in the system's code page.
  const { stdout: samples } = await run(job.program, args, { env: { ...env, PYTHONUTF8: '1' }, signal, input });
  if (!samples.length) throw new GatewayError('invalid_request', 'input: it has nothing to say.', { param: 'input' });

  const wav = toWav(samples, config.audio.sample_rate);
  if (format === 'wav' || !ffmpeg) return wav;
  const encoding = ['-v', 'error', '-f', 'wav', '-i', 'pipe:0', ...ENCODERS[format], 'pipe:1'];
  return (await run(ffmpeg, encoding, { env, signal, input: wav })).stdout;
}

export const piper: Engine = {
  display: 'Piper',
  command: 'piper',
  install: 'Install it with `pip install piper-tts`',
  modelFile: /^(.+)\.onnx$/i,
  getModel: 'a voice (.onnx and .onnx.json) from huggingface.co/rhasspy/piper-voices',
  operation: 'speech',
  aliases: ['tts-1', 'tts-1-hd'],
  voice: (schedule) => ({
    speak: (request, context) => schedule(request.model, context, (job) => speak(request, job)),
  }),
};
