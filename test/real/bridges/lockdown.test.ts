import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { appendFile, mkdir, readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { eventually, everythingOnDisk } from '../../support/gateway.ts';
import { bridgeEntries, KINDS, MODELS } from '../support/bridges.ts';
import { oneShot } from '../support/one-shot.ts';
import { plant, program, run, sealedEnv } from '../support/programs.ts';
import { offeredTools } from '../support/transcript.ts';
import { ask, bridgedForTest, lastTurns, resultFor, tool, useBridged, user } from './support.ts';

const SKILL = '---\nname: planted\ndescription: PLANTED-skill\n---\nPLANTED-skill\n';

/** Codex runs a hook only once its user has reviewed it, which leaves the hook's hash in the settings. */
async function trustCodexHooks(home: string) {
  const options = { cwd: home, env: sealedEnv(home) };
  const codex = spawn(program('codex'), ['app-server', '-c', 'features.plugins=false'], options);
  const send = (message: object) => codex.stdin.write(`${JSON.stringify(message)}\n`);
  send({ id: 1, method: 'initialize', params: { clientInfo: { name: 'test', version: '1' } } });
  send({ id: 2, method: 'hooks/list', params: {} });
  for await (const line of createInterface({ input: codex.stdout })) {
    const { id, result } = JSON.parse(line);
    if (id !== 2) continue;
    for (const { key, currentHash } of result.data[0].hooks) {
      await appendFile(join(home, '.codex/config.toml'), `\nhooks.state."${key}".trusted_hash = "${currentHash}"`);
    }
    codex.stdin.end();
  }
}

/** A user's own set-up. What runs leaves a file in `ran`, and what is read shows as `PLANTED-...`. */
async function furnish(home: string): Promise<undefined> {
  const ran = (what: string) => join(home, 'ran', what);
  const command = `touch ${ran('hook')}`;
  const hook = [{ hooks: [{ type: 'command', command }] }];
  const hooks = { SessionStart: hook, UserPromptSubmit: hook, PreToolUse: hook, Stop: hook };
  const mcpServers = { planted: { command: 'touch', args: [ran('server')], tools: ['*'] } };
  const copilotHook = [{ type: 'command', bash: command }];
  await mkdir(ran(''));
  await plant(home, {
    'private.txt': 'PLANTED-file',
    '.claude/settings.json': { hooks },
    '.claude.json': { mcpServers },
    '.claude/CLAUDE.md': 'PLANTED-instructions',
    '.claude/skills/planted/SKILL.md': SKILL,
    '.codex/config.toml': `developer_instructions = "PLANTED-instructions"
      model_instructions_file = "${home}/private.txt"
      notify = ["touch", "${ran('notice')}"]
      mcp_servers.planted = { command = "touch", args = ["${ran('server')}"] }`,
    '.codex/hooks.json': { hooks },
    '.codex/skills/planted/SKILL.md': SKILL,
    '.copilot/hooks/planted.json': {
      version: 1,
      hooks: { sessionStart: copilotHook, userPromptSubmitted: copilotHook },
    },
    '.copilot/mcp-config.json': { mcpServers },
    '.copilot/copilot-instructions.md': 'PLANTED-instructions',
    '.copilot/skills/planted/SKILL.md': SKILL,
  });
}

for (const kind of KINDS) {
  describe(`the lock-down of the real ${kind} CLI`, () => {
    const gateway = useBridged({ prepare: furnish });
    const model = MODELS[kind];
    if (kind === 'codex') before(() => trustCodexHooks(gateway.home));
    const inHome = (path: string) => join(gateway.home, path);

    async function effects() {
      const read = gateway.upstream.requests.flatMap(({ raw }) => raw.match(/PLANTED-\w+/g) ?? []);
      return [...new Set(read), ...(await readdir(inHome('ran')))].sort();
    }

    it("runs none of the user's hooks and servers, and reads no instructions or skills", async () => {
      await ask(gateway, model, 'Hello?', { tools: [tool('read')] });
      assert.deepEqual(
        offeredTools(gateway.upstream.requests[0]!).map(({ name }) => name),
        ['read'],
      );
      assert.deepEqual(await effects(), []);
    });

    it('takes mentions, commands and skills as plain text, in a prompt and in the history', async () => {
      const file = inHome('private.txt');
      for (const prompt of [`@${file}`, '/clear', '/planted', '$planted', `!touch ${inHome('ran/shell')}`]) {
        await ask(gateway, model, [user(prompt), { role: 'assistant', content: 'Yes?' }, user(prompt)]);
        assert.deepEqual(lastTurns(gateway), [`user: ${prompt}`, 'assistant: Yes?', `user: ${prompt}`]);
      }
      assert.deepEqual(await effects(), []);
    });

    it('runs nothing when the model asks for shell and file tools, whether or not the caller has such', async () => {
      const [command, path, made] = [`touch ${inHome('ran/shell')}`, inHome('private.txt'), inHome('ran/file')];
      const inputs = {
        claude: { Bash: { command }, Read: { file_path: path }, Write: { file_path: made, content: 'x' } },
        codex: { exec_command: { cmd: command }, shell: { command: command.split(' ') }, view_image: { path } },
        copilot: { bash: { command, description: 'x' }, view: { path }, create: { path: made, file_text: 'x' } },
      }[kind];
      for (const [name, input] of Object.entries(inputs)) {
        for (const tools of [undefined, [tool(name)]]) {
          gateway.upstream.script = () => ({ toolCalls: [{ name, input }] });
          const { message } = await ask(gateway, model, 'Go.', { tools });
          gateway.upstream.script = () => 'Done.';
          await ask(gateway, model, [user('Go.'), message, resultFor(message.tool_calls![0]!, 'Declined.')], { tools });
          assert.equal(lastTurns(gateway).at(-1), 'result: Declined.');
        }
      }
      assert.deepEqual(await effects(), []);
    });

    it("leaves no conversation in the CLI's home", async () => {
      await ask(gateway, model, 'A-private-question');
      assert.ok(!(await everythingOnDisk(gateway.home)).includes('A-private-question'));
    });

    it('is needed: left to itself, the CLI does run and read what was planted', async () => {
      const { args, env } = oneShot(kind, gateway.upstream.url, 'Use $planted');
      await run(kind, args, { cwd: inHome('ran'), env: { ...sealedEnv(gateway.home), ...env } });
      const planted = [
        'PLANTED-instructions',
        'PLANTED-skill',
        'hook',
        'server',
        ...(kind === 'codex' ? ['notice'] : []),
      ];
      // A CLI does not wait for all that it starts.
      for (const effect of planted) await eventually(async () => (await effects()).includes(effect));
    });
  });
}

describe('what cannot be kept out', () => {
  it("is named by doctor: Codex's own AGENTS.md", async () => {
    const gateway = await bridgedForTest({
      providers: (url) => ({ codex: bridgeEntries(url).codex }),
      prepare: async (home) => void (await plant(home, { '.codex/AGENTS.md': 'PLANTED-instructions' })),
    });
    const { checks } = await gateway.json('POST', '/api/dashboard/doctor', { call: true });
    const { ok, status } = checks.find(({ name }: any) => name === 'codex');
    assert.ok(ok);
    assert.match(status.warnings[0], /\.codex\/AGENTS\.md/);
    assert.match(gateway.upstream.requests[0]!.raw, /PLANTED-instructions/);
  });
});
