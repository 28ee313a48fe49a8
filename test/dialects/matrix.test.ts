import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { sendJson } from '../support/upstream.ts';
import { SPELLINGS, UPSTREAMS, type UpstreamName } from './frames.ts';
import { SDKS, SYSTEM } from './sdks.ts';
import { CLIENTS, SCHEMA, sendFrames, useGateway } from './support.ts';

const PIECES = ['Let me ', 'look: "é', '" 日本\n', '🙂'];
const PATHS = ['a.txt', 'b "ü".txt'];
const THOUGHT = 'I should read both.';

/** The model's turn and the results, as each vendor's API documents them. */
function expectedTurns(upstream: UpstreamName, ids: string[]): unknown[] {
  const text = PIECES.join('');
  const calls = PATHS.map((path, at) => ({ id: ids[at], input: { path }, result: `Contents of ${path}` }));
  const json = (input: object) => ({ name: 'read', arguments: JSON.stringify(input) });
  const spellings = {
    chat: [
      {
        role: 'assistant',
        content: text,
        reasoning_content: THOUGHT,
        tool_calls: calls.map(({ id, input }) => ({ id, type: 'function', function: json(input) })),
      },
      ...calls.map(({ id, result }) => ({ role: 'tool', tool_call_id: id, content: result })),
    ],
    responses: [
      { type: 'reasoning', summary: [{ type: 'summary_text', text: THOUGHT }], encrypted_content: 'ZW5jcnlwdGVk' },
      { type: 'message', role: 'assistant', content: [{ type: 'output_text', text }] },
      ...calls.map(({ id, input }) => ({ type: 'function_call', call_id: id, ...json(input) })),
      ...calls.map(({ id, result }) => ({ type: 'function_call_output', call_id: id, output: result })),
    ],
    anthropic: [
      {
        role: 'assistant',
        content: [
          { type: 'thinking', thinking: THOUGHT, signature: 'c2lnbmF0dXJl' },
          { type: 'text', text },
          ...calls.map(({ id, input }) => ({ type: 'tool_use', id, name: 'read', input })),
        ],
      },
      {
        role: 'user',
        content: calls.map(({ id, result }) => ({ type: 'tool_result', tool_use_id: id, content: result })),
      },
    ],
    ollama: [
      {
        role: 'assistant',
        content: text,
        thinking: THOUGHT,
        tool_calls: calls.map(({ id, input }) => ({ id, function: { name: 'read', arguments: input } })),
      },
      ...calls.map(({ id, result }) => ({ role: 'tool', content: result, tool_call_id: id, tool_name: 'read' })),
    ],
  };
  return spellings[upstream];
}

/** Leaves out what an SDK or a vendor adds to a turn, which goes back in its own dialect. */
function essence(turns: any[]) {
  const added = ['refusal', 'parsed', 'parsed_arguments', 'annotations', 'logprobs', 'status'];
  const isAdded = (key: string, value: any) => added.includes(key) || (key === 'id' && /^(rs|msg|fc)_/.test(value));
  return JSON.parse(JSON.stringify(turns, (key, value) => (isAdded(key, value) ? undefined : value)));
}

describe('every client on every upstream', () => {
  const rig = useGateway();
  const question = { role: 'user', content: 'Read both files.' };
  const pairs = CLIENTS.flatMap((client) => UPSTREAMS.map((upstream) => ({ client, upstream })));

  for (const { client, upstream } of pairs) {
    const sdk = SDKS[client];
    const ask = (history: any[], stream: boolean) => sdk.ask(rig.gateway, `${upstream}/large`, history, stream);

    for (const stream of [false, true]) {
      describe(`${client} on ${upstream}, ${stream ? 'streamed' : 'whole'}`, () => {
        it('finishes a turn with two tool calls, and begins the next request with the bytes of the last', async () => {
          const toolCalls = PATHS.map((path) => ({
            id: `call_${randomUUID().slice(0, 23)}`,
            name: 'read',
            input: { path },
          }));
          rig.answerWith(() => ({ reasoning: THOUGHT, text: PIECES, toolCalls, usage: { input: 120, output: 34 } }));
          const { turn, ...first } = await ask([question], stream);
          assert.deepEqual(first, {
            text: PIECES.join(''),
            calls: toolCalls,
            reason: sdk.reasons.tools,
            usage: [120, 34],
          });

          rig.answerWith(() => 'Done.');
          const second = await ask([question, ...turn, ...sdk.results(first.calls)], stream);
          assert.deepEqual([second.text, second.calls, second.reason], ['Done.', [], sdk.reasons.stop]);

          const [before, after] = rig.upstream.requests;
          assert.ok(after!.raw.startsWith(before!.raw.slice(0, -']}'.length)), `${before!.raw}\n${after!.raw}`);
          for (const text of [SYSTEM, question.content, SCHEMA]) assert.ok(before!.raw.includes(JSON.stringify(text)));
          const history = ({ body }: any) => body.messages ?? body.input;
          const expected = expectedTurns(
            upstream,
            first.calls.map(({ id }) => id),
          );
          assert.deepEqual(essence(history(after).slice(history(before).length)), expected);
        });

        it('reports an answer that hit the token limit', async () => {
          rig.answerWith(() => ({ text: 'It was', cutOff: true }));
          const { text, reason } = await ask([question], stream);
          assert.deepEqual([text, reason], ['It was', sdk.reasons.length]);
        });
      });
    }

    describe(`${client} on ${upstream}, failing`, () => {
      it('raises an error, and records one, when the stream stops short', async () => {
        const frames = SPELLINGS[upstream].frames({ text: Array(60).fill('word ') }, 'large');
        rig.answerWith((_, response) => sendFrames(response, frames.slice(0, 40)));
        await assert.rejects(ask([question], true), /ended its answer before it was complete/);
        const { calls } = await rig.gateway.json('GET', '/api/dashboard/calls?limit=1');
        assert.equal(calls[0].status, 'error');
      });

      it('keeps the status and the wording on which the client shortens its history', async () => {
        const overflows = {
          chat: { error: { message: "This model's maximum context length is 8192 tokens." } },
          responses: { error: { message: 'Your input exceeds the context window.', code: 'context_length_exceeded' } },
          anthropic: { type: 'error', error: { type: 'invalid_request_error', message: 'prompt is too long: 9 > 8' } },
          ollama: { error: 'the input length exceeds the context length' },
        };
        rig.answerWith((_, response) => sendJson(response, 400, overflows[upstream]));
        const wording =
          client === 'anthropic' ? { message: /prompt is too long/ } : { code: 'context_length_exceeded' };
        await assert.rejects(ask([question], true), { status: 400, ...wording });
      });
    });
  }
});
