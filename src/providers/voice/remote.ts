import * as z from 'zod';
import { GatewayError } from '../../core/errors.ts';
import { type Endpoint, expectShape, jsonBody, parseAnswer } from '../endpoint.ts';
import { lenient } from '../model-entry.ts';
import { audioUsage, type Transcript, type TranscriptionRequest, type Voice } from './contract.ts';

const number = lenient(z.number());
const jsonTranscript = z.object({
  text: z.string(),
  duration: number,
  usage: lenient(z.object({ seconds: number, input_tokens: number, output_tokens: number })),
});

async function multipart(request: TranscriptionRequest): Promise<{ body: Buffer; headers: Record<string, string> }> {
  const { file, format, granularities, extra, ...plain } = request;
  const fields = { ...extra, ...plain, response_format: format, 'timestamp_granularities[]': granularities };
  const form = new FormData();
  for (const [name, value] of Object.entries(fields)) {
    for (const each of [value ?? []].flat()) form.append(name, String(each));
  }
  // Vendors go by the ending. The rest of a file's name is the user's own business.
  form.append('file', file, `audio${/\.\w{1,5}$/.exec(file.name)?.[0] ?? ''}`);
  const encoded = new Response(form);
  const headers = { 'content-type': encoded.headers.get('content-type') ?? '' };
  return { body: Buffer.from(await encoded.arrayBuffer()), headers };
}

function transcriptOf(endpoint: Endpoint, { format }: TranscriptionRequest, answer: Buffer): Transcript {
  const body = answer.toString();
  if (!format.endsWith('json')) return { text: body, body, usage: audioUsage() };
  const { text, duration, usage } = expectShape(endpoint, jsonTranscript, parseAnswer(endpoint.name, answer));
  return { text, body, usage: audioUsage(usage?.seconds ?? duration, usage?.input_tokens, usage?.output_tokens) };
}

/** OpenAI's two audio routes, at any server that has them. */
export function remoteVoice(endpoint: Endpoint): Voice {
  return {
    async speak({ format, extra, ...fields }, { signal }) {
      const body = jsonBody({ ...extra, ...fields, response_format: format });
      const audio = await endpoint.read({ path: '/audio/speech', body, signal });
      if (!audio.length) throw new GatewayError('upstream', `${endpoint.name} answered with no audio.`);
      return audio;
    },
    async transcribe(request, { signal }) {
      const answer = await endpoint.read({ path: '/audio/transcriptions', ...(await multipart(request)), signal });
      return transcriptOf(endpoint, request, answer);
    },
  };
}
