import type { EventStream } from '../core/events.ts';
import type { Provider } from '../core/provider.ts';
import { type ChatRequest, type Part, textOf } from '../core/request.ts';
import { estimateTokens } from '../core/tokens.ts';

/** Short, so that a placeholder is cut in two as a real model would cut it. */
const PIECE = 8;
const MOST_PIECES = 64;

function lastText({ messages }: ChatRequest): string {
  const parts = messages.at(-1)?.parts ?? [];
  return textOf(parts.flatMap((part): readonly Part[] => (part.type === 'tool_result' ? part.content : [part])));
}

function* pieces(text: string): Iterable<string> {
  const size = Math.max(PIECE, Math.ceil(text.length / MOST_PIECES));
  for (let from = 0, to = size; from < text.length; from = to, to += size) {
    if ((text.codePointAt(to - 1) ?? 0) > 0xffff) to++;
    yield text.slice(from, to);
  }
}

async function* repeat(request: ChatRequest): EventStream {
  const text = lastText(request);
  const usage = {
    inputTokens: estimateTokens.request(request),
    outputTokens: estimateTokens.parts([{ type: 'text', text }]),
  };
  const choices = request.choices ?? 1;
  yield [{ type: 'start', model: 'echo' }];
  for (let choice = 1; choice <= choices; choice++) {
    yield [{ type: 'open', part: { type: 'text', text: '' } }];
    for (const piece of request.stream ? pieces(text) : [text]) yield [{ type: 'delta', text: piece }];
    yield [
      { type: 'close' },
      choice < choices ? { type: 'choice', reason: 'stop' } : { type: 'finish', reason: 'stop', usage },
    ];
  }
}

/** Repeats the last message. It counts as cloud, so that it shows redaction and restoring at work. */
export const echoProvider: Provider = {
  name: 'echo',
  display: 'Echo',
  kind: 'echo',
  location: 'cloud',
  billing: 'free',
  chosen: true,
  models: async () => [{ name: 'echo', operations: ['chat', 'completion'], price: { input: 0, output: 0 } }],
  chat: repeat,
  complete: repeat,
  listPrice: () => 0,
};
