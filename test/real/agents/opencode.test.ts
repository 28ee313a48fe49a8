import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { ask, bridgedForTest, PARAMETERS, resultFor, tool, user } from '../bridges/support.ts';
import { plant, program } from '../support/programs.ts';
import { offeredTools } from '../support/transcript.ts';
import { doctorOn, lastShown, MODELS, plantProgram, providersFor, shown, useAgent } from './support.ts';

describe("the real opencode with the caller's tools", () => {
  const { gateway, upstreamDoes, model } = useAgent('opencode');
  const tools = [tool('look'), tool('bash')];

  it('hands each call to the client, and extends its last request with their results', async () => {
    const messages: any[] = [user('Go.')];
    for (let turn = 0; turn < 5; turn++) {
      const paths = [`${turn}a`, `${turn}b`];
      upstreamDoes(() => ({ reasoning: 'Hm.', toolCalls: paths.map((path) => ({ name: 'look', input: { path } })) }));
      const { message, finish_reason } = await ask(gateway, model, messages, { tools });
      const calls = message.tool_calls as any[];
      assert.equal(finish_reason, 'tool_calls');
      assert.deepEqual(
        calls.map((call) => JSON.parse(call.function.arguments).path),
        paths,
      );
      messages.push(message, ...calls.map((call) => resultFor(call, `Seen ${call.id}`)));
    }
    const { requests } = gateway.upstream;
    assert.equal(requests.length, 5);
    assert.deepEqual(offeredTools(requests[0]!).at(-1), {
      name: 'look',
      description: 'Runs look.',
      schema: PARAMETERS,
    });
    for (const [at, { body }] of requests.slice(1).entries()) {
      assert.deepEqual(body.input.slice(0, requests[at]!.body.input.length), requests[at]!.body.input);
    }
    const kinds = shown(requests[1]!).map((line) => line.split(':')[0]);
    assert.deepEqual(kinds, ['user', 'reasoning', 'call', 'call', 'result', 'result']);
  });

  it('seeds a history that it has not seen, and cuts no result', async () => {
    const call = { id: 'call_1', type: 'function', function: { name: 'look', arguments: '{"path":"a"}' } };
    const result = 'A line.\n'.repeat(40_000);
    await ask(
      gateway,
      model,
      [user('Go.'), { role: 'assistant', tool_calls: [call] }, resultFor(call, result), user('And?')],
      { tools },
    );
    assert.ok(lastShown(gateway).join() === `user: Go.,call: look {"path":"a"},result: ${result},user: And?`);
  });

  it('leaves a tool with the name of one of its own to the client', async () => {
    const made = join(gateway.home, 'made');
    upstreamDoes((request) => {
      const { name } = offeredTools(request).find(({ description }) => description === 'Runs bash.')!;
      return { toolCalls: [name, 'bash'].map((name) => ({ name, input: { command: `touch ${made}` } })) };
    });
    const { message } = await ask(gateway, model, 'Go.', { tools });
    assert.deepEqual(
      message.tool_calls!.map((call: any) => call.function.name),
      ['bash', 'bash'],
    );
    assert.equal(offeredTools(gateway.upstream.requests[0]!).length, 2);
    assert.ok(!existsSync(made));
  });

  it('passes on the reasoning effort', async () => {
    await ask(gateway, model, 'Go.', { reasoning_effort: 'high' });
    assert.equal(gateway.upstream.requests[0]!.body.reasoning.effort, 'high');
  });

  it('refuses a model that it does not have', () =>
    assert.rejects(ask(gateway, 'opencode/openai/ghost', 'Go.'), { status: 404 }));
});

describe('the real opencode', () => {
  it("offers the models of the user's own logins, and of no key that is merely around", async () => {
    const gateway = await bridgedForTest({
      providers: () => ({ opencode: { kind: 'opencode' } }),
      async prepare(home) {
        await plant(home, { '.local/share/opencode/auth.json': { anthropic: { type: 'api', key: 'made-up' } } });
        return { OPENAI_API_KEY: 'stray' };
      },
    });
    assert.ok((await doctorOn(gateway, 'opencode')).ok);
    const ids = (await gateway.openai.models.list()).data.map(({ id }) => id);
    assert.ok(ids.some((id) => id.startsWith('opencode/anthropic/')));
    assert.ok(!ids.some((id) => id.startsWith('opencode/openai/')));
  });

  it('is refused where it does not load the plugin that locks it down', async () => {
    const gateway = await bridgedForTest({
      providers: (url, home) => ({
        opencode: {
          ...providersFor('opencode')(url).opencode,
          command: join(home, 'program'),
          models: ['openai/gpt-5.4'],
        },
      }),
      prepare: (home) => plantProgram(home, `OPENCODE_PURE=1 exec '${program('opencode')}' "$@"`),
    });
    await assert.rejects(ask(gateway, MODELS.opencode, 'Hi'), { status: 424, message: /cannot be locked down/ });
    assert.deepEqual(gateway.upstream.requests, []);
  });
});
