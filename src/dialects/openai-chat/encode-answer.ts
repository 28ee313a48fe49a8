import type { Answer, Choice } from '../../core/answer.ts';
import type { GatewayError } from '../../core/errors.ts';
import type { AnswerPart, FinishEvent, FinishReason, StartEvent, StreamEvent } from '../../core/events.ts';
import { isObject, type JsonObject } from '../../core/json.ts';
import type { ReasoningPart, TextPart, ToolCallPart } from '../../core/request.ts';
import { answerIn, encoderIn, unixTime, usageOf } from '../client.ts';
import type { Reply, StreamEncoder } from '../dialect.ts';
import { merge, objectAt } from '../extras.ts';
import { DONE, dataFrame, frameTemplate } from '../framing.ts';
import { isFreeform } from '../freeform.ts';
import { encodeOpenaiError } from '../openai-error.ts';
import { callOf, reasoningField } from './encode-request.ts';
import { encodeReason, encodeUsage } from './usage.ts';

export function envelopeOf(object: string, start: StartEvent, reply: Reply): JsonObject {
  return {
    id: start.id ?? `chatcmpl-${reply.callId}`,
    object,
    created: unixTime(),
    model: reply.model,
    ...start.extra,
  };
}

export function choiceExtra({ extra }: FinishEvent, index: number): JsonObject | undefined {
  const found: unknown = Array.isArray(extra?.choices) ? extra.choices[index] : undefined;
  return isObject(found) ? found : undefined;
}

/** A whole answer, in chat or in legacy completions. */
export function completionOf(
  object: string,
  given: Answer,
  reply: Reply,
  body: (parts: readonly AnswerPart[]) => JsonObject,
): JsonObject {
  const { start, parts, earlierChoices = [], finish } = answerIn('openai-chat', given);
  const choices = [...earlierChoices, { parts, reason: finish.reason }].map(({ parts, reason }: Choice, index) =>
    merge({ index, ...body(parts), logprobs: null, finish_reason: encodeReason(reason) }, choiceExtra(finish, index)),
  );
  const usage = encodeUsage(usageOf(finish, reply));
  return { ...envelopeOf(object, start, reply), ...objectAt(finish.extra, 'envelope'), choices, usage };
}

/** The frames after the last choice. */
export function closingFrames(envelope: JsonObject, finish: FinishEvent, reply: Reply): string {
  const wanted = objectAt(reply.request.extra, 'stream_options')?.include_usage;
  const usage = wanted ? dataFrame({ ...envelope, choices: [], usage: encodeUsage(usageOf(finish, reply)) }) : '';
  return usage + dataFrame(DONE);
}

export function errorFrame(error: GatewayError): string {
  return dataFrame(encodeOpenaiError(error));
}

function fieldOf(part: TextPart | ReasoningPart): string {
  if (part.type === 'reasoning') return reasoningField(part.extra);
  return part.extra?.field === 'refusal' ? 'refusal' : 'content';
}

/** Another API's model calls a custom tool as a function. */
function asDeclared(call: ToolCallPart, { request }: Reply): ToolCallPart {
  return isFreeform(request.tools, call.name) ? { ...call, extra: { ...call.extra, type: 'custom' } } : call;
}

function messageOf(parts: readonly AnswerPart[], reply: Reply): JsonObject {
  const texts: Record<string, string> = {};
  for (const part of parts) {
    if ('text' in part && part.text) texts[fieldOf(part)] = (texts[fieldOf(part)] ?? '') + part.text;
  }
  const calls = parts.filter((part) => part.type === 'tool_call').map((call) => callOf(asDeclared(call, reply)));
  const content = calls.length || texts.refusal ? null : '';
  return {
    message: { role: 'assistant', content, refusal: null, ...texts, ...(calls.length && { tool_calls: calls }) },
  };
}

export function encodeAnswer(answer: Answer, reply: Reply): JsonObject {
  return completionOf('chat.completion', answer, reply, (parts) => messageOf(parts, reply));
}

export function streamEncoder(reply: Reply): StreamEncoder {
  let envelope: JsonObject = {};
  let index = 0;
  let calls = 0;
  let call: ToolCallPart | undefined;
  let delta: (text: string) => string = () => '';

  const chunk = (delta: JsonObject, ending?: JsonObject): string =>
    dataFrame({ ...envelope, choices: [{ index, delta, finish_reason: null, ...ending }] });
  const callChunk = (fragment: JsonObject): string => chunk({ tool_calls: [{ index: calls, ...fragment }] });
  const opening = (): string => chunk({ role: 'assistant', content: '' });

  function open(part: AnswerPart): string {
    if (part.type === 'native') return '';
    if (part.type !== 'tool_call') {
      delta = frameTemplate((text) => chunk({ [fieldOf(part)]: text }));
      return '';
    }
    call = asDeclared(part, reply);
    if (call.extra?.type === 'custom') {
      // Its input is a string inside the arguments, which can be read only once they are whole.
      delta = (text) => {
        call &&= { ...call, arguments: call.arguments + text };
        return '';
      };
      return '';
    }
    delta = frameTemplate((text) => callChunk({ function: { arguments: text } }));
    return callChunk(callOf(part));
  }

  function close({ seal }: StreamEvent & { type: 'close' }): string {
    if (!call) return '';
    const whole = callOf({ ...call, seal });
    const rest = whole.type === 'custom' ? whole : whole.extra_content && { extra_content: whole.extra_content };
    const frame = isObject(rest) ? callChunk(rest) : '';
    call = undefined;
    calls++;
    return frame;
  }

  function endChoice(reason: FinishReason, { message, ...extra }: JsonObject = {}): string {
    return chunk(isObject(message) ? message : {}, { finish_reason: encodeReason(reason), ...extra });
  }

  function encode(event: StreamEvent): string {
    switch (event.type) {
      case 'delta':
        return delta(event.text);
      case 'start':
        envelope = envelopeOf('chat.completion.chunk', event, reply);
        return opening();
      case 'open':
        return open(event.part);
      case 'close':
        return close(event);
      case 'choice': {
        const ending = endChoice(event.reason);
        index++;
        calls = 0;
        return ending + opening();
      }
      case 'finish':
        envelope = { ...envelope, ...objectAt(event.extra, 'envelope') };
        return endChoice(event.reason, choiceExtra(event, index)) + closingFrames(envelope, event, reply);
    }
  }

  return encoderIn('openai-chat', encode, errorFrame);
}
