import type { StopReason } from '@anthropic-ai/sdk/resources/messages';
import type { FinishEvent, FinishReason, Usage } from '../../core/events.ts';
import type { JsonObject } from '../../core/json.ts';
import { defined, known, merge, unknownFields } from '../extras.ts';
import { tokenCount } from '../fields.ts';

const USAGE = known('input_tokens output_tokens cache_read_input_tokens cache_creation_input_tokens');

/** Anthropic's `input_tokens` leaves out what was read from its cache or written to it. */
export function decodeUsage(wire: JsonObject): Usage {
  const cacheReadTokens = tokenCount(wire, 'cache_read_input_tokens');
  const cacheWriteTokens = tokenCount(wire, 'cache_creation_input_tokens');
  return defined({
    inputTokens: (tokenCount(wire, 'input_tokens') ?? 0) + (cacheReadTokens ?? 0) + (cacheWriteTokens ?? 0),
    outputTokens: tokenCount(wire, 'output_tokens') ?? 0,
    cacheReadTokens,
    cacheWriteTokens,
    reasoningTokens: tokenCount(wire.output_tokens_details, 'thinking_tokens'),
    extra: unknownFields(wire, USAGE),
  });
}

export function encodeUsage({
  inputTokens,
  outputTokens,
  cacheReadTokens = 0,
  cacheWriteTokens = 0,
  extra,
}: Usage): JsonObject {
  const wire = {
    input_tokens: Math.max(0, inputTokens - cacheReadTokens - cacheWriteTokens),
    cache_creation_input_tokens: cacheWriteTokens,
    cache_read_input_tokens: cacheReadTokens,
    output_tokens: outputTokens,
  };
  return merge(wire, extra);
}

const STOP_REASONS: Readonly<Record<FinishReason, StopReason>> = {
  stop: 'end_turn',
  length: 'max_tokens',
  tool_calls: 'tool_use',
  refusal: 'refusal',
};

/** A stop reason that the neutral model has no name for, such as `pause_turn`, is kept as an unknown field. */
export function decodeReason(wire: string | undefined): { reason: FinishReason; extra?: JsonObject } {
  if (wire === 'max_tokens') return { reason: 'length' };
  if (wire === 'refusal') return { reason: 'refusal' };
  if (!wire || wire === 'end_turn' || wire === 'tool_use' || wire === 'stop_sequence') return { reason: 'stop' };
  return { reason: wire === 'model_context_window_exceeded' ? 'length' : 'stop', extra: { stop_reason: wire } };
}

export function encodeEnding({ reason, stopSequence, extra }: FinishEvent): JsonObject {
  return {
    stop_reason: stopSequence ? 'stop_sequence' : STOP_REASONS[reason],
    stop_sequence: stopSequence ?? null,
    ...extra,
  };
}
