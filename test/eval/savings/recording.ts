/** Records what real tools print while a fault is made, found and mended in a scratch clone of this repository. */
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ROOT } from '../report.ts';

export interface Recorded {
  kind: 'build' | 'test' | 'git';
  command: string;
  output: string;
}

const TESTS = 'test/savings/{compression,semantic,think-tags}.test.ts test/config/parse.test.ts';
const MOCHA = `mocha --no-config --import=tsx/esm -t 60000 ${TESTS}`;
const FAULT = { file: 'src/pipeline/think-tags.ts', good: 'end + CLOSING.length', bad: 'end + CLOSING.size' };

export function record(): Recorded[] {
  const folder = mkdtempSync(join(tmpdir(), 'recording-'));
  const env = { PATH: `${join(ROOT, 'node_modules/.bin')}:${process.env.PATH}`, HOME: folder, ROOT };
  const recorded: Recorded[] = [];
  const clone = join(folder, 'project');

  function run(kind: Recorded['kind'], command: string, cwd = clone) {
    const { stdout, status } = spawnSync('bash', ['-c', `${command} 2>&1`], { cwd, env, encoding: 'utf8' });
    if (status === null || status >= 126) throw new Error(`${command} did not run: ${stdout}`);
    recorded.push({ kind, command, output: stdout });
  }

  function edit(from: string, to: string) {
    const file = join(clone, FAULT.file);
    const source = readFileSync(file, 'utf8');
    if (!source.includes(from)) throw new Error(`${FAULT.file} no longer holds "${from}".`);
    writeFileSync(file, source.replace(from, to));
  }

  try {
    run('git', 'git clone --no-local "$ROOT" project', folder);
    symlinkSync(join(ROOT, 'node_modules'), join(clone, 'node_modules'));
    run('git', 'git log -20');
    run('git', 'git log --stat -5');
    run('build', 'node esbuild.mjs');
    edit(FAULT.good, FAULT.bad);
    run('test', MOCHA);
    run('build', 'tsc -p . --pretty');
    run('build', 'biome check --colors=force src/pipeline');
    run('git', 'git status');
    run('git', 'git diff');
    run('test', `${MOCHA} --reporter tap`);
    edit(FAULT.bad, FAULT.good);
    run('build', 'node esbuild.mjs');
    run('test', MOCHA);
    run('git', 'git status');
    return recorded;
  } finally {
    rmSync(folder, { recursive: true });
  }
}
