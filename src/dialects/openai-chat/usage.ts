import type { FinishReason, Usage } from '../../core/events.ts';
import type { JsonObject } from '../../core/json.ts';
import { defined, known, merge, unknownFields, unlessEmpty } from '../extras.ts';
import { tokenCount } from '../fields.ts';

const USAGE = known('prompt_tokens completion_tokens total_tokens', {
  prompt_tokens_details: known('cached_tokens cache_write_tokens'),
  completion_tokens_details: known('reasoning_tokens'),
});

export function decodeUsage(wire: JsonObject): Usage {
  const inputTokens = tokenCount(wire, 'prompt_tokens') ?? 0;
  // Gemini and xAI count reasoning in the total alone.
  const beyondInput = (tokenCount(wire, 'total_tokens') ?? 0) - inputTokens;
  return defined({
    inputTokens,
    outputTokens: Math.max(tokenCount(wire, 'completion_tokens') ?? 0, beyondInput),
    cacheReadTokens:
      tokenCount(wire.prompt_tokens_details, 'cached_tokens') ?? tokenCount(wire, 'prompt_cache_hit_tokens'),
    cacheWriteTokens: tokenCount(wire.prompt_tokens_details, 'cache_write_tokens'),
    reasoningTokens: tokenCount(wire.completion_tokens_details, 'reasoning_tokens'),
    extra: unknownFields(wire, USAGE),
  });
}

export function encodeUsage(usage: Usage): JsonObject {
  const wire = defined({
    prompt_tokens: usage.inputTokens,
    completion_tokens: usage.outputTokens,
    total_tokens: usage.inputTokens + usage.outputTokens,
    prompt_tokens_details: unlessEmpty({
      cached_tokens: usage.cacheReadTokens,
      cache_write_tokens: usage.cacheWriteTokens,
    }),
    completion_tokens_details: unlessEmpty({ reasoning_tokens: usage.reasoningTokens }),
  });
  return merge(wire, usage.extra);
}

export function decodeReason(reason: string | undefined): FinishReason {
  if (reason === 'length' || reason === 'model_length' || reason === 'max_tokens') return 'length';
  // Gemini adds the filter's name.
  return reason?.startsWith('content_filter') ? 'refusal' : 'stop';
}

export function encodeReason(reason: FinishReason): string {
  return reason === 'refusal' ? 'content_filter' : reason;
}
