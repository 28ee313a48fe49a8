import { audioUsage, type Transcript, type TranscriptFormat, type TranscriptionRequest } from './contract.ts';

/** Times are in seconds. The text has the space that parts it from the one before. */
export interface Span {
  readonly start: number;
  readonly end: number;
  readonly text: string;
}

export interface Recognition {
  /** Words where they were asked for, and otherwise segments. */
  readonly spans: readonly Span[];
  /** As ISO 639-1. */
  readonly language: string;
  readonly duration: number;
}

function sentences(words: readonly Span[]): Span[] {
  const joined: Span[] = [];
  for (const word of words) {
    const open = /[.!?。]$/.test(joined.at(-1)?.text ?? '') ? undefined : joined.pop();
    joined.push(open ? { start: open.start, end: word.end, text: open.text + word.text } : word);
  }
  return joined;
}

function cue({ start, end, text }: Span, decimalMark: string): string {
  const clock = (seconds: number): string =>
    new Date(Math.round(seconds * 1000)).toISOString().slice(11, 23).replace('.', decimalMark);
  return `${clock(start)} --> ${clock(end)}\n${text.trim()}\n\n`;
}

export function wantsWords({ format, granularities }: TranscriptionRequest): boolean {
  return format === 'verbose_json' && granularities?.includes('word') === true;
}

/** The formats that are not JSON. */
export function plainTranscript(format: TranscriptFormat, text: string, spans: readonly Span[]): string {
  if (format === 'srt') return spans.map((span, at) => `${at + 1}\n${cue(span, ',')}`).join('');
  return format === 'vtt' ? `WEBVTT\n\n${spans.map((span) => cue(span, '.')).join('')}` : `${text.trim()}\n`;
}

function bodyOf(request: TranscriptionRequest, { spans, language, duration }: Recognition, text: string): string {
  if (request.format === 'json') return JSON.stringify({ text });
  if (request.format !== 'verbose_json') return plainTranscript(request.format, text, spans);
  const words = wantsWords(request) ? spans : undefined;
  return JSON.stringify({
    task: 'transcribe',
    language: new Intl.DisplayNames('en', { type: 'language' }).of(language)?.toLowerCase(),
    duration,
    text,
    segments: (words ? sentences(words) : spans).map((span, id) => ({ id, ...span })),
    words: words?.map(({ start, end, text }) => ({ word: text.trim(), start, end })),
  });
}

/** Writes what a local model heard as OpenAI's API would. */
export function toTranscript(request: TranscriptionRequest, recognition: Recognition): Transcript {
  const text = recognition.spans
    .map((span) => span.text)
    .join('')
    .trim();
  return { text, body: bodyOf(request, recognition, text), usage: audioUsage(recognition.duration) };
}
