import assert from 'node:assert/strict';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { folderForTest, gatewayForTest, vendorForTest } from '../support/fixture.ts';
import type { Script } from '../support/upstream.ts';
import { AFTER, BEFORE, type Connection, runEditTask } from './support/clients.ts';
import { plant, run, sealedEnv } from './support/programs.ts';
import { offeredTools, transcript } from './support/transcript.ts';

const THOUGHT = 'One step at a time.';
const PATCH = (path: string) => `*** Begin Patch\n*** Update File: ${path}\n@@\n-${BEFORE}+${AFTER}*** End Patch\n`;

/** Fixes the typo with whichever tools the client offers. It counts its steps by its thoughts, so those must come back. */
const fixTypo: Script = (request) => {
  const path = /Fix the typo in (\S+)/.exec(transcript(request).join('\n'))?.[1] ?? '';
  const edit = { old_string: 'Helo', new_string: 'Hello' };
  const steps: Record<string, object>[] = [
    { read_files: { files: [{ path }] }, Read: { filepath: path }, ...codexStep(path) },
    {
      editor: { path, old_text: 'Helo', new_text: 'Hello' },
      Edit: { file_path: path, ...edit },
      MultiEdit: { file_path: path, edits: [edit] },
    },
    { submit_and_exit: { summary: 'The typo is fixed.', verified: true } },
  ];
  const step = steps[request.raw.split(THOUGHT).length - 1] ?? {};
  const tool = offeredTools(request).find(({ name }) => name in step);
  if (!tool) return 'The typo is fixed.';
  const input = tool.name === 'Read' && tool.schema.properties.file_path ? { file_path: path } : step[tool.name];
  return { reasoning: THOUGHT, toolCalls: [{ name: tool.name, input }] };
};

/** Both are custom tools: a patch, and for newer models a script that applies one. */
function codexStep(path: string) {
  const patch = PATCH(path);
  return { apply_patch: { input: patch }, exec: { input: `await tools.apply_patch(${JSON.stringify(patch)})` } };
}

async function runInProject(name: string, invocation: (task: string) => { args: string[]; env: object }) {
  const home = await folderForTest();
  const path = join(home, 'project/greeting.js');
  await plant(home, { 'project/greeting.js': BEFORE });
  const { args, env } = invocation(`Fix the typo in ${path} please.`);
  const output = await run(name, args, { cwd: join(home, 'project'), env: { ...sealedEnv(home), ...env } });
  return { output, file: await readFile(path, 'utf8') };
}

const CLIENTS = {
  Cline: (to: Required<Connection>) => runEditTask('cline', to),
  Continue: (to: Required<Connection>) => runEditTask('continue', to),
  'Claude Code': ({ url, token, model }: Required<Connection>) =>
    runInProject('claude', (task) => ({
      args: ['-p', task, '--model', model, '--permission-mode', 'acceptEdits'],
      env: { ANTHROPIC_BASE_URL: url, ANTHROPIC_AUTH_TOKEN: token, CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1' },
    })),
  Codex: ({ url, token, model }: Required<Connection>) =>
    runInProject('codex', (task) => ({
      args: [
        ...['exec', '--skip-git-repo-check', '--sandbox', 'workspace-write', '--model', model],
        ...['-c', 'model_provider="gateway"'],
        ...['-c', `model_providers.gateway={name="Gateway",base_url="${url}/v1",env_key="GATEWAY_TOKEN"}`],
        task,
      ],
      env: { GATEWAY_TOKEN: token },
    })),
};

/** Continue and Codex choose their API and their tools by the model's name. */
const CASES = [
  { client: 'Cline', model: 'large', entry: 'openai-chat', kind: 'anthropic' },
  { client: 'Continue', model: 'large', entry: 'openai-chat', kind: 'responses' },
  { client: 'Continue', model: 'gpt-5.4', entry: 'openai-responses', kind: 'anthropic' },
  { client: 'Claude Code', model: 'large', entry: 'anthropic', kind: 'openai' },
  { client: 'Claude Code', model: 'large', entry: 'anthropic', kind: 'responses' },
  { client: 'Codex', model: 'gpt-5.5', entry: 'openai-responses', kind: 'openai' },
  { client: 'Codex', model: 'gpt-6-sol', entry: 'openai-responses', kind: 'anthropic' },
  { client: 'Codex', model: 'gpt-6-sol', entry: 'openai-responses', kind: 'responses' },
] as const;

describe("a real client on another vendor's API", () => {
  for (const { client, model, entry, kind } of CASES) {
    it(`${client}, as ${model}, edits a file through an upstream of the kind ${kind}`, async () => {
      const { upstream, work } = await vendorForTest(fixTypo);
      const baseUrl = kind === 'anthropic' ? upstream.url : work.baseUrl;
      const { gateway } = await gatewayForTest({ providers: { work: { ...work, kind, baseUrl, models: [model] } } });
      const { token } = await gateway.connect('client');

      const { file, output } = await CLIENTS[client]({ url: gateway.url, token, model });

      assert.equal(file, AFTER, `${output}\n${transcript(upstream.requests.at(-1)!).at(-1)}`);
      assert.match(output, /The typo is fixed/);
      const { calls } = await gateway.json('GET', '/api/dashboard/calls');
      assert.deepEqual([...new Set(calls.map((call: any) => `${call.entry} ${call.status}`))], [`${entry} ok`]);
      const [first, last] = [upstream.requests[0]!, upstream.requests.at(-1)!];
      assert.deepEqual(transcript(last).slice(0, transcript(first).length), transcript(first));
    });
  }
});
