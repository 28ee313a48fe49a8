import type { Answer } from '../../core/answer.ts';
import type { GatewayError } from '../../core/errors.ts';
import type { AnswerPart, StartEvent, StreamEvent } from '../../core/events.ts';
import type { JsonObject } from '../../core/json.ts';
import { answerIn, encoderIn, usageOf } from '../client.ts';
import type { Reply, StreamEncoder } from '../dialect.ts';
import { defined } from '../extras.ts';
import { frameTemplate, namedFrame } from '../framing.ts';
import { encodeBlock } from './blocks.ts';
import { encodeEnding, encodeUsage } from './usage.ts';

const ERROR_TYPES: Readonly<Record<number, string>> = {
  401: 'authentication_error',
  402: 'billing_error',
  403: 'permission_error',
  404: 'not_found_error',
  413: 'request_too_large',
  429: 'rate_limit_error',
  503: 'overloaded_error',
  504: 'timeout_error',
  529: 'overloaded_error',
};

/** The words on which Claude Code and Cline compact their history. */
const OVERFLOW = 'prompt is too long';

export function encodeError({ kind, status, message, facts }: GatewayError): { type: 'error'; error: JsonObject } {
  const native = facts.native?.dialect === 'anthropic' ? facts.native : undefined;
  const type = native?.type ?? ERROR_TYPES[status] ?? (status >= 500 ? 'api_error' : 'invalid_request_error');
  const worded =
    kind === 'context_overflow' && !native && !message.includes(OVERFLOW) ? `${OVERFLOW}: ${message}` : message;
  return { type: 'error', error: { type, message: worded, ...facts.details } };
}

function messageOf(start: StartEvent, reply: Reply): JsonObject {
  return {
    id: start.id ?? `msg_${reply.callId}`,
    type: 'message',
    role: 'assistant',
    model: reply.model,
    ...start.extra,
  };
}

export function encodeAnswer(answer: Answer, reply: Reply): JsonObject {
  const { start, parts, finish } = answerIn('anthropic', answer);
  const usage = encodeUsage(usageOf(finish, reply));
  return { ...messageOf(start, reply), content: parts.map(encodeBlock), ...encodeEnding(finish), usage };
}

function deltaOf({ type }: AnswerPart, text: string): JsonObject {
  if (type === 'tool_call') return { type: 'input_json_delta', partial_json: text };
  return type === 'reasoning' ? { type: 'thinking_delta', thinking: text } : { type: 'text_delta', text };
}

export function streamEncoder(reply: Reply): StreamEncoder {
  let index = -1;
  let delta: (text: string) => string = () => '';
  const deltaFrame = (delta: JsonObject): string => namedFrame({ type: 'content_block_delta', index, delta });

  function close({ seal, extra }: StreamEvent & { type: 'close' }): string {
    const signed = seal?.issuer === 'anthropic' && !seal.encrypted;
    const citations: unknown[] = Array.isArray(extra?.citations) ? extra.citations : [];
    return (
      citations.map((citation) => deltaFrame({ type: 'citations_delta', citation })).join('') +
      (signed ? deltaFrame({ type: 'signature_delta', signature: seal.data }) : '') +
      namedFrame({ type: 'content_block_stop', index })
    );
  }

  function encode(event: StreamEvent): string {
    switch (event.type) {
      case 'delta':
        return delta(event.text);
      case 'start': {
        const usage = encodeUsage(
          event.usage?.inputTokens ? event.usage : { inputTokens: reply.inputTokens, outputTokens: 0 },
        );
        const message = { ...messageOf(event, reply), content: [], stop_reason: null, stop_sequence: null, usage };
        return namedFrame({ type: 'message_start', message });
      }
      case 'open':
        index++;
        delta = frameTemplate((text) => deltaFrame(deltaOf(event.part, text)));
        return namedFrame({ type: 'content_block_start', index, content_block: encodeBlock(event.part) });
      case 'close':
        return close(event);
      case 'choice':
        return '';
      case 'finish': {
        const { context_management, ...ending } = encodeEnding(event);
        const usage = encodeUsage(usageOf(event, reply));
        return (
          namedFrame(defined({ type: 'message_delta', delta: ending, usage, context_management })) +
          namedFrame({ type: 'message_stop' })
        );
      }
    }
  }

  return encoderIn('anthropic', encode, (error) => namedFrame(encodeError(error)));
}
