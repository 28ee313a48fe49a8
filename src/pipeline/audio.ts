import { GatewayError } from '../core/errors.ts';
import { type ChatRequest, promptRequest, systemText, textOf } from '../core/request.ts';
import { estimateTokens } from '../core/tokens.ts';
import {
  audioUsage,
  type SpeechRequest,
  type Transcript,
  type TranscriptionRequest,
  type VoiceProvider,
} from '../providers/voice/contract.ts';
import { type Job, type Origin, startJob } from './job.ts';
import type { Pipeline } from './pipeline.ts';

/** The audit keeps no sound, only this in its place. */
function audioNote(bytes: number): string {
  return `[Audio: ${Math.ceil(bytes / 1024)} KB]`;
}

export function startSpeech(pipeline: Pipeline, origin: Origin, speech: SpeechRequest): Job<Buffer> {
  const request: ChatRequest = {
    ...promptRequest(speech.model, speech.input, speech.instructions),
    extra: speech.extra,
  };
  return startJob(pipeline, { ...origin, request, operation: 'speech' }, async (target, guarded, context) => {
    const provider: VoiceProvider = target.provider;
    if (!provider.speak) throw new GatewayError('unsupported', `${target.id} cannot speak.`);
    const { model, messages, extra } = guarded;
    const input = textOf(messages.flatMap(({ parts }) => parts));
    const instructions = systemText(guarded) || undefined;
    const audio = await provider.speak({ ...speech, model, input, instructions, extra }, context);
    return {
      result: audio,
      text: audioNote(audio.length),
      usage: audioUsage(undefined, estimateTokens.request(guarded)),
    };
  });
}

export function startTranscription(pipeline: Pipeline, origin: Origin, wanted: TranscriptionRequest): Job<Transcript> {
  const { model, file, prompt, extra } = wanted;
  const request: ChatRequest = { ...promptRequest(model, audioNote(file.size), prompt), extra };
  return startJob(pipeline, { ...origin, request, operation: 'transcription' }, async (target, guarded, context) => {
    const provider: VoiceProvider = target.provider;
    if (!provider.transcribe) throw new GatewayError('unsupported', `${target.id} cannot transcribe.`);
    const transcript = await provider.transcribe(
      { ...wanted, model: guarded.model, prompt: systemText(guarded) || undefined, extra: guarded.extra },
      context,
    );
    return { result: transcript, text: transcript.text, usage: transcript.usage };
  });
}
