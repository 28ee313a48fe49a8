import { spawn } from 'node:child_process';
import type { Socket } from 'node:net';

/**
 * Runs a shell command once this process is gone, however it went: the shell waits on a pipe that only we hold.
 * Returns the function that calls it off. Windows needs none, since Node ends its children there through a job object.
 */
export function afterGateway(command: string, argument: string): () => void {
  if (process.platform === 'win32') return () => {};
  const shell = spawn('/bin/sh', ['-c', `read _; ${command}`, 'llm-gateway-reaper', argument], {
    stdio: ['pipe', 'ignore', 'ignore'],
    env: { PATH: '/usr/bin:/bin' },
    cwd: '/',
    detached: true,
  });
  // With no processes to spare, the child that it was to guard fails too, and says so.
  shell.on('error', () => {});
  shell.unref();
  (shell.stdin as Socket | null)?.unref();
  return () => void shell.kill('SIGKILL');
}
