import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { chmod } from 'node:fs/promises';
import { join } from 'node:path';
import { type BridgedOptions, bridgeEntries, type Kind } from '../support/bridges.ts';
import { plant, program } from '../support/programs.ts';

/** Runs the real CLI, notes how it was started, and replaces one word in all that passes between it and the gateway. */
const wrapper = (kind: Kind, [from, to]: readonly string[]) => `#!${process.execPath}
const args = process.argv.slice(2);
const note = JSON.stringify({ pid: process.pid, cwd: process.cwd(), args, env: process.env });
require('node:fs').appendFileSync(__dirname + '/started', note + '\\n');
const change = (text) => text.replaceAll(${JSON.stringify(from)}, ${JSON.stringify(to)});
const cli = require('node:child_process').spawn(${JSON.stringify(program(kind))}, args.map(change), { stdio: ['pipe', 'pipe', 2] });
const pass = (source, sink) => source.setEncoding('latin1').on('data', (text) => sink.write(change(text), 'latin1'));
pass(process.stdin, cli.stdin.on('error', () => {}));
pass(cli.stdout, process.stdout.on('error', () => {}));
// It takes no notice of a closed input, as a hung CLI would not.
cli.on('close', (code) => process.stdout.write('', () => process.exit(code)));
`;

/** For `startBridged`: one real CLI behind that wrapper. With a replacement, it acts as another version would. */
export function wrapped(kind: Kind, replacement: readonly string[] = ['\0', '\0']) {
  return {
    providers: (url, home) => ({ [kind]: { ...bridgeEntries(url)[kind], command: join(home, 'cli.cjs') } }),
    async prepare(home) {
      await plant(home, { 'cli.cjs': wrapper(kind, replacement), started: '' });
      await chmod(join(home, 'cli.cjs'), 0o755);
      return undefined;
    },
  } satisfies BridgedOptions;
}

export function started(home: string): { pid: number; cwd: string; args: string[]; env: Record<string, string> }[] {
  const lines = readFileSync(join(home, 'started'), 'utf8').split('\n').slice(0, -1);
  return lines.map((line) => JSON.parse(line)).filter(({ args }) => args[0] !== 'debug');
}

/** The process groups of those that were started in which anything still runs. */
export function running(home: string) {
  const processes = execFileSync('ps', ['-axo', 'pgid=,stat='], { encoding: 'utf8' });
  const groups = processes
    .split('\n')
    .filter((line) => !line.includes('Z'))
    .map((line) => Number.parseInt(line, 10));
  return started(home)
    .map(({ pid }) => pid)
    .filter((pid) => groups.includes(pid));
}
