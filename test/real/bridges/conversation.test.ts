import assert from 'node:assert/strict';
import type { Script, Seen } from '../../support/upstream.ts';
import { type Bridged, KINDS, MODELS } from '../support/bridges.ts';
import { offeredTools, transcript } from '../support/transcript.ts';
import { ask, lastTurns, PARAMETERS, resultFor, tool, useBridged, user } from './support.ts';

const tools = [tool('read')];
const THOUGHT = 'The client never sends this back';

/** Reads a file that is named after the last thing it was told. */
const reader: Script = (request) => ({
  reasoning: THOUGHT,
  toolCalls: [{ name: 'read', input: { path: transcript(request).at(-1) } }],
});

/** The next request of a client that runs the tool, and echoes the answer without its reasoning. */
async function step(client: Pick<Bridged, 'openai'>, model: string, messages: any[], result: string) {
  const { tool_calls } = (await ask(client, model, messages, { tools })).message;
  return [...messages, { role: 'assistant', content: null, tool_calls }, resultFor(tool_calls![0]!, result)];
}

for (const kind of KINDS) {
  describe(`a conversation in the real ${kind} CLI`, () => {
    const gateway = useBridged();
    const model = MODELS[kind];
    const name = ({ headers, body }: Seen) => headers['x-claude-code-session-id'] ?? body.prompt_cache_key;
    /** Whether the last request came from the conversation of the first. Copilot names none, but seeds no reasoning. */
    function isLive() {
      const [first, last] = [gateway.upstream.requests[0]!, gateway.upstream.requests.at(-1)!];
      return kind === 'copilot' ? last.raw.includes(THOUGHT) : name(last) === name(first);
    }
    const visible = () => lastTurns(gateway).filter((line) => !line.startsWith('reasoning: '));
    beforeEach(() => Object.assign(gateway.upstream, { script: reader }));

    it('extends the upstream request with each of 20 turns', async () => {
      let messages: any[] = [{ role: 'system', content: 'Read on.' }, user('Start.')];
      for (let turn = 0; turn < 20; turn++) messages = await step(gateway, model, messages, `Page ${turn}.`);

      const unmarked = (key: string, value: unknown) => (key === 'cache_control' ? undefined : value);
      const prompts = gateway.upstream.requests.map(({ body }) =>
        JSON.stringify([body.tools, body.system, ...(body.messages ?? body.input)], unmarked).slice(0, -1),
      );
      assert.equal(prompts.length, 20);
      assert.ok(isLive());
      for (const [at, prompt] of prompts.slice(1).entries())
        assert.equal(prompt.slice(0, prompts[at]!.length), prompts[at]);
      assert.equal(prompts.at(-1)!.split(THOUGHT).length - 1, 19);
    });

    it('seeds a new one for a retry, with the same history', async () => {
      const messages = await step(gateway, model, [user('Retry.')], 'Page.');
      await ask(gateway, model, messages, { tools });
      const first = lastTurns(gateway);
      assert.ok(isLive());
      await ask(gateway, model, messages, { tools });
      assert.ok(!isLive());
      assert.deepEqual(lastTurns(gateway), first);
    });

    it('seeds a new one for another caller, system prompt, tool list or history', async () => {
      const messages = await step(gateway, model, [user('Original.')], 'Page.');
      gateway.upstream.script = () => 'Done.';
      const others = {
        caller: async () => ask(await gateway.connect('other'), model, messages, { tools }),
        system: () => ask(gateway, model, [{ role: 'system', content: 'New.' }, ...messages], { tools }),
        tools: () => ask(gateway, model, messages, { tools: [...tools, tool('write')] }),
        history: () => ask(gateway, model, messages.with(0, user('Edited.')), { tools }),
      };
      for (const [changed, send] of Object.entries(others)) {
        await send();
        assert.ok(!isLive(), changed);
      }
      assert.equal(visible()[0], 'user: Edited.');
      await ask(gateway, model, messages, { tools });
      assert.ok(isLive());
    });

    it('keeps concurrent conversations apart, also twins', async () => {
      const loop = async (name: string) => {
        let messages: any[] = [user('Same start.')];
        for (let turn = 0; turn < 4; turn++) messages = await step(gateway, model, messages, name);
        return messages.flatMap((message) => message.tool_calls ?? []).map((call) => call.function.arguments);
      };
      const names = ['ann', 'bob', 'cyd'];
      const paths = (name: string) => ['user: Same start.', ...Array(3).fill(`result: ${name}`)];
      assert.deepEqual(
        await Promise.all(names.map(loop)),
        names.map((name) => paths(name).map((path) => JSON.stringify({ path }))),
      );
      for (const { raw } of gateway.upstream.requests) assert.ok(new Set(raw.match(/"(ann|bob|cyd)"/g)).size <= 1);
    });

    it('takes the results of parallel calls in any order, with a remark after them, then a follow-up', async () => {
      const calls = ['a', 'b'].map((path) => ({ id: `call_${path}`, name: 'read', input: { path } }));
      gateway.upstream.script = () => ({ reasoning: THOUGHT, toolCalls: calls });
      const { tool_calls } = (await ask(gateway, model, 'Read both.', { tools })).message;
      const results = [resultFor(calls[1]!, 'B'), resultFor(calls[0]!, 'A')];
      const messages = [user('Read both.'), { role: 'assistant', tool_calls }, ...results, user('Hurry.')];
      gateway.upstream.script = () => 'Done.';
      await ask(gateway, model, messages, { tools });
      await ask(gateway, model, [...messages, { role: 'assistant', content: 'Done.' }, user('Thanks.')], { tools });

      assert.ok(isLive());
      assert.equal(gateway.upstream.requests.length, 3);
      assert.deepEqual(visible().slice(3, 5).sort(), ['result: A', 'result: B']);
      assert.deepEqual(visible().slice(5), ['user: Hurry.', 'assistant: Done.', 'user: Thanks.']);
    });

    it('seeds a history that begins with a single character', async () => {
      await ask(gateway, model, [user('?'), { role: 'assistant', content: 'Yes?' }, user('Go.')], { tools });
      assert.equal(gateway.upstream.requests.length, 1);
      assert.deepEqual(visible(), ['user: ?', 'assistant: Yes?', 'user: Go.']);
    });

    it('offers a tool whose schema names no type', async () => {
      const read = { type: 'function', function: { name: 'read', parameters: { anyOf: [PARAMETERS] } } };
      await ask(gateway, model, 'Read.', { tools: [read] });
      assert.equal(offeredTools(gateway.upstream.requests[0]!)[0]?.name, 'read');
    });

    it('tells the model that a tool failed', async () => {
      const ownTools = [{ name: 'read', input_schema: { type: 'object' as const } }];
      const send = (messages: any[]) =>
        gateway.anthropic.messages.create({ model, max_tokens: 99, tools: ownTools, messages });
      const { content } = await send([user('Fail.')]);
      const failure = {
        type: 'tool_result',
        tool_use_id: (content.at(-1) as any).id,
        content: 'No file.',
        is_error: true,
      };
      await send([user('Fail.'), { role: 'assistant', content }, user([failure])]);
      assert.equal(gateway.upstream.requests.length, 2);
      assert.match(lastTurns(gateway).at(-1)!, /No file\./);
      assert.match(gateway.upstream.requests[1]!.raw, /"is_error":true|The tool failed/);
    });
  });
}
