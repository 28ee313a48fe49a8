import { readFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import which from 'which';
import type { Environment } from '../../core/provider.ts';
import { withHome } from '../../providers/keys.ts';
import { searchPath } from './environment.ts';

export interface Program {
  /** As found, for the user. */
  readonly path: string;
  readonly file: string;
  readonly args: readonly string[];
}

/** The last line of a shim by npm or pnpm: `"%dp0%\node_modules\x\cli.js" %*`. */
const SHIM_TARGET = /"%~?dp0%?\\([^"]+)"\s+%\*/;

/** Running a Windows shim's target directly keeps `cmd.exe`, its quoting and its orphans out of it. */
async function unwrapShim(path: string): Promise<Program | undefined> {
  const relative = /\.cmd$/i.test(path) && SHIM_TARGET.exec(await readFile(path, 'utf8'))?.[1];
  if (!relative) return undefined;
  const target = join(dirname(path), ...relative.split('\\'));
  return /\.exe$/i.test(target) ? { path, file: target, args: [] } : { path, file: 'node', args: [target] };
}

export async function locate(command: string, env: Environment): Promise<Program | undefined> {
  // Given no PATH, `which` would fall back to this process's.
  const found = await which(withHome(command, env), { path: (await searchPath(env)) || '/usr/bin', nothrow: true });
  if (!found) return undefined;
  const path = resolve(found);
  return (await unwrapShim(path)) ?? { path, file: path, args: [] };
}
