import assert from 'node:assert/strict';
import { sendJson } from '../support/upstream.ts';
import { DONE, data } from './frames.ts';
import { sendFrames, useGateway } from './support.ts';

const GAP = { prompt: 'function add(a, b) {\n  ', suffix: '\n}' };
const usage = { prompt_tokens: 9, completion_tokens: 4, total_tokens: 13 };

describe('text completions', () => {
  const rig = useGateway();
  beforeEach(() =>
    rig.answerWith(({ path, body }, response) => {
      if (path === '/api/generate') {
        const last = { done: true, done_reason: 'length', prompt_eval_count: 9, eval_count: 4 };
        if (!body.stream) return sendJson(response, 200, { response: 'return a + b;', ...last });
        return sendFrames(
          response,
          [{ response: 'return a' }, { response: ' + b;' }, last].map((line) => `${JSON.stringify(line)}\n`),
        );
      }
      const piece = (text: string, finish_reason?: string) => ({ choices: [{ index: 0, text, finish_reason }] });
      if (!body.stream) return sendJson(response, 200, { ...piece('return a + b;', 'length'), usage });
      return sendFrames(response, [data(piece('return a')), data({ ...piece(' + b;', 'length'), usage }), DONE]);
    }),
  );

  for (const [model, path] of Object.entries({ 'chat/large': '/v1/completions', 'ollama/large': '/api/generate' })) {
    it(`fill a gap at ${path}, whole and streamed`, async () => {
      const { completions } = rig.gateway.openai;
      const whole = await completions.create({ model, ...GAP });
      assert.deepEqual([whole.object, whole.usage], ['text_completion', usage]);
      assert.deepEqual(whole.choices, [{ index: 0, text: 'return a + b;', logprobs: null, finish_reason: 'length' }]);

      const chunks = [];
      const stream = await completions.create({ model, ...GAP, stream: true, stream_options: { include_usage: true } });
      for await (const chunk of stream) chunks.push(chunk);
      assert.equal(chunks.map(({ choices }) => choices[0]?.text).join(''), 'return a + b;');
      assert.deepEqual([chunks.at(-2)?.choices[0]?.finish_reason, chunks.at(-1)?.usage], ['length', usage]);
      const sent = rig.upstream.requests.map(({ path, body: { prompt, suffix } }) => ({ path, prompt, suffix }));
      assert.deepEqual(sent, Array(2).fill({ path, ...GAP }));
    });
  }

  it('keep an empty prompt apart from its suffix, and personal data from the cloud', async () => {
    await rig.gateway.openai.completions.create({
      model: 'chat/large',
      prompt: [''],
      suffix: 'By jane.roe@fastmail.com',
    });
    assert.deepEqual([rig.sent().prompt, rig.sent().suffix], ['', 'By <EMAIL_001>']);
  });

  it('refuse tokens and several prompts', async () => {
    for (const prompt of [[1, 2], [7], ['a', 'b'], null]) {
      await assert.rejects(rig.gateway.openai.completions.create({ model: 'chat/large', prompt }), {
        status: 400,
        param: 'prompt',
      });
    }
    assert.deepEqual(rig.upstream.requests, []);
  });
});
