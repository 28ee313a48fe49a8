/** The built command, in a process of its own that sees none of this machine's variables. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { builtFile } from '../../src/core/assets.ts';
import { clientsOf, eventually } from './gateway.ts';

export interface CliOptions {
  env?: Record<string, string>;
  /** Left out: this checkout's build. */
  program?: string;
  /** For Node itself. */
  nodeFlags?: string[];
}

export function startCli(dataDir: string, args: string[], { env, program, nodeFlags = [] }: CliOptions = {}) {
  const child = spawn(process.execPath, [...nodeFlags, program ?? builtFile('cli.js'), ...args], {
    env: { HOME: dataDir, LLM_GATEWAY_DATA_DIR: dataDir, ...env },
  });
  const output = { stdout: '', stderr: '' };
  child.stdout.setEncoding('utf8').on('data', (text) => (output.stdout += text));
  child.stderr.setEncoding('utf8').on('data', (text) => (output.stderr += text));
  let ended = false;
  const exited = once(child, 'close').then(([code]) => {
    ended = true;
    return { code: code as number | null, ...output };
  });
  return {
    child,
    output,
    exited,
    /** Waits for a match in standard output. */
    printed: (pattern: RegExp) =>
      eventually(() => {
        const match = pattern.exec(output.stdout);
        if (!match && ended) throw new Error(`It ended without printing ${pattern}: ${output.stdout}${output.stderr}`);
        return match;
      }),
    kill(signal: NodeJS.Signals = 'SIGKILL') {
      child.kill(signal);
      return exited;
    },
  };
}

/** Runs a command to its end. */
export function runCli(dataDir: string, args: string[], options: CliOptions & { input?: string } = {}) {
  const { child, exited } = startCli(dataDir, args, options);
  child.stdin.end(options.input);
  return exited;
}

export async function writeSettings(dataDir: string, settings: object = {}) {
  await mkdir(dataDir, { recursive: true });
  await writeFile(
    join(dataDir, 'workspace.yaml'),
    stringify({ discovery: false, ...settings }, { aliasDuplicateObjects: false }),
  );
}

const TOKEN = 'a-token-for-the-tests';

/** `llm-gateway serve` on a spare port, with `settings` as its workspace.yaml and discovery off. */
export async function serveCli(dataDir: string, settings: object = {}, options: CliOptions = {}) {
  await writeSettings(dataDir, settings);
  const cli = startCli(dataDir, ['serve', '--port', '0'], {
    ...options,
    env: { GATEWAY_TOKEN: TOKEN, ...options.env },
  });
  const url = (await cli.printed(/listening on (\S+)\s/))[1]!;
  return { ...cli, url, token: TOKEN, ...clientsOf(url, TOKEN) };
}

export type ServedCli = Awaited<ReturnType<typeof serveCli>>;
