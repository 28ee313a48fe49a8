import type { JsonObject } from './json.ts';
import type { DialectName, Extensible, NativePart, ReasoningPart, Seal, TextPart, ToolCallPart } from './request.ts';

export interface Usage extends Extensible {
  /** The whole prompt, cached tokens included. */
  readonly inputTokens: number;
  /** The whole answer, reasoning included. */
  readonly outputTokens: number;
  readonly cacheReadTokens?: number;
  readonly cacheWriteTokens?: number;
  readonly reasoningTokens?: number;
}

export type FinishReason = 'stop' | 'length' | 'tool_calls' | 'refusal';

export type AnswerPart = TextPart | ReasoningPart | ToolCallPart | NativePart;

export interface StartEvent extends Extensible {
  readonly type: 'start';
  readonly id?: string;
  readonly model?: string;
  /** The dialect of every `extra` and native block in this stream. */
  readonly dialect?: DialectName;
  /** What the upstream knows before it generates. */
  readonly usage?: Usage;
}

export interface FinishEvent extends Extensible {
  readonly type: 'finish';
  readonly reason: FinishReason;
  readonly stopSequence?: string;
  /** Missing when the upstream reported none. */
  readonly usage?: Usage;
}

/**
 * A stream is `start`, then `open`, `delta`... `close` for each part, then `finish`. Parts never overlap: a decoder
 * holds back what an upstream interleaves. A failure is a thrown GatewayError, never an event.
 */
export type StreamEvent =
  | StartEvent
  /** The part's text or arguments are empty here and follow as deltas. A native part comes whole. */
  | { readonly type: 'open'; readonly part: AnswerPart }
  | { readonly type: 'delta'; readonly text: string }
  /** Carries what is known only at the part's end; `extra` is merged into the part's. */
  | { readonly type: 'close'; readonly seal?: Seal; readonly extra?: JsonObject }
  /** Ends one of several choices; the parts that follow belong to the next. */
  | { readonly type: 'choice'; readonly reason: FinishReason }
  | FinishEvent;

/** Events move in batches, one per network read. An empty batch is a sign of life. */
export type EventStream = AsyncIterable<readonly StreamEvent[]>;

/** A stateful rewrite of one stream. It releases whatever it holds back by the part's `close`. */
export type EventFilter = (batch: readonly StreamEvent[]) => readonly StreamEvent[];

/** Applies a filter. If the filter finishes the stream early, leaving the loop cancels the source. */
export async function* filterStream(source: EventStream, filter: EventFilter): EventStream {
  for await (const batch of source) {
    const filtered = filter(batch);
    yield filtered;
    if (filtered.at(-1)?.type === 'finish' && batch.at(-1)?.type !== 'finish') return;
  }
}

/** Whether the client would see something of the answer, after which there is no falling back. */
export function hasContent(batch: readonly StreamEvent[]): boolean {
  return batch.some((event) => event.type !== 'start' && (event.type !== 'open' || event.part.type === 'tool_call'));
}

/** Waits for the first content, so that an early failure rejects here, and gives back the whole stream. */
export async function untilContent(source: EventStream): Promise<EventStream> {
  const iterator = source[Symbol.asyncIterator]();
  let head: StreamEvent[] | undefined = [];
  for (let next = await iterator.next(); !next.done; next = await iterator.next()) {
    head = head.concat(next.value);
    if (hasContent(next.value)) break;
  }
  // Not a generator: one that is never read would not pass `return` on to the source.
  const resumed: AsyncIterator<readonly StreamEvent[]> = {
    next() {
      const value = head;
      head = undefined;
      return value ? Promise.resolve({ value }) : iterator.next();
    },
    return: async () => (await iterator.return?.()) ?? { done: true, value: undefined },
  };
  return { [Symbol.asyncIterator]: () => resumed };
}
