import assert from 'node:assert/strict';
import { WIRES } from '../../support/wires.ts';
import { KINDS, MODELS } from '../support/bridges.ts';
import { offeredTools, transcript } from '../support/transcript.ts';
import { ask, lastTurns, PARAMETERS, PIXEL, resultFor, tool, useBridged, user } from './support.ts';

const picture = { type: 'image', source: { type: 'base64', media_type: 'image/png', data: PIXEL } } as const;

for (const kind of KINDS) {
  describe(`the real ${kind} CLI as a plain model`, () => {
    const gateway = useBridged();
    const model = MODELS[kind];
    const seen = () => gateway.upstream.requests.at(-1)!;

    it('is listed with its models', async () => {
      const { data } = await gateway.openai.models.list();
      assert.ok(data.some(({ id }) => id === model));
    });

    it('streams a token before the upstream has sent the next, and reports its usage', async () => {
      let release = () => {};
      gateway.upstream.script = ({ path, body }, response) => {
        const wire = Object.entries(WIRES).find(([ending]) => path.endsWith(ending))![1];
        const frames = wire.frames({ text: ['Grüße ', '🌍'], usage: { input: 120, output: 9 } }, body.model);
        const second = frames.findIndex((frame) => frame.includes('🌍'));
        response.writeHead(200, { 'content-type': 'text/event-stream' }).write(frames.slice(0, second).join(''));
        release = () => response.end(frames.slice(second).join(''));
      };
      const pieces: string[] = [];
      const stream = gateway.anthropic.messages.stream({ model, max_tokens: 99, messages: [user('Hi.')] });
      stream.once('text', () => release()).on('text', (piece) => pieces.push(piece));
      const { usage, stop_reason } = await stream.finalMessage();
      assert.deepEqual(pieces, ['Grüße ', '🌍']);
      assert.deepEqual([stop_reason, usage.input_tokens, usage.output_tokens], ['end_turn', 120, 9]);
    });

    it("shows the model the caller's system prompt, tools and history, and next to nothing else", async () => {
      const call = { id: 'call_1', type: 'function', function: { name: 'read', arguments: '{"path":"a"}' } };
      const messages = [
        { role: 'system', content: 'Be brief.' },
        user('Read a.'),
        { role: 'assistant', content: 'Reading.', tool_calls: [call] },
        resultFor(call, 'It says 42.'),
        { role: 'assistant', content: 'It is 42.' },
        user('Sure?'),
      ];
      await ask(gateway, model, messages, { tools: [tool('read')] });
      const vendors = /^system: (x-anthropic-billing-header|You are a Claude agent, built on)/;
      assert.deepEqual(
        transcript(seen()).filter((line) => !vendors.test(line)),
        [
          'system: Be brief.',
          'user: Read a.',
          'assistant: Reading.',
          'call: read {"path":"a"}',
          'result: It says 42.',
          'assistant: It is 42.',
          'user: Sure?',
        ],
      );
      assert.deepEqual(offeredTools(seen()), [{ name: 'read', description: 'Runs read.', schema: PARAMETERS }]);
    });

    it('adds no prompt and no tool to a bare question', async () => {
      await ask(gateway, model, 'Hi.');
      assert.deepEqual(lastTurns(gateway), ['user: Hi.']);
      assert.deepEqual(offeredTools(seen()), []);
      assert.ok(transcript(seen()).join('').length < 200, transcript(seen()).join('\n'));
    });

    it('carries an image in the prompt, in the history and in a tool result', async () => {
      const images = () => lastTurns(gateway).filter((line) => line === `image: ${PIXEL}`).length;
      const tools = [{ name: 'look', input_schema: PARAMETERS as any }];
      const messages: any[] = [user([{ type: 'text', text: 'What is this?' }, picture])];
      const send = () => gateway.anthropic.messages.create({ model, max_tokens: 99, tools, messages });
      gateway.upstream.script = () => ({ toolCalls: [{ id: 'call_1', name: 'look', input: { path: 'a' } }] });
      messages.push({ role: 'assistant', content: (await send()).content });
      assert.equal(images(), 1);
      messages.push(user([{ type: 'tool_result', tool_use_id: 'call_1', content: [picture] }]));
      gateway.upstream.script = () => 'A pixel.';
      for (const conversation of ['live', 'seeded']) {
        await send();
        assert.equal(images(), 2, conversation);
      }
    });

    it('never serves a call with the set-up of the one before', async () => {
      for (const name of ['one', 'one', 'two']) {
        await ask(gateway, model, [{ role: 'system', content: name }, user(name)], { tools: [tool(name)] });
        assert.deepEqual(transcript(seen()).slice(-2), [`system: ${name}`, `user: ${name}`]);
        assert.deepEqual(
          offeredTools(seen()).map((each) => each.name),
          [name],
        );
      }
    });

    it('passes on reasoning and the effort', async () => {
      gateway.upstream.script = () => ({ reasoning: 'Let me see.', text: 'Four.' });
      const { message } = await ask(gateway, model, 'Two and two?', { reasoning_effort: 'high' });
      assert.deepEqual([(message as any).reasoning_content, message.content], ['Let me see.', 'Four.']);
      const { output_config, reasoning, reasoning_effort } = seen().body;
      assert.equal(output_config?.effort ?? reasoning?.effort ?? reasoning_effort, 'high');
    });

    it('passes on a JSON schema', async () => {
      gateway.upstream.script = () => '{"path":"a"}';
      const schema = { ...PARAMETERS, additionalProperties: false };
      const response_format = { type: 'json_schema', json_schema: { name: 'file', schema, strict: true } };
      assert.equal((await ask(gateway, model, 'Name a file.', { response_format })).message.content, '{"path":"a"}');
      const { body } = seen();
      assert.deepEqual(
        (body.output_config?.format ?? body.text?.format ?? body.response_format.json_schema).schema,
        schema,
      );
    });

    it('gives back calls to tools whose names the CLI has, reserves or refuses', async () => {
      const names = [
        'Agent',
        'Task',
        'Bash',
        'bash',
        'view',
        'exec_command',
        'apply_patch',
        'mcp__files__read',
        'files.read',
      ];
      gateway.upstream.script = (request) => ({
        toolCalls: offeredTools(request).map(({ name, description }) => ({ name, input: { path: description } })),
      });
      const tools = names.map((name) => tool(name, name));
      const { message } = await ask(gateway, model, 'Use them all.', { tools });
      const calls = message.tool_calls!.map(({ function: call }: any) => [call.name, JSON.parse(call.arguments).path]);
      assert.deepEqual(calls.sort(), names.map((name) => [name, name]).sort());
    });

    it('cuts nothing from a long system prompt, tool description, tool result or history', async () => {
      const long = (word: string, count: number) => Array.from({ length: count }, (_, at) => `${word}-${at}`).join(' ');
      const [system, description, result] = [long('rule', 20_000), long('hint', 2000), long('line', 30_000)];
      const chat = Array.from({ length: 100 }, (_, at) => ({
        role: at % 2 ? 'assistant' : 'user',
        content: long(`turn${at}`, 600),
      }));
      const messages: any[] = [{ role: 'system', content: system }, ...chat, user('Read.')];
      const tools = [tool('read', description)];
      gateway.upstream.script = () => ({ toolCalls: [{ name: 'read', input: { path: 'a' } }] });
      const { message } = await ask(gateway, model, messages, { tools });
      await ask(gateway, model, [...messages, message, resultFor(message.tool_calls![0]!, result)], { tools });

      const lines = new Set(transcript(seen()));
      const expected = [...messages, { role: 'result', content: result }].map(
        ({ role, content }) => `${role}: ${content}`,
      );
      assert.deepEqual(
        expected.filter((line) => !lines.has(line)).map((line) => line.slice(0, 30)),
        [],
      );
      assert.equal(offeredTools(seen())[0]!.description, description);
    });

    it('ends at a stop sequence', async () => {
      gateway.upstream.script = () => ({ text: ['One, two', ', th', 'ree, four'] });
      const { message, finish_reason } = await ask(gateway, model, 'Count.', { stop: ['three'] });
      assert.deepEqual([message.content, finish_reason], ['One, two, ', 'stop']);
    });

    it('caps the output, at the vendor or in the gateway', async () => {
      gateway.upstream.script = ({ body }) =>
        body.max_tokens === 2 ? { text: 'abcdefgh', cutOff: true } : 'abcdefghijklmnop';
      const { message, finish_reason } = await ask(gateway, model, 'Spell.', { max_tokens: 2 });
      assert.deepEqual([message.content, finish_reason], ['abcdefgh', 'length']);
    });

    it('names what it cannot carry, and refuses what would change the answer', async () => {
      const post = (more: object) =>
        gateway.request('POST', '/v1/chat/completions', { model, messages: [user('Hi.')], ...more });
      assert.equal(
        (await post({ temperature: 0.3, seed: 1 })).headers.get('x-gateway-dropped')?.replace(' ', ''),
        'temperature,seed',
      );
      assert.equal((await post({ n: 2 })).status, 400);
      assert.equal(gateway.upstream.requests.length, 1);
    });

    it('cancels the upstream call when the client hangs up', async () => {
      gateway.upstream.script = () => ({ text: ['a', 'b', 'c', 'd'], frames: 4 });
      const stream = await gateway.openai.chat.completions.create({ model, messages: [user('Go on.')], stream: true });
      for await (const chunk of stream) if (chunk.choices[0]?.delta.content) break;
      assert.equal(await seen().closed, false);
    });
  });
}
