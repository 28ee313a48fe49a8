import type { ChildProcess, ChildProcessWithoutNullStreams } from 'node:child_process';
import { setMaxListeners } from 'node:events';
import type { Readable, Writable } from 'node:stream';
import { stripVTControlCharacters } from 'node:util';
import spawn from 'cross-spawn';
import { GatewayError } from '../../core/errors.ts';
import type { Environment } from '../../core/provider.ts';
import type { Bridge } from '../bridge.ts';
import { tooOld } from '../failures.ts';
import type { Program } from './locate.ts';
import { afterGateway } from './reaper.ts';

/** Time to finish writing its own files, such as a renewed login. */
const GRACE_SECONDS = 2;
const STDERR_KEPT = 2000;
const UNKNOWN_FLAG = /^.*(unknown (option|command)|unexpected argument|unrecognized (subcommand|option)).*$/im;

export interface Child {
  readonly stdin: Writable;
  readonly stdout: Readable;
  /** Aborts, with the cause as a GatewayError, once the child has exited or been told to. */
  readonly ended: AbortSignal;
  /** Resolves when it is gone, to whether it exited well. */
  readonly exited: Promise<boolean>;
  /** Ends it and whatever it started. */
  stop(reason?: GatewayError): void;
}

function signalTree(child: ChildProcess, signal: NodeJS.Signals): void {
  if (!child.pid) return;
  if (process.platform === 'win32') {
    // Windows can only kill. There the closed input asks a CLI to leave, so that it has its time too.
    if (signal !== 'SIGKILL' || child.exitCode !== null) return;
    spawn('taskkill', ['/pid', String(child.pid), '/t', '/f'], { windowsHide: true }).on('error', () => child.kill());
    return;
  }
  try {
    process.kill(-child.pid, signal);
  } catch {
    // The whole group has gone already.
  }
}

function exitFailure(bridge: Bridge, how: string, stderr: string): GatewayError {
  const said = stripVTControlCharacters(stderr).trim();
  const unknownFlag = UNKNOWN_FLAG.exec(said);
  if (unknownFlag) return tooOld(bridge, unknownFlag[0].trim());
  const lastWords = said && `: ${said.split('\n').at(-1)}`;
  return new GatewayError('unavailable', `${bridge.display} stopped unexpectedly (${how})${lastWords}`);
}

export function launch(
  bridge: Bridge,
  program: Program,
  args: readonly string[],
  options: { readonly cwd: string; readonly env: Environment },
): Child {
  // A group of its own, so that a launcher script's children can be ended with it.
  const child = spawn(program.file, [...program.args, ...args], {
    ...options,
    detached: process.platform !== 'win32',
    windowsHide: true,
  }) as ChildProcessWithoutNullStreams;
  const reap = `kill -s TERM -- "-$1" && sleep ${GRACE_SECONDS} && kill -s KILL -- "-$1"`;
  const callOff = child.pid ? afterGateway(reap, String(child.pid)) : undefined;
  const ending = new AbortController();
  setMaxListeners(0, ending.signal);
  let deadline: NodeJS.Timeout | undefined;
  let stderr = '';

  child.stderr.setEncoding('utf8').on('data', (text: string) => {
    stderr = (stderr + text).slice(-STDERR_KEPT);
  });
  // A broken pipe only announces the exit, which has the better message.
  child.stdin.on('error', () => {});
  child.on('error', (error) => ending.abort(exitFailure(bridge, error.message, '')));
  child.on('exit', () => {
    signalTree(child, 'SIGKILL');
    clearTimeout(deadline);
    callOff?.();
  });
  const exited = new Promise<boolean>((resolve) =>
    child.on('close', (code, signal) => {
      ending.abort(exitFailure(bridge, signal ?? `exit code ${code}`, stderr));
      resolve(code === 0);
    }),
  );

  return {
    stdin: child.stdin,
    stdout: child.stdout,
    ended: ending.signal,
    exited,
    stop(reason = new GatewayError('unavailable', `${bridge.display} was stopped.`)) {
      if (ending.signal.aborted) return;
      ending.abort(reason);
      signalTree(child, 'SIGTERM');
      child.stdin.end();
      deadline = setTimeout(signalTree, GRACE_SECONDS * 1000, child, 'SIGKILL').unref();
    },
  };
}

/** The whole output of a command that ends by itself. */
export async function outputOf(child: Child): Promise<string> {
  child.stdin.end();
  const [chunks, succeeded] = await Promise.all([child.stdout.toArray(), child.exited]);
  if (!succeeded) throw child.ended.reason;
  return Buffer.concat(chunks).toString();
}
