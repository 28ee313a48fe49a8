import { mkdtemp, readFile, rm, stat, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import * as z from 'zod';
import { GatewayError } from '../../core/errors.ts';
import { tryParseJson } from '../../core/json.ts';
import type { Transcript, TranscriptionRequest } from './contract.ts';
import type { Engine, Job } from './local.ts';
import { findFfmpeg, lastLine, needsFfmpeg, run } from './programs.ts';
import { toTranscript, wantsWords } from './transcript.ts';

const SAMPLE_RATE = 16_000;
const MAX_HOURS = 4;
/** Whisper reads only the last 224 tokens of a prompt. */
const PROMPT_CHARACTERS = 2000;
/** Media only: a playlist would make ffmpeg open whatever it names. */
const CONTAINERS = 'wav,mp3,flac,ogg,mov,matroska,aac,mpeg,aiff';

const output = z.object({
  result: z.object({ language: z.string() }),
  transcription: z.array(z.object({ offsets: z.object({ from: z.number(), to: z.number() }), text: z.string() })),
});

function badField(param: string, problem: string): GatewayError {
  return new GatewayError('invalid_request', `${param}: ${problem}`, { param });
}

/** Resolves to the length in seconds. */
async function decode(ffmpeg: string, from: string, to: string, job: Job): Promise<number> {
  const reading = ['-v', 'error', '-format_whitelist', CONTAINERS, '-i', from];
  const writing = ['-vn', '-t', String(MAX_HOURS * 3600 + 1), '-ac', '1', '-ar', String(SAMPLE_RATE), '-bitexact', to];
  await run(ffmpeg, [...reading, ...writing], job).catch(() => {
    job.signal.throwIfAborted();
    throw badField('file', 'it is not audio in a known format, such as wav, mp3, m4a, ogg, flac or webm.');
  });
  const seconds = Math.floor(((await stat(to)).size / 2 / SAMPLE_RATE) * 100) / 100;
  if (seconds > MAX_HOURS * 3600) throw new GatewayError('too_large', `file: it is longer than ${MAX_HOURS} hours.`);
  return seconds;
}

function optionsOf(request: TranscriptionRequest): string[] {
  const { language = 'auto', prompt, temperature } = request;
  return [
    ...['--no-prints', '--output-json', '--language', language.replace(/-.*/, '')],
    ...(prompt ? ['--prompt', prompt.slice(-PROMPT_CHARACTERS).replaceAll('\0', ' ')] : []),
    ...(temperature ? ['--temperature', String(temperature)] : []),
    ...(wantsWords(request) ? ['--max-len', '1', '--split-on-word'] : []),
  ];
}

/** The program exits with 0 on bad input, and only its log says why there is no result. */
function whyNoResult(log: Buffer): GatewayError {
  if (log.includes('unknown language')) return badField('language', 'Whisper does not know it. Use a code such as en.');
  if (log.includes('failed to read audio')) return needsFfmpeg('Reading this file', 'send wav, mp3 or flac');
  return new GatewayError('upstream', `whisper.cpp gave no transcript: ${lastLine(log)}`);
}

async function recognise(request: TranscriptionRequest, job: Job, folder: string): Promise<Transcript> {
  const [upload, decoded, result] = [join(folder, 'upload'), join(folder, 'audio.wav'), join(folder, 'result')];
  await writeFile(upload, Buffer.from(await request.file.arrayBuffer()));
  const ffmpeg = await findFfmpeg(job.env);
  const seconds = ffmpeg ? await decode(ffmpeg, upload, decoded, job) : undefined;

  const files = ['--model', job.model, '--file', ffmpeg ? decoded : upload, '--output-file', result];
  // Threads that spin while they wait would fight the editor and the compiler for the cores.
  const env = { OMP_WAIT_POLICY: 'passive', ...job.env };
  const { stderr } = await run(job.program, [...files, ...optionsOf(request)], { ...job, env });
  const heard = output.safeParse(tryParseJson(await readFile(`${result}.json`, 'utf8').catch(() => ''))).data;
  if (!heard) throw whyNoResult(stderr);

  // Whisper pads the audio to 30 seconds, and its last time may fall in the padding.
  const timeOf = (ms: number): number => Math.min(ms / 1000, seconds ?? Number.POSITIVE_INFINITY);
  const spans = heard.transcription
    .filter(({ text }) => text.trim() && !text.includes('[BLANK_AUDIO]'))
    .map(({ offsets, text }) => ({ start: timeOf(offsets.from), end: timeOf(offsets.to), text }));
  return toTranscript(request, { spans, language: heard.result.language, duration: seconds ?? spans.at(-1)?.end ?? 0 });
}

async function transcribe(request: TranscriptionRequest, job: Job): Promise<Transcript> {
  if (request.format === 'diarized_json') {
    throw new GatewayError('unsupported', 'response_format: whisper.cpp does not tell speakers apart.');
  }
  for (const field of Object.keys(request.extra ?? {})) job.dropped.add(field);
  const folder = await mkdtemp(join(tmpdir(), 'llm-gateway-audio-'));
  try {
    return await recognise(request, job, folder);
  } finally {
    await rm(folder, { recursive: true, force: true, maxRetries: 5 });
  }
}

export const whisper: Engine = {
  display: 'Whisper',
  command: 'whisper-cli',
  install: 'Install whisper.cpp',
  modelFile: /^ggml-(?!silero)(.+)\.bin$/i,
  getModel: 'a model (ggml-base.bin, say) from huggingface.co/ggerganov/whisper.cpp',
  operation: 'transcription',
  aliases: ['whisper-1'],
  voice: (schedule) => ({
    transcribe: (request, context) => schedule(request.model, context, (job) => transcribe(request, job)),
  }),
};
