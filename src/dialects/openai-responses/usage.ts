import type { Usage } from '../../core/events.ts';
import type { JsonObject } from '../../core/json.ts';
import { defined, known, merge, unknownFields } from '../extras.ts';
import { tokenCount } from '../fields.ts';

const USAGE = known('input_tokens output_tokens total_tokens', {
  input_tokens_details: known('cached_tokens cache_write_tokens'),
  output_tokens_details: known('reasoning_tokens'),
});

export function decodeUsage(wire: JsonObject): Usage {
  return defined({
    inputTokens: tokenCount(wire, 'input_tokens') ?? 0,
    outputTokens: tokenCount(wire, 'output_tokens') ?? 0,
    cacheReadTokens:
      tokenCount(wire.input_tokens_details, 'cached_tokens') ??
      tokenCount(wire.input_tokens_details, 'cache_read_input_tokens'),
    cacheWriteTokens: tokenCount(wire.input_tokens_details, 'cache_write_tokens'),
    reasoningTokens: tokenCount(wire.output_tokens_details, 'reasoning_tokens'),
    extra: unknownFields(wire, USAGE),
  });
}

export function encodeUsage(usage: Usage): JsonObject {
  const { inputTokens, outputTokens, cacheReadTokens = 0, cacheWriteTokens = 0, reasoningTokens = 0 } = usage;
  const wire = {
    input_tokens: inputTokens,
    input_tokens_details: { cached_tokens: cacheReadTokens, cache_write_tokens: cacheWriteTokens },
    output_tokens: outputTokens,
    output_tokens_details: { reasoning_tokens: reasoningTokens },
    total_tokens: inputTokens + outputTokens,
  };
  return merge(wire, usage.extra);
}
