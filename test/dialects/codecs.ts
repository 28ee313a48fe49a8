import { createCollector } from '../../src/core/answer.ts';
import type { StreamEvent } from '../../src/core/events.ts';
import { type ChatRequest, promptRequest } from '../../src/core/request.ts';
import { anthropic } from '../../src/dialects/anthropic/index.ts';
import type { UpstreamDialect } from '../../src/dialects/dialect.ts';
import { ollama } from '../../src/dialects/ollama/index.ts';
import { openaiChat } from '../../src/dialects/openai-chat/index.ts';
import { openaiResponses } from '../../src/dialects/openai-responses/index.ts';

export const DIALECTS = { chat: openaiChat, responses: openaiResponses, anthropic, ollama };

const QUESTION = promptRequest('large', 'Hello.');
export const noHeaders = () => undefined;
export const replyTo = (request = QUESTION) => ({ request, callId: '1', model: 'large', inputTokens: 1 });

export const exchangeWith = (dialect: UpstreamDialect, request: ChatRequest = QUESTION) =>
  dialect.exchange(request, { quirks: {}, scope: 'test', dropped: new Set() });

export function decodeStream(dialect: UpstreamDialect, pieces: (string | Uint8Array)[]) {
  const decoder = exchangeWith(dialect).streamDecoder();
  return [...pieces.flatMap((piece) => decoder.push(Buffer.from(piece))), ...decoder.end()];
}

export function collected(events: StreamEvent[]) {
  const collector = createCollector();
  collector.push(events);
  return collector.answer();
}
