import { RESPONSE_ALREADY_SENT } from '@hono/node-server/utils/response';
import * as z from 'zod';
import { collect } from '../../core/answer.ts';
import { GatewayError, toGatewayError, validate } from '../../core/errors.ts';
import type { JsonObject } from '../../core/json.ts';
import { startSpeech, startTranscription } from '../../pipeline/audio.ts';
import type { Job } from '../../pipeline/job.ts';
import { AUDIO_TYPES, type AudioFormat, TRANSCRIPT_FORMATS } from '../../providers/voice/contract.ts';
import { readBody, readInput } from '../body.ts';
import { hangUpSignal, sendError } from '../respond.ts';
import { callHeaders } from '../serve-call.ts';
import type { App, Ctx, Services } from '../services.ts';

const MAX_SPEECH_CHARACTERS = 4096;

const speechInput = z.looseObject({
  model: z.string().min(1),
  input: z.string().regex(/\S/, 'It must not be empty.').max(MAX_SPEECH_CHARACTERS),
  instructions: z.string().optional(),
  voice: z.union([z.string(), z.object({ id: z.string() })]).optional(),
  response_format: z.enum(Object.keys(AUDIO_TYPES) as AudioFormat[]).default('mp3'),
  speed: z.number().min(0.25).max(4).optional(),
  stream_format: z.enum(['audio', 'sse']).optional(),
});

const transcriptionInput = z
  .object({
    model: z.string().min(1),
    file: z.instanceof(File, { error: 'Attach the audio as a file.' }).refine(({ size }) => size > 0, 'It is empty.'),
    response_format: z.enum(TRANSCRIPT_FORMATS).default('json'),
    language: z
      .string()
      .toLowerCase()
      .regex(/^[a-z]+(-[a-z]+)?$/, 'Use a code such as en.')
      .optional(),
    prompt: z.string().optional(),
    temperature: z.coerce.number().min(0).max(1).optional(),
    'timestamp_granularities[]': z.array(z.enum(['word', 'segment'])).optional(),
    stream: z.stringbool().optional(),
  })
  .catchall(z.union([z.string(), z.array(z.string())]));

type Content = readonly [type: string, body: string | Buffer];

/** A name that ends in `[]` is a list. A field left empty is not given. */
async function readForm(c: Ctx): Promise<JsonObject> {
  const headers = { 'content-type': c.req.header('content-type') ?? '' };
  const form = await new Response(await readBody(c), { headers }).formData().catch(() => {
    throw new GatewayError('invalid_request', 'The request body is not multipart/form-data.');
  });
  const fields = new Map<string, unknown>();
  for (const [name, value] of form) {
    const list = fields.get(name);
    if (Array.isArray(list)) list.push(value);
    else if (value !== '') fields.set(name, name.endsWith('[]') ? [value] : value);
  }
  return Object.fromEntries(fields);
}

/** The result comes whole, so a client that asked for a stream gets one of a single piece. */
function eventStream(...events: readonly JsonObject[]): Content {
  return ['text/event-stream', events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join('')];
}

async function serveJob<Result>(c: Ctx, job: Job<Result>, encode: (result: Result) => Content): Promise<Response> {
  try {
    await collect(job.run.events);
    const [type, body] = encode(job.result());
    const headers = { 'content-type': type, 'content-length': Buffer.byteLength(body) };
    c.env.outgoing.writeHead(200, { ...headers, ...callHeaders(job.run.progress) }).end(body);
    return RESPONSE_ALREADY_SENT;
  } catch (error) {
    return sendError(c, toGatewayError(error), callHeaders(job.run.progress));
  }
}

export function audioRoutes(app: App, { pipeline }: Services): void {
  app.post('/v1/audio/speech', async (c) => {
    const body = await readInput(c, speechInput);
    const { model, input, instructions, voice, response_format: format, speed, stream_format, ...extra } = body;
    const origin = { caller: c.get('caller'), entry: 'speech', signal: hangUpSignal(c) };
    const job = startSpeech(pipeline, origin, { model, input, instructions, voice, format, speed, extra });
    return serveJob(c, job, (audio) =>
      stream_format === 'sse'
        ? eventStream({ type: 'speech.audio.delta', audio: audio.toString('base64') }, { type: 'speech.audio.done' })
        : [AUDIO_TYPES[format], audio],
    );
  });

  app.post('/v1/audio/transcriptions', async (c) => {
    const form = validate(transcriptionInput, await readForm(c));
    const { model, file, response_format: format, language, prompt, temperature, stream, ...others } = form;
    const { 'timestamp_granularities[]': granularities, ...extra } = others;
    const origin = { caller: c.get('caller'), entry: 'transcriptions', signal: hangUpSignal(c) };
    const request = { model, file, format, language, prompt, temperature, granularities, extra };
    return serveJob(c, startTranscription(pipeline, origin, request), ({ text, body }) =>
      stream
        ? eventStream({ type: 'transcript.text.delta', delta: text }, { type: 'transcript.text.done', text })
        : [format.endsWith('json') ? 'application/json' : 'text/plain; charset=utf-8', body],
    );
  });
}
