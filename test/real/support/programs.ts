import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { delimiter, dirname, join } from 'node:path';

const MODULES = join(import.meta.dirname, '../node_modules');

/** The path of one of the pinned programs. */
export function program(name: string) {
  const path = join(MODULES, '.bin', name);
  if (!existsSync(path)) throw new Error(`${name} is not installed. Run \`npm ci\` in test/real.`);
  return path;
}

/** All the variables that a real program gets: none of this machine's own, and the pinned programs on PATH. */
export function sealedEnv(home: string) {
  return {
    HOME: home,
    PATH: [dirname(program('claude')), dirname(process.execPath), '/usr/bin', '/bin'].join(delimiter),
    LANG: 'C.UTF-8',
    // Copilot unpacks itself there, which takes seconds.
    XDG_CACHE_HOME: join(MODULES, '.cache'),
  };
}

/** Runs a program to its end and returns what it printed. Fails with that output unless it exits with 0. */
export function run(name: string, args: string[], options: { cwd: string; env: Record<string, string> }) {
  return new Promise<string>((resolve, reject) => {
    const child = execFile(program(name), args, { ...options, timeout: 100_000 }, (error, stdout) =>
      error ? reject(new Error(`${error.message}\n${stdout}`)) : resolve(stdout),
    );
    child.stdin!.end();
  });
}

/** Writes files, by their paths under `folder`. What is not a string is written as JSON. */
export async function plant(folder: string, files: Record<string, unknown>) {
  for (const [path, content] of Object.entries(files)) {
    await mkdir(dirname(join(folder, path)), { recursive: true });
    await writeFile(join(folder, path), typeof content === 'string' ? content : JSON.stringify(content));
  }
}
