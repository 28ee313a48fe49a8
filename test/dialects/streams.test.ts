import assert from 'node:assert/strict';
import { mock } from 'node:test';
import { sendJson } from '../support/upstream.ts';
import { chunk, DONE, data, eventsOf, SPELLINGS } from './frames.ts';
import { SDKS } from './sdks.ts';
import { CLIENTS, sendFrames, useGateway } from './support.ts';

const fragment = (index: number | undefined, text: string, id?: string) => ({
  index,
  id,
  function: { name: id && 'read', arguments: text },
});
const calls = (...tool_calls: object[]) => chunk({ tool_calls });
const BOTH = ['a', 'b'].map((id) => ({ id, name: 'read', input: { path: id } }));
const [A, B] = ['{"path":"a"}', '{"path":"b"}'];
const question = [{ role: 'user', content: 'Go.' }];

const TWO_CALLS = {
  'fragments that alternate': [
    calls(fragment(0, '{"pa', 'a')),
    calls(fragment(1, B, 'b')),
    calls(fragment(0, 'th":"a"}')),
    chunk({}, 'tool_calls'),
    DONE,
  ],
  'one chunk with both calls and the finish': [
    chunk({ tool_calls: [fragment(0, A, 'a'), fragment(1, B, 'b')] }, 'tool_calls'),
  ],
  'calls with no index that finish with stop': [
    calls(fragment(undefined, A, 'a')),
    calls(fragment(undefined, B, 'b')),
    chunk({}, 'stop'),
    DONE,
  ],
  'calls that share an index': [calls(fragment(0, A, 'a')), calls(fragment(0, B, 'b')), DONE],
};

