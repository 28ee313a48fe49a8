import { LRUCache } from 'lru-cache';
import { memoize } from '../../core/memo.ts';
import type { ChatRequest, Message } from '../../core/request.ts';
import { estimateTokens } from '../../core/tokens.ts';

const SMALLEST = 4096;
/** Room for the answer. One that needs more than is left ends with `length`. */
const ANSWER_TOKENS = { usual: 2048, most: 8192 };
/** Small vocabularies and code take more tokens than the estimate. */
const MARGIN = 1.5;

/** Ollama reloads a model whose window changes, so one never shrinks for as long as Ollama keeps it loaded. */
const loaded = new LRUCache<string, number>({ max: 64, ttl: 5 * 60_000 });

/** The estimate is for English; other scripts take about a token for each further byte. */
const beyondAscii = memoize((message: Message): number => {
  const json = JSON.stringify(message);
  return Buffer.byteLength(json) - json.length;
});

/** `num_ctx`: what the call needs, since the model's whole window may take more memory than the machine has. */
export function contextWindow(request: ChatRequest, modelLimit: number = Number.POSITIVE_INFINITY): number {
  const foreign = [...request.system, ...request.messages].reduce((sum, message) => sum + beyondAscii(message), 0);
  const answer = Math.min(request.maxTokens ?? ANSWER_TOKENS.usual, ANSWER_TOKENS.most);
  const needed = estimateTokens.request(request) * MARGIN + foreign + answer;
  const window = Math.min(
    Math.max(2 ** Math.ceil(Math.log2(needed)), loaded.get(request.model) ?? SMALLEST),
    modelLimit,
  );
  loaded.set(request.model, window);
  return window;
}
