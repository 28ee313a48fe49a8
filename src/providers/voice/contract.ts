import type { Usage } from '../../core/events.ts';
import type { JsonObject } from '../../core/json.ts';
import type { CallContext, Provider } from '../../core/provider.ts';

export const AUDIO_TYPES = {
  mp3: 'audio/mpeg',
  opus: 'audio/ogg',
  aac: 'audio/aac',
  flac: 'audio/flac',
  wav: 'audio/wav',
  pcm: 'audio/pcm',
} as const;

export type AudioFormat = keyof typeof AUDIO_TYPES;

export const TRANSCRIPT_FORMATS = ['json', 'text', 'srt', 'verbose_json', 'vtt', 'diarized_json'] as const;

export type TranscriptFormat = (typeof TRANSCRIPT_FORMATS)[number];

export interface SpeechRequest {
  readonly model: string;
  readonly input: string;
  readonly instructions?: string;
  readonly voice?: string | { readonly id: string };
  readonly format: AudioFormat;
  readonly speed?: number;
  readonly extra?: JsonObject;
}

export interface TranscriptionRequest {
  readonly model: string;
  readonly file: File;
  readonly format: TranscriptFormat;
  readonly language?: string;
  readonly prompt?: string;
  readonly temperature?: number;
  readonly granularities?: readonly ('word' | 'segment')[];
  /** Other form fields, each a text or a list of them. */
  readonly extra?: JsonObject;
}

export interface Transcript {
  /** The words alone. */
  readonly text: string;
  /** In the format that was asked for. */
  readonly body: string;
  readonly usage: Usage;
}

export interface Voice {
  speak?(request: SpeechRequest, context: CallContext): Promise<Buffer>;
  transcribe?(request: TranscriptionRequest, context: CallContext): Promise<Transcript>;
}

export type VoiceProvider = Provider & Voice;

/** Audio is not charged at the rates of text. A call whose length is not known has no known price. */
export function audioUsage(seconds?: number, inputTokens = 0, outputTokens = 0): Usage {
  return { inputTokens, outputTokens, extra: { audioSeconds: seconds ?? null } };
}