describe("an upstream's stream", () => {
  const rig = useGateway();
  const streamOf = (frames: (string | Uint8Array)[]) => rig.answerWith((_, response) => sendFrames(response, frames));

  for (const client of CLIENTS) {
    const { ask, reasons } = SDKS[client];
    const hear = (upstream = 'chat') => ask(rig.gateway, `${upstream}/large`, question, true);

    for (const [shape, frames] of Object.entries(TWO_CALLS)) {
      it(`gives a ${client} client two whole calls from ${shape}`, async () => {
        streamOf(frames);
        const heard = await hear();
        assert.deepEqual([heard.calls, heard.reason], [BOTH, reasons.tools]);
      });
    }

    it(`tells a ${client} client that a call was cut off`, async () => {
      streamOf([calls(fragment(0, A, 'a')), chunk({}, 'length'), DONE]);
      assert.equal((await hear()).reason, reasons.length);
    });

    it(`gives a ${client} client whole characters from single bytes`, async () => {
      streamOf(
        [...Buffer.from(chunk({ content: 'é日🙂' }, 'stop').replaceAll('\n', '\r\n'))].map((byte) =>
          Uint8Array.of(byte),
        ),
      );
      assert.equal((await hear()).text, 'é日🙂');
    });

    it(`gives a ${client} client the text of an item that was never announced`, async () => {
      const frames = SPELLINGS.responses.frames({ text: ['One ', 'two'], toolCalls: BOTH }, 'large');
      streamOf(frames.filter((frame) => !/^event: .*(added|created|done)/.test(frame)));
      const heard = await hear('responses');
      assert.deepEqual([heard.text, heard.calls], ['One two', BOTH]);
    });

    it(`raises an error that arrives inside a 200 at a ${client} client`, async () => {
      streamOf([chunk({ content: 'One' }), data({ error: { code: 502, message: 'The provider fell over.' } }), DONE]);
      await assert.rejects(hear(), /The provider fell over/);
    });

    it(`keeps a ${client} client waiting through a silence, with frames that its SDK passes over`, async () => {
      mock.timers.enable({ apis: ['setInterval'] });
      try {
        rig.answerWith(() => {
          mock.timers.tick(31_000);
          return 'At last.';
        });
        const { text } = await rig.call(client, 'chat/large', { stream: true });
        assert.match(text, /^(: keep-alive\n\n|event: ping\ndata: \{"type":"ping"\}\n\n){2}/);
        assert.equal((await hear()).text, 'At last.');
      } finally {
        mock.timers.reset();
      }
    });
  }

  it('keeps apart calls that share an index and have no id', async () => {
    const whole = (text: string) => calls({ index: 0, id: '', function: { name: 'read', arguments: text } });
    streamOf([whole(A), whole(B), whole(''), 'data: [DONE] \n\n']);
    const heard = await SDKS.anthropic.ask(rig.gateway, 'chat/large', question, true);
    assert.deepEqual(
      heard.calls.map(({ input }: any) => input.path),
      ['a', 'b'],
    );
  });

  it('loses nothing to a byte-order mark or to a ping that is not JSON', async () => {
    const mark = [...Buffer.from('\ufeff')].map((byte) => Uint8Array.of(byte));
    streamOf([...mark, chunk({ content: 'One' }), 'event: ping\ndata: ping\n\n', chunk({ content: ' two' }, 'stop')]);
    assert.equal((await SDKS.chat.ask(rig.gateway, 'chat/large', question, true)).text, 'One two');
  });

  it('is a failure where its finish reason says so', async () => {
    for (const reason of ['insufficient_system_resource', 'function_call_filter: MALFORMED_FUNCTION_CALL']) {
      streamOf([chunk({ content: 'One' }), chunk({}, reason), DONE]);
      await assert.rejects(SDKS.chat.ask(rig.gateway, 'chat/large', question, true), new RegExp(reason));
    }
  });

  it("keeps the finish reason of a refusal and of the older API's function call", async () => {
    for (const [delta, reason] of [
      [{ refusal: 'No.' }, 'stop'],
      [{ function_call: { name: 'read', arguments: A } }, 'function_call'],
    ] as const) {
      streamOf([chunk(delta), chunk({}, reason), DONE]);
      assert.equal((await rig.call('chat', 'chat/large')).answer.choices[0].finish_reason, reason);
      const { text } = await rig.call('chat', 'chat/large', { stream: true });
      assert.equal(eventsOf(text).at(-1).choices[0].finish_reason, reason);
    }
  });

  it('has no delta after its block has stopped', async () => {
    streamOf(TWO_CALLS['fragments that alternate']);
    const { text } = await rig.call('anthropic', 'chat/large', { stream: true });
    const order = eventsOf(text)
      .filter((event) => 'index' in event)
      .map(({ type, index }) => `${index} ${type.slice(14)}`);
    assert.deepEqual([...new Set(order)], ['0 start', '0 delta', '0 stop', '1 start', '1 delta', '1 stop']);
    assert.ok(order.lastIndexOf('0 delta') < order.indexOf('0 stop'));
  });

  it('starts with an estimate of the prompt, and ends with the real counts', async () => {
    rig.answerWith(() => ({ text: 'Yes.', usage: { input: 1234, output: 56 } }));
    const events = eventsOf(
      (await rig.call('anthropic', 'chat/large', { stream: true, system: 'word '.repeat(800) })).text,
    );
    assert.ok(Math.abs(events[0].message.usage.input_tokens - 1000) < 50);
    assert.deepEqual([events.at(-2).usage.input_tokens, events.at(-2).usage.output_tokens], [1234, 56]);
  });

  it('has a usage chunk only for a chat client that asked for one', async () => {
    const { text, sent } = await rig.call('chat', 'chat/large', { stream: true });
    assert.deepEqual(sent.stream_options, { include_usage: true });
    assert.ok(eventsOf(text).every(({ choices }) => choices.length === 1) && text.endsWith(DONE));
  });

  it('keeps several choices apart', async () => {
    const piece = (index: number, content: string, finish_reason?: string) =>
      data({ choices: [{ index, delta: { content }, finish_reason }] });
    streamOf([piece(1, 'B'), piece(0, 'A'), piece(1, 'b', 'length'), piece(0, 'a', 'stop'), DONE]);
    const body = { model: 'chat/large', n: 2, messages: question as any };
    const { choices } = await rig.gateway.openai.chat.completions.stream(body).finalChatCompletion();
    assert.deepEqual(
      choices.map(({ message, finish_reason }) => [message.content, finish_reason]),
      [
        ['Aa', 'stop'],
        ['Bb', 'length'],
      ],
    );
  });

  it('is cancelled once a stop sequence has ended the answer', async () => {
    rig.answerWith(() => ({ text: ['One END', ' more'], frames: 4 }));
    await rig.call('chat', 'responses/large', { stream: true, stop: 'END' });
    assert.equal(await rig.upstream.requests[0]!.closed, false);
  });

  it('is a 502, not a blame on the caller, when it is malformed', async () => {
    rig.answerWith((_, response) => sendJson(response, 200, { content: [{ type: 'tool_use', id: 7 }] }));
    const response = await rig.post('chat', 'anthropic/large');
    assert.equal(response.status, 502);
    assert.match(await response.text(), /malformed: content\[0\]\.id/);
  });
});
