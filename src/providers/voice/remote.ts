import * as z from 'zod';
import { GatewayError } from '../../core/errors.ts';
import type { JsonObject } from '../../core/json.ts';
import { type Endpoint, expectShape, jsonBody, parseAnswer } from '../endpoint.ts';
import { lenient } from '../model-entry.ts';
import { audioUsage, type Transcript, type TranscriptionRequest, type Voice } from './contract.ts';
import { plainTranscript } from './transcript.ts';

const number = lenient(z.number());
const time = z.number().min(0).max(86_400);
const jsonTranscript = z.object({
  text: z.string(),
  duration: number,
  segments: lenient(z.array(z.object({ start: time, end: time, text: z.string() }))),
  usage: lenient(z.object({ seconds: number, input_tokens: number, output_tokens: number })),
});
const jsonSpeech = z.object({ audio_data: z.string() });

function isSubtitles({ format }: TranscriptionRequest): boolean {
  return format === 'srt' || format === 'vtt';
}

/** Always asks for JSON: every vendor has it, and it says how long the audio was, which is what is charged. */
function formFields(request: TranscriptionRequest): JsonObject {
  const { file, format, granularities, extra, ...plain } = request;
  return {
    ...extra,
    ...plain,
    response_format: isSubtitles(request) ? 'verbose_json' : format === 'text' ? 'json' : format,
    'timestamp_granularities[]': isSubtitles(request) ? ['segment'] : granularities,
  };
}

async function multipart(fields: JsonObject, file: File): Promise<{ body: Buffer[]; headers: Record<string, string> }> {
  const form = new FormData();
  for (const [name, value] of Object.entries(fields)) {
    for (const each of [value ?? []].flat()) form.append(name, String(each));
  }
  // Vendors go by the ending. The rest of a file's name is the user's own business.
  form.append('file', file, `audio${/\.\w{1,5}$/.exec(file.name)?.[0] ?? ''}`);
  const encoded = new Response(form);
  const headers = { 'content-type': encoded.headers.get('content-type') ?? '' };
  return { body: [Buffer.from(await encoded.arrayBuffer())], headers };
}

function transcriptOf(endpoint: Endpoint, request: TranscriptionRequest, answer: Buffer): Transcript {
  const { format, model } = request;
  const heard = expectShape(endpoint, jsonTranscript, parseAnswer(endpoint.name, answer));
  const { text, duration, segments = [], usage } = heard;
  if (isSubtitles(request) && text.trim() && !segments.length) {
    throw new GatewayError('unsupported', `response_format: ${model} gives no times, which ${format} needs.`);
  }
  return {
    text,
    body: format.endsWith('json') ? answer.toString() : plainTranscript(format, text, segments),
    usage: audioUsage(usage?.seconds ?? duration, usage?.input_tokens, usage?.output_tokens),
  };
}

/** Mistral wraps the sound in JSON. Raw samples can start with a brace, but not with a quoted name after it. */
function soundOf(endpoint: Endpoint, answer: Buffer): Buffer {
  if (!/^\{\s*"\w+"\s*:/.test(answer.toString('latin1', 0, 64))) return answer;
  return Buffer.from(expectShape(endpoint, jsonSpeech, parseAnswer(endpoint.name, answer)).audio_data, 'base64');
}

/** OpenAI's two audio routes, at any server that has them. */
export function remoteVoice(endpoint: Endpoint, fieldNames: Readonly<Record<string, string>> = {}): Voice {
  const names = new Map(Object.entries(fieldNames));
  const renamed = (fields: JsonObject): JsonObject =>
    Object.fromEntries(Object.entries(fields).map(([name, value]) => [names.get(name) ?? name, value]));
  return {
    async speak({ format, extra, ...fields }, { signal }) {
      const body = jsonBody(renamed({ ...extra, ...fields, response_format: format }));
      const audio = soundOf(endpoint, await endpoint.read({ path: '/audio/speech', body, signal }));
      if (!audio.length) throw new GatewayError('upstream', `${endpoint.name} answered with no audio.`);
      return audio;
    },
    async transcribe(request, { signal }) {
      const form = await multipart(renamed(formFields(request)), request.file);
      return transcriptOf(endpoint, request, await endpoint.read({ path: '/audio/transcriptions', ...form, signal }));
    },
  };
}
