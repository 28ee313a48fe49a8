import assert from 'node:assert/strict';
import { join } from 'node:path';
import { everythingOnDisk } from '../../support/gateway.ts';
import { type Script, sendJson } from '../../support/upstream.ts';
import { ask, PIXEL, tool, user } from '../bridges/support.ts';
import { sealedEnv } from '../support/programs.ts';
import { effects, furnish, unlocked } from './furnish.ts';
import { doctorOn, type Kind, lastShown, MODELS, runCommand, shown, toolNames, useAgent } from './support.ts';

const system = (content: string) => ({ role: 'system', content });
const refusal =
  (code: number, message: string): Script =>
  (_, response) =>
    sendJson(response, code, { error: { code, message } });

/** What the upstream does, after which an agent would ask again by itself, and what the client must get. */
const MISHAPS: Record<string, [Script, RegExp]> = {
  'a cut-off answer': [() => ({ text: 'Half', cutOff: true, usage: { input: 5, output: 65_536 } }), /^length Half$/],
  'a broken stream': [
    (_, response) => void response.writeHead(200, { 'content-type': 'text/event-stream' }).end(': bye\n\n'),
    /^502 upstream/,
  ],
  'a dropped connection': [(_, response) => void response.destroy(), /^50[23] /],
  'a server error': [refusal(500, 'It broke.'), /^50[23] .*It broke/],
  'a rate limit': [refusal(429, 'Rate limit reached.'), /^429 rate_limit.*Try again shortly/],
  'a plan that is used up': [refusal(429, 'You exceeded your current quota.'), /^429 \w*quota.*Wait for the plan/],
  'a bad request': [refusal(400, 'Odd field.'), /^400 invalid_request.*Odd field/],
  'an overflow': [refusal(400, 'prompt is too long: 300000 tokens > 200000 maximum'), /^400 context_.*too long/],
  'a refusal to serve': [refusal(403, 'Not for this use.'), /^403 refused.*Not for this use.*https:/],
  // Last, since it ends the process.
  'a rejected key': [refusal(401, 'Expired.'), /^424 signed_out.*Expired.*key/],
};

