import { readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { scratchDir } from '../../support/gateway.ts';
import type { Script } from '../../support/upstream.ts';
import { plant, run, sealedEnv } from './programs.ts';
import { offeredTools, transcript } from './transcript.ts';

export const BEFORE = 'export const greeting = "Helo";\n';
export const AFTER = 'export const greeting = "Hello";\n';

export interface Connection {
  /** The gateway's address, with no path. */
  url: string;
  token: string;
  model?: string;
}

type Client = (to: Required<Connection>, task: string, home: string, cwd: string) => Promise<string>;

const cline: Client = async ({ url, token, model }, task, home, cwd) => {
  const options = { cwd, env: sealedEnv(home) };
  const data = ['--data-dir', join(home, 'cline')];
  await run(
    'cline',
    ['auth', '-p', 'openai-compatible', '-k', token, '-m', model, '-b', `${url}/v1`, ...data],
    options,
  );
  return run('cline', [...data, '-P', 'openai-compatible', '--json', '-t', '90', task], options);
};

const continueCli: Client = async ({ url, token, model }, task, home, cwd) => {
  const entry = { name: 'Gateway', provider: 'openai', model, apiBase: `${url}/v1`, apiKey: token };
  const models = [{ ...entry, roles: ['chat', 'edit', 'apply'], capabilities: ['tool_use'] }];
  await plant(home, { 'config.yaml': { name: 'Test', version: '1.0.0', schema: 'v1', models } });
  return run('cn', ['--config', join(home, 'config.yaml'), '--auto', '-p', task], { cwd, env: sealedEnv(home) });
};

export const CLIENTS = { cline, continue: continueCli };

/** Has a real client fix a typo in a new project. With `fixTypo` as the upstream's script, `file` is then `AFTER`. */
export async function runEditTask(client: keyof typeof CLIENTS, connection: Connection) {
  const home = await scratchDir();
  const path = join(home, 'project/greeting.js');
  try {
    await plant(home, { 'project/greeting.js': BEFORE });
    const task = `Fix the typo in ${path} please.`;
    const output = await CLIENTS[client]({ model: 'default', ...connection }, task, home, join(home, 'project'));
    return { output, file: await readFile(path, 'utf8') };
  } finally {
    await rm(home, { recursive: true, force: true, maxRetries: 3 });
  }
}

/** The model's side of that task, in any dialect: it reads the file, edits the word that it read, and reports. */
export const fixTypo: Script = (request) => {
  const lines = transcript(request);
  const path = /Fix the typo in (\S+)/.exec(lines.join('\n'))?.[1];
  const results = lines.filter((line) => line.startsWith('result: '));
  const [from, to] = [/Hel+o/.exec(results[0] ?? '')?.[0], 'Hello'];
  const summary = 'The typo is fixed.';
  const steps: Record<string, object>[] = [
    { read_files: { files: [{ path }] }, Read: { filepath: path } },
    { editor: { path, old_text: from, new_text: to }, Edit: { file_path: path, old_string: from, new_string: to } },
    { submit_and_exit: { summary, verified: true } },
  ];
  const step = steps[results.length] ?? {};
  const tool = offeredTools(request).find(({ name }) => name in step);
  return tool ? { toolCalls: [{ name: tool.name, input: step[tool.name] }] } : summary;
};
