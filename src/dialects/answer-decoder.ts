import { type Answer, createCollector } from '../core/answer.ts';
import { GatewayError } from '../core/errors.ts';
import type { EventFilter, StreamEvent } from '../core/events.ts';
import { isObject, type JsonObject, tryParseJson } from '../core/json.ts';
import type { UpstreamCodec } from './codec.ts';
import type { StreamDecoder } from './dialect.ts';
import { DONE } from './framing.ts';
import { createSequencer } from './sequencer.ts';
import { blameUpstream, malformed, upstreamError } from './upstream-errors.ts';

/** Several times the longest answer of any model, with its envelopes. It bounds all that a decoder holds back. */
const MAX_STREAM_BYTES = 128 * 2 ** 20;

type Source = Pick<UpstreamCodec, 'name' | 'reader'>;

function payloadOf({ name }: Source, value: unknown): JsonObject {
  if (!isObject(value)) throw malformed('it is not a JSON object.');
  if (value.error || value.type === 'error' || value.object === 'error') throw upstreamError(name, value);
  return value;
}

function applyAll(filters: readonly EventFilter[], events: readonly StreamEvent[]): StreamEvent[] {
  return [...filters.reduce((batch, filter) => filter(batch), events)];
}

export function decodeWhole(codec: Source, body: unknown, filters: readonly EventFilter[]): Answer {
  const out = createSequencer();
  blameUpstream(() => codec.reader(out).whole(payloadOf(codec, body)));
  const collector = createCollector();
  collector.push(applyAll(filters, out.take()));
  return collector.answer();
}

/** Decodes the events of one answer that something else has parsed, such as a vendor's CLI. */
export function eventDecoder(codec: Source): (event: unknown) => StreamEvent[] {
  const out = createSequencer();
  const reader = codec.reader(out);
  return (event) => {
    if (!out.finished) blameUpstream(() => reader.event(payloadOf(codec, event)));
    return out.take();
  };
}

export function streamDecoder(codec: UpstreamCodec, filters: readonly EventFilter[]): StreamDecoder {
  const out = createSequencer();
  const reader = codec.reader(out);
  let received = 0;
  let ending = false;
  let finished = false;

  const splitter = codec.framing((data) => {
    if (out.finished) return;
    if (data.startsWith(DONE)) return reader.end?.(true);
    const payload = tryParseJson(data);
    // What is left when the connection closes may be half an event.
    if (payload !== undefined || !ending) reader.event(payloadOf(codec, payload));
  });

  function take(): StreamEvent[] {
    const events = applyAll(filters, out.take());
    finished ||= events.at(-1)?.type === 'finish';
    return events;
  }

  return {
    push(bytes) {
      if (finished) return [];
      received += bytes.length;
      if (received > MAX_STREAM_BYTES) throw malformed(`it is longer than ${MAX_STREAM_BYTES / 2 ** 20} MB.`);
      blameUpstream(() => splitter.push(bytes));
      return take();
    },
    end() {
      if (finished) return [];
      ending = true;
      blameUpstream(splitter.end);
      if (!out.finished) reader.end?.(false);
      if (!out.finished) throw new GatewayError('upstream', 'The upstream ended its answer before it was complete.');
      return take();
    },
  };
}
