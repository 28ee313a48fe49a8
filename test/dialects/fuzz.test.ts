import assert from 'node:assert/strict';
import fc from 'fast-check';
import { answerEvents } from '../../src/core/answer.ts';
import { GatewayError } from '../../src/core/errors.ts';
import type { StreamEvent } from '../../src/core/events.ts';
import { openaiCompletions } from '../../src/dialects/openai-chat/completions.ts';
import { createStoredResponses } from '../../src/dialects/openai-responses/stored.ts';
import { damaged, RUNS } from '../support/fuzz.ts';
import { answers, requests, turns } from './arbitraries.ts';
import { collected, DIALECTS, decodeStream, exchangeWith, noHeaders, replyTo } from './codecs.ts';
import { data, SPELLINGS, UPSTREAMS } from './frames.ts';
import { CLIENTS } from './support.ts';

function unlessRefused<T>(attempt: () => T, check: (error: GatewayError) => unknown): T | undefined {
  try {
    return attempt();
  } catch (error) {
    if (!(error instanceof GatewayError && check(error))) throw error;
    return undefined;
  }
}

const blamesNoField = ({ facts, kind }: GatewayError) => !facts.param && kind !== 'internal';
const INITIALS: Record<StreamEvent['type'], string> = {
  start: 's',
  open: '(',
  delta: 'd',
  close: ')',
  choice: 'c',
  finish: 'f',
};

/** Whatever a decoder lets through is a well-formed stream, which every client's encoder can write. */
function assertUsable(events: StreamEvent[] | undefined) {
  if (!events) return;
  assert.match(events.map(({ type }) => INITIALS[type]).join(''), /^s(\(d*\)|c)*f$/);
  for (const client of [...CLIENTS.map((name) => DIALECTS[name]), openaiCompletions]) {
    client.streamEncoder(replyTo()).push(events);
    client.encodeAnswer(collected(events), replyTo());
  }
  createStoredResponses().keep(collected(events), replyTo(), 'test');
}

describe('damaged input gets a clear error or a sound result', function () {
  this.timeout(60_000 + RUNS.numRuns * 100);
  const forAll = <T>(values: fc.Arbitrary<T>, check: (value: T) => void) => fc.assert(fc.property(values, check), RUNS);

  for (const client of CLIENTS) {
    it(`as a ${client} request`, () => {
      forAll(damaged(requests[client]), (body) => {
        const decode = () => DIALECTS[client].decodeRequest(body, noHeaders);
        const request = unlessRefused(decode, ({ status, facts }) => status === 400 && facts.param);
        if (!request) return;
        for (const upstream of Object.values(DIALECTS)) {
          const exchange = unlessRefused(
            () => exchangeWith(upstream, request),
            ({ kind }) => kind === 'unsupported',
          );
          if (exchange) JSON.parse(String(Buffer.concat(exchange.body)));
        }
        DIALECTS[client].streamEncoder(replyTo(request)).push([{ type: 'start' }, { type: 'finish', reason: 'stop' }]);
      });
    });
  }

  it('as a request for a text completion', () => {
    forAll(damaged(fc.constant({ model: 'large', prompt: ['a'], suffix: 'b', stop: ['c'], n: 1 })), (body) => {
      const request = unlessRefused(
        () => openaiCompletions.decodeRequest(body, noHeaders),
        ({ facts }) => facts.param,
      );
      if (request)
        assert.equal(
          typeof JSON.parse(String(Buffer.concat(exchangeWith(openaiCompletions, request).body))).prompt,
          'string',
        );
    });
  });

  for (const upstream of UPSTREAMS) {
    const dialect = DIALECTS[upstream];
    const { frames, whole } = SPELLINGS[upstream];
    const scripted = turns.map((turn) => whole(turn, 'large'));
    const bodies = upstream === 'ollama' ? scripted : fc.oneof(scripted, answers[upstream]);
    const streams = turns.map((turn) => frames(turn, 'large'));

    it(`as a whole ${upstream} answer`, () => {
      forAll(damaged(bodies), (body) => {
        assertUsable(unlessRefused(() => answerEvents(exchangeWith(dialect).decodeAnswer(body)), blamesNoField));
      });
    });

    it(`as the events of a ${upstream} stream`, () => {
      const payloads = streams.map((all) =>
        all.flatMap((frame) => /\{[^\n]*/.exec(frame) ?? []).map((json) => JSON.parse(json)),
      );
      const disordered = payloads.chain((all) =>
        fc.shuffledSubarray(all).map((picked) => [...picked, ...all.slice(-2)]),
      );
      forAll(fc.oneof(damaged(payloads), disordered), (events) => {
        const lines = [events]
          .flat()
          .map((event) => (upstream === 'ollama' ? `${JSON.stringify(event)}\n` : data(event)));
        assertUsable(unlessRefused(() => decodeStream(dialect, lines), blamesNoField));
      });
    });

    it(`as the bytes of a ${upstream} stream`, () => {
      forAll(fc.tuple(streams, fc.nat(), fc.nat(40), fc.uint8Array({ maxLength: 8 })), ([all, at, cut, put]) => {
        const bytes = Buffer.from(all.join(''));
        const from = at % bytes.length;
        const pieces = [bytes.subarray(0, from), put, bytes.subarray(from + cut)];
        assertUsable(unlessRefused(() => decodeStream(dialect, pieces), blamesNoField));
      });
    });
  }

  it("as an error's body", () => {
    const bodies = damaged(fc.constant({ error: { message: 'No.', type: 'overloaded_error', code: 529 } }));
    forAll(fc.tuple(fc.integer({ min: 300, max: 599 }), bodies), ([status, body]) => {
      const error = DIALECTS.chat.decodeError(status, JSON.stringify(body) ?? '<html>');
      assert.ok(error.message && error.status >= 400 && error.status < 600);
    });
  });
});
