import type { FinishEvent } from '../../core/events.ts';
import type { JsonObject } from '../../core/json.ts';
import { eventDecoder } from '../../dialects/answer-decoder.ts';
import { anthropicCodec } from '../../dialects/anthropic/index.ts';
import type { Bridge } from '../bridge.ts';
import { vendorFailure } from '../failures.ts';
import type { Feed } from '../feed.ts';
import type { Output, RateLimits, Result } from './wire.ts';

/** Passes one generation on to the feed. */
export function answerReader(bridge: Bridge, feed: Feed): (output: Output) => void {
  const decode = eventDecoder(anthropicCodec);
  let finish: FinishEvent | undefined;
  let callsTools = false;
  let hasStopReason = false;
  let limits: RateLimits | undefined;

  function fail({ result, errors, api_error_status }: Result): void {
    // It calls every 429 "rejected". Only a plan's limit comes with a name.
    const exhausted = limits?.status === 'rejected' && limits.rateLimitType !== undefined && api_error_status === 429;
    const modelOnly = limits?.rateLimitType?.startsWith('seven_day_');
    const message = result || errors?.join(' ') || 'It ended without an answer';
    const resetsAt = limits?.resetsAt && limits.resetsAt * 1000;
    feed.fail(
      vendorFailure(bridge, { message, status: api_error_status ?? undefined, exhausted, modelOnly, resetsAt }),
    );
  }

  function pass(event: JsonObject): void {
    hasStopReason ||= event.type === 'message_delta';
    // Claude Code closes a stream that broke as though it had ended.
    if (event.type === 'message_stop' && !hasStopReason) {
      throw vendorFailure(bridge, { message: 'The answer broke off before its end' });
    }
    const events = decode(event);
    const last = events.at(-1);
    callsTools ||= events.some((each) => each.type === 'open' && each.part.type === 'tool_call');
    // The quota's figures are in the frame after the answer, and finishing may end the process. But while a tool call
    // waits, no frame need follow.
    if (last?.type === 'finish' && !callsTools) finish = last;
    feed.push(finish ? events.slice(0, -1) : events);
  }

  return (output) => {
    try {
      if (output.type === 'rate_limit_event') limits = output.rate_limit_info;
      if (finish) feed.push([finish]);
      else if (output.type === 'result') fail(output);
      else if (output.type === 'stream_event') pass(output.event);
      else feed.push([]);
    } catch (error) {
      feed.fail(error);
    }
  };
}
