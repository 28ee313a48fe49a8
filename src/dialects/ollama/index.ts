import type { UpstreamDialect } from '../dialect.ts';
import { jsonLines } from '../framing.ts';
import { upstreamDialect } from '../upstream.ts';
import { answerReader } from './decode-answer.ts';
import { chatParameters, conversation, generateParameters } from './encode-request.ts';

const shared = { name: 'ollama', framing: jsonLines, reader: answerReader } as const;

export const ollama: UpstreamDialect = upstreamDialect({
  ...shared,
  path: '/api/chat',
  conversation,
  parameters: chatParameters,
});

/** Continues raw text. */
export const ollamaCompletions: UpstreamDialect = upstreamDialect({
  ...shared,
  path: '/api/generate',
  parameters: generateParameters,
});
