import { GatewayError } from './errors.ts';
import type { AnswerPart, EventStream, FinishEvent, FinishReason, StartEvent, StreamEvent } from './events.ts';

export interface Choice {
  readonly parts: readonly AnswerPart[];
  readonly reason: FinishReason;
}

/** A collected stream. */
export interface Answer {
  readonly start: StartEvent;
  readonly parts: readonly AnswerPart[];
  /** Where several choices were asked for, the ones before the last, which is in `parts`. */
  readonly earlierChoices?: readonly Choice[];
  readonly finish: FinishEvent;
}

export interface Collector {
  push(batch: readonly StreamEvent[]): void;
  /** What has arrived so far, also of a part that was cut short. */
  parts(): readonly AnswerPart[];
  /** Fails unless the stream has finished. */
  answer(): Answer;
}

export function contentOf(part: AnswerPart): string {
  if (part.type === 'native') return '';
  return part.type === 'tool_call' ? part.arguments : part.text;
}

export function withContent(part: AnswerPart, content: string): AnswerPart {
  if (part.type === 'native') return part;
  return part.type === 'tool_call' ? { ...part, arguments: content } : { ...part, text: content };
}

export function createCollector(): Collector {
  let start: StartEvent = { type: 'start' };
  let finish: FinishEvent | undefined;
  let parts: AnswerPart[] = [];
  const earlierChoices: Choice[] = [];
  let open: AnswerPart | undefined;
  let content = '';

  function take(event: StreamEvent): void {
    switch (event.type) {
      case 'delta':
        content += event.text;
        break;
      case 'open':
        open = event.part;
        content = '';
        break;
      case 'close':
        if (!open) break;
        parts.push({
          ...withContent(open, content),
          ...(event.seal && { seal: event.seal }),
          ...(event.extra && { extra: { ...open.extra, ...event.extra } }),
        });
        open = undefined;
        break;
      case 'choice':
        earlierChoices.push({ parts, reason: event.reason });
        parts = [];
        break;
      case 'start':
        start = event;
        break;
      case 'finish':
        finish = event;
    }
  }

  return {
    push: (batch) => batch.forEach(take),
    parts: () => (open ? [...parts, withContent(open, content)] : parts),
    answer() {
      if (!finish) throw new GatewayError('upstream', 'The upstream ended its answer before it was complete.');
      return earlierChoices.length ? { start, parts, earlierChoices, finish } : { start, parts, finish };
    },
  };
}

export async function collect(stream: EventStream): Promise<Answer> {
  const collector = createCollector();
  for await (const batch of stream) collector.push(batch);
  return collector.answer();
}

export function partEvents(part: AnswerPart): StreamEvent[] {
  const text = contentOf(part);
  const seal = 'seal' in part ? part.seal : undefined;
  const open: StreamEvent = { type: 'open', part: withContent(part, '') };
  const close: StreamEvent = seal ? { type: 'close', seal } : { type: 'close' };
  return text ? [open, { type: 'delta', text }, close] : [open, close];
}

export function answerEvents({ start, parts, earlierChoices = [], finish }: Answer): StreamEvent[] {
  const earlier = earlierChoices.flatMap((choice): StreamEvent[] => [
    ...choice.parts.flatMap(partEvents),
    { type: 'choice', reason: choice.reason },
  ]);
  return [start, ...earlier, ...parts.flatMap(partEvents), finish];
}

export async function* answerStream(answer: Answer): EventStream {
  yield answerEvents(answer);
}

export function textAnswer(text: string): Answer {
  return {
    start: { type: 'start' },
    parts: text ? [{ type: 'text', text }] : [],
    finish: { type: 'finish', reason: 'stop' },
  };
}

/** An answer as a person would compare it. It only grows as the answer streams. */
export function readable(parts: readonly AnswerPart[]): string {
  const lines = parts.flatMap((part) => {
    if (part.type === 'tool_call') return `${part.name} ${part.arguments}`;
    return part.type === 'text' ? part.text : [];
  });
  return lines.join('\n');
}
