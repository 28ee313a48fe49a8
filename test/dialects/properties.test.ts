import assert from 'node:assert/strict';
import fc from 'fast-check';
import { type Answer, answerEvents, contentOf } from '../../src/core/answer.ts';
import type { StreamEvent } from '../../src/core/events.ts';
import { overWire, RUNS } from '../support/fuzz.ts';
import { answers, requests, turns } from './arbitraries.ts';
import { collected, DIALECTS, decodeStream, exchangeWith, noHeaders, replyTo } from './codecs.ts';
import { SPELLINGS, UPSTREAMS } from './frames.ts';
import { CLIENTS } from './support.ts';

/** Deltas are joined for each network read, so only their sum can be compared. */
function withDeltasJoined(events: StreamEvent[]) {
  const joined: StreamEvent[] = [];
  for (const event of events) {
    const last = joined.at(-1);
    if (event.type !== 'delta' || last?.type !== 'delta') joined.push(event);
    else joined.splice(-1, 1, { type: 'delta', text: last.text + event.text });
  }
  return joined;
}

/** The scripted vendor draws new ids for each spelling. */
const withoutDrawnIds = (answer: Answer) => JSON.parse(JSON.stringify(answer).replace(/[_-][\da-f]{20}\b/g, ''));

const gist = ({ parts, finish: { reason, usage } }: Answer) => ({
  parts: parts.map((part) => [part.type, contentOf(part)]),
  reason,
  usage: [usage?.inputTokens, usage?.outputTokens],
});

/** A null says no more than a field that is left out. */
const withoutNulls = (value: unknown) => JSON.parse(JSON.stringify(value, (_, inner) => inner ?? undefined));

describe('for any input', function () {
  this.timeout(60_000 + RUNS.numRuns * 100);
  const forAll = <T>(values: fc.Arbitrary<T>, check: (value: T) => void) => fc.assert(fc.property(values, check), RUNS);

  for (const upstream of UPSTREAMS) {
    const dialect = DIALECTS[upstream];
    const { frames, whole } = SPELLINGS[upstream];

    it(`a ${upstream} stream cut at any bytes decodes to the same events`, () => {
      forAll(
        fc.tuple(turns, fc.integer({ min: 1, max: 200 }), fc.constantFrom('\n', '\r\n')),
        ([turn, size, lineEnd]) => {
          const stream = frames(turn, 'large').join('');
          const bytes = Buffer.from(stream.replaceAll('\n', lineEnd));
          const pieces = Array.from({ length: Math.ceil(bytes.length / size) }, (_, at) =>
            bytes.subarray(at * size, (at + 1) * size),
          );
          assert.deepEqual(withDeltasJoined(decodeStream(dialect, pieces)), decodeStream(dialect, [stream]));
        },
      );
    });

    it(`a collected ${upstream} stream equals the whole answer`, () => {
      forAll(turns, (turn) => {
        const streamed = withoutDrawnIds(collected(decodeStream(dialect, frames(turn, 'large'))));
        const atOnce = withoutDrawnIds(exchangeWith(dialect).decodeAnswer(overWire(whole(turn, 'large'))));
        assert.deepEqual([streamed.parts, streamed.finish], [atOnce.parts, atOnce.finish]);
      });
    });

    it(`a ${upstream} answer reaches every client with the same parts, reason and usage`, () => {
      forAll(turns, (turn) => {
        const events = decodeStream(dialect, frames(turn, 'large'));
        const reply = replyTo({ ...replyTo().request, extra: { stream_options: { include_usage: true } } });
        for (const client of CLIENTS.map((name) => DIALECTS[name])) {
          const streamed = collected(decodeStream(client, [client.streamEncoder(reply).push(events)]));
          const atOnce = exchangeWith(client).decodeAnswer(overWire(client.encodeAnswer(collected(events), reply)));
          assert.deepEqual([gist(streamed), gist(atOnce)], Array(2).fill(gist(collected(events))));
        }
      });
    });
  }

  for (const client of CLIENTS) {
    const dialect = DIALECTS[client];

    it(`a ${client} request keeps every field on its way to a ${client} upstream`, () => {
      forAll(requests[client], (body) => {
        assert.deepEqual(
          JSON.parse(String(Buffer.concat(exchangeWith(dialect, dialect.decodeRequest(body, noHeaders)).body))),
          body,
        );
      });
    });

    it(`a ${client} answer keeps every field on its way to a ${client} client, whole or streamed`, () => {
      forAll(answers[client], (body) => {
        const answer = exchangeWith(dialect).decodeAnswer(body);
        const reply = replyTo({ ...replyTo().request, extra: { stream_options: { include_usage: true } } });
        const streamed = collected(decodeStream(dialect, [dialect.streamEncoder(reply).push(answerEvents(answer))]));
        for (const each of [answer, streamed]) {
          const encoded = withoutNulls(dialect.encodeAnswer(each, reply));
          assert.deepEqual({ ...encoded, ...withoutNulls(body) }, encoded);
        }
      });
    });
  }
});
