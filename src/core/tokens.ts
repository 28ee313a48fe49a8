import { memoize } from './memo.ts';
import type { ChatRequest, Message, Part, Tool } from './request.ts';

const CHARACTERS_PER_TOKEN = 4;
const TOKENS_PER_MESSAGE = 4;
const TOKENS_PER_MEDIA = 1200;

export interface TokenCounter {
  parts(parts: readonly Part[]): number;
  message(message: Message): number;
  request(request: ChatRequest): number;
}

function tokenCounter(count: (text: string) => number): TokenCounter {
  function part(part: Part): number {
    switch (part.type) {
      case 'text':
      case 'reasoning':
        return count(part.text);
      case 'tool_call':
        return count(part.name) + count(part.arguments);
      case 'tool_result':
        return parts(part.content);
      case 'native':
        return count(JSON.stringify(part.block));
      default:
        return TOKENS_PER_MEDIA;
    }
  }
  const parts = (parts: readonly Part[]): number => parts.reduce((sum, each) => sum + part(each), 0);
  const message = memoize((message: Message) => TOKENS_PER_MESSAGE + parts(message.parts));
  const messages = (list: readonly Message[]): number => list.reduce((sum, each) => sum + message(each), 0);
  const tools = memoize((tools: readonly Tool[]) => count(JSON.stringify(tools)));
  return {
    parts,
    message,
    request: (request) =>
      messages(request.system) + messages(request.messages) + (request.tools.length ? tools(request.tools) : 0),
  };
}

/** Free, and good enough to route by. */
export const estimateTokens: TokenCounter = tokenCounter((text) => Math.ceil(text.length / CHARACTERS_PER_TOKEN));

/** Merging byte pairs is quadratic in the length of a word, so long text is counted in slices. */
const SLICE = 2000;
let tokenizer: Promise<TokenCounter> | undefined;

/** A real tokeniser (cl100k), loaded on first use because its vocabulary is large. */
export function loadTokenizer(): Promise<TokenCounter> {
  tokenizer ??= import('gpt-tokenizer/encoding/cl100k_base').then(({ countTokens }) =>
    tokenCounter((text) => {
      let tokens = 0;
      for (let at = 0; at < text.length; at += SLICE) {
        tokens += countTokens(text.slice(at, at + SLICE), { disallowedSpecial: new Set() });
      }
      return tokens;
    }),
  );
  return tokenizer;
}