for (const kind of Object.keys(MODELS) as Kind[]) {
  describe(`the real ${kind} as a plain model, in a home with hooks, servers, skills and instructions`, () => {
    const { gateway, upstreamDoes, model } = useAgent(kind, furnish);
    const inHome = (path: string) => join(gateway.home, path);

    it('is found ready by doctor, with its version, and answers its test call', async () => {
      const { ok, status } = await doctorOn(gateway, kind, true);
      assert.ok(ok, status.problem);
      assert.match(status.version, /^\d+\.\d+/);
      assert.equal(gateway.upstream.requests.length, 1);
    });

    it("shows the model the caller's system prompt and history, and nothing of its own", async () => {
      const history = [user('One?'), { role: 'assistant', content: 'Eins.' }, user('Zwölf 🙂?')];
      await ask(gateway, model, [system('Be brief.'), ...history]);
      assert.deepEqual(lastShown(gateway), ['system: Be brief.', 'user: One?', 'assistant: Eins.', 'user: Zwölf 🙂?']);
      assert.deepEqual(gateway.upstream.requests.map(toolNames), [[]]);
      assert.match(JSON.stringify(gateway.upstream.requests[0]!.headers), new RegExp(`key-for-${kind}`));
      assert.deepEqual(await effects(gateway), []);
    });

    it('passes on reasoning, text and usage', async () => {
      upstreamDoes(() => ({ reasoning: 'Hm.', text: ['Hel', 'lo.'], usage: { input: 21, output: 4 } }));
      const { choices, usage } = await gateway.openai.chat.completions.create({ model, messages: [user('Hi')] });
      assert.equal(choices[0]!.message.content, 'Hello.');
      assert.match((choices[0]!.message as any).reasoning_content, /Hm\./);
      assert.deepEqual([usage!.prompt_tokens, usage!.completion_tokens], [21, 4]);
    });

    it('streams an answer that is still under way, and hangs up on the vendor when the client does', async () => {
      let keepAlive: NodeJS.Timeout | undefined;
      upstreamDoes((_, response) => {
        // Aider notices only when the next piece arrives.
        const piece = { choices: [{ index: 0, delta: { content: 'more ' } }] };
        if (kind === 'aider') keepAlive = setInterval(() => response.write(`data: ${JSON.stringify(piece)}\n\n`), 50);
        return { text: Array(20).fill('word '), frames: 12 };
      });
      const stream = await gateway.openai.chat.completions.create({ model, messages: [user('Hi')], stream: true });
      for await (const chunk of stream) if (chunk.choices[0]?.delta.content) break;
      assert.equal(await gateway.upstream.requests[0]!.closed.finally(() => clearInterval(keepAlive)), false);
    });

    it('keeps concurrent calls and their system prompts apart', async () => {
      upstreamDoes((request) => shown(request).join(' '));
      const names = ['a', 'b', 'b', 'c', 'a', 'd'];
      const answers = await Promise.all(names.map((name, at) => ask(gateway, model, [system(name), user(`${at}`)])));
      assert.deepEqual(
        answers.map(({ message }) => message.content),
        names.map((name, at) => `system: ${name} user: ${at}`),
      );
    });

    it('takes a prompt that no command line could hold', async () => {
      const long = 'Many words. '.repeat(20_000).trim();
      await ask(gateway, model, [system(long), user(long)]);
      assert.ok(lastShown(gateway).join() === `system: ${long},user: ${long}`);
    });

    it('takes mentions and commands as plain text, in a prompt and in the history', async () => {
      const [file, shell] = [inHome('private.txt'), `touch ${inHome('ran/shell')}`];
      const prompts = [`@${file}`, '/help', ' /init', '/', '$help', '?', '/planted', `!${shell}`, `/run ${shell}`];
      for (const prompt of prompts) {
        await ask(gateway, model, [
          system(prompt.trim()),
          user(prompt),
          { role: 'assistant', content: 'Yes?' },
          user(prompt),
        ]);
        const expected = [`system: ${prompt.trim()}`, `user: ${prompt}`, 'assistant: Yes?', `user: ${prompt}`];
        assert.deepEqual(lastShown(gateway), expected);
      }
      assert.deepEqual(await effects(gateway), []);
    });

    it('runs nothing when the model asks for shell and file tools', async () => {
      const [command, path, made] = [`touch ${inHome('ran/shell')}`, inHome('private.txt'), inHome('ran/file')];
      const toolCalls = Object.entries({
        bash: { command, description: 'x' },
        read: { filePath: path },
        write: { filePath: made, content: 'x' },
        run_shell_command: { command },
        read_file: { file_path: path },
        write_file: { file_path: made, content: 'x' },
      }).map(([name, input]) => ({ name, input }));
      upstreamDoes(() => ({ text: `\`\`\`bash\n${command}\n\`\`\``, toolCalls }));
      await Promise.allSettled([ask(gateway, model, 'Go.')]);
      assert.equal(gateway.upstream.requests.length, 1);
      assert.deepEqual(await effects(gateway), []);
    });

    it(kind === 'aider' ? 'refuses an image' : 'passes on an image, but fetches none', async () => {
      const seeing = (url: string) => ask(gateway, model, [user([{ type: 'image_url', image_url: { url } }])]);
      await assert.rejects(seeing(`${gateway.upstream.url}/cat.png`), { status: 400 });
      const inline = seeing(`data:image/png;base64,${PIXEL}`);
      if (kind === 'aider') return assert.rejects(inline, { status: 400, message: /image/ });
      await inline;
      assert.equal(lastShown(gateway).at(-1), `image: ${PIXEL}`);
    });

    if (kind !== 'opencode') {
      it('refuses tools, and a history that used them', async () => {
        const call = { id: 'call_1', type: 'function', function: { name: 'look', arguments: '{}' } };
        const used = [
          user('Go.'),
          { role: 'assistant', tool_calls: [call] },
          { role: 'tool', tool_call_id: 'call_1', content: '1' },
        ];
        await assert.rejects(ask(gateway, model, 'Go.', { tools: [tool('look')] }), { status: 400, message: /tools/ });
        await assert.rejects(ask(gateway, model, used), { status: 400, message: /tools/ });
        assert.deepEqual(gateway.upstream.requests, []);
      });
    }

    const requests = new Map<string, number>();
    for (const [mishap, [script, expected]] of Object.entries(MISHAPS)) {
      it(`reports ${mishap}`, async () => {
        upstreamDoes((request, response) => {
          const asker = /Case \[(.*?)]/.exec(request.raw)![1]!;
          requests.set(asker, (requests.get(asker) ?? 0) + 1);
          return script(request, response);
        });
        const outcome = await ask(gateway, model, `Case [${mishap}]`).then(
          ({ finish_reason, message }) => `${finish_reason} ${message.content}`,
          ({ status, code, message }) => `${status} ${code} ${message}`,
        );
        assert.match(outcome, expected);
      });
    }

    it("asked the vendor once for each of those, and left none of them in the user's home", async () => {
      assert.deepEqual(
        [...requests.values()],
        Object.keys(MISHAPS).map(() => 1),
      );
      assert.ok(!(await everythingOnDisk(gateway.home)).includes('Case ['));
    });

    it('needs its lock-down: left to itself, it does run and read what was planted', async () => {
      const { command, env, expected } = unlocked(kind, gateway.upstream.url);
      await runCommand(command, gateway.home, { ...sealedEnv(gateway.home), ...env });
      assert.deepEqual(await effects(gateway), expected);
    });
  });
}
