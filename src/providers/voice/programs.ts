import { execFile } from 'node:child_process';
import { basename } from 'node:path';
import which from 'which';
import { GatewayError } from '../../core/errors.ts';
import type { Environment } from '../../core/provider.ts';
import { withHome } from '../keys.ts';

export interface Invocation {
  readonly env: Environment;
  readonly signal: AbortSignal;
  readonly input?: string | Buffer;
}

const MAX_OUTPUT_BYTES = 256 * 2 ** 20;

export async function findProgram(command: string, env: Environment): Promise<string | undefined> {
  // Given an empty path, `which` would look in this process's own.
  const path = env.PATH || env.Path || '\0';
  return (await which(withHome(command, env), { path, nothrow: true })) ?? undefined;
}

export function findFfmpeg(env: Environment): Promise<string | undefined> {
  return findProgram(env.FFMPEG_PATH || 'ffmpeg', env);
}

export function needsFfmpeg(purpose: string, otherwise: string): GatewayError {
  return new GatewayError('unsupported', `${purpose} needs ffmpeg. Put it on PATH or in FFMPEG_PATH, or ${otherwise}.`);
}

export function lastLine(text: Buffer): string {
  return text.toString().trim().split('\n').at(-1)?.slice(0, 300) ?? '';
}

/** Runs a program to its end, without a shell. An abort kills it. */
export function run(
  program: string,
  args: readonly string[],
  { env, signal, input }: Invocation,
): Promise<{ stdout: Buffer; stderr: Buffer }> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const options = { env, signal, encoding: 'buffer', maxBuffer: MAX_OUTPUT_BYTES, windowsHide: true } as const;
    const child = execFile(program, args, options, (error, stdout, stderr) => {
      if (!error) return resolve({ stdout, stderr });
      // The error's own message quotes the arguments, which may hold a prompt.
      const cause = lastLine(stderr) || String(error.code ?? error.signal);
      reject(signal.aborted ? signal.reason : new GatewayError('upstream', `${basename(program)} failed: ${cause}`));
    });
    // A program that fails early closes its input, and its exit says why.
    child.stdin?.on('error', () => {}).end(input);
  });
}
