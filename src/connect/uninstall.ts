/** The `vscode:uninstall` hook. The editor ends it after five seconds, so the work is a process of its own. */
import { spawn } from 'node:child_process';
import { builtFile } from '../core/assets.ts';
import { AS_NODE, adoptedDataDir } from './installation.ts';
import { connectedNames } from './records.ts';

const dataDir = await adoptedDataDir();
if ((await connectedNames(dataDir)).length) {
  const args = [builtFile('cli.js'), 'connect', '--undo', '--yes', '--data-dir', dataDir];
  spawn(process.execPath, args, {
    env: { ...process.env, ...AS_NODE },
    stdio: 'ignore',
    detached: true,
    windowsHide: true,
  });
}
