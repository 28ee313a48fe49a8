/** An update moves the extension to a new folder, so clients and the uninstall hook are told of places that last. */
import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import writeFileAtomic from 'write-file-atomic';
import { builtFile } from '../core/assets.ts';
import type { GatewayOptions } from '../host/contract.ts';
import { configFileOf, dataDirOf, readIfPresent } from '../host/data-dir.ts';
import type { Access } from './clients.ts';
import { connectionsFolder } from './records.ts';

/** Makes the editor's own program run as Node. Node itself ignores it. */
export const AS_NODE = { ELECTRON_RUN_AS_NODE: '1' };

function launcherOf(dataDir: string): string {
  return join(connectionsFolder(dataDir), 'llm-gateway.mjs');
}

function dataDirNote(): string {
  return join(dirname(builtFile('cli.js')), 'data-dir');
}

export function stdioCommand(options: GatewayOptions): Access['stdio'] {
  const dataDir = dataDirOf(options);
  const config = options.configFile ? ['--config', configFileOf(options)] : [];
  return {
    command: process.execPath,
    args: [launcherOf(dataDir), 'mcp', '--data-dir', dataDir, ...config],
    env: process.versions.electron ? AS_NODE : {},
  };
}

export function writeLauncher(dataDir: string): Promise<void> {
  const program = JSON.stringify(pathToFileURL(builtFile('cli.js')));
  return writeFileAtomic(launcherOf(dataDir), `import ${program};\n`, { mode: 0o600 });
}

/** Called by the extension as it starts. The uninstall hook cannot ask the editor which data folder is set. */
export async function adoptConnections(dataDir: string): Promise<void> {
  if (existsSync(launcherOf(dataDir))) await writeLauncher(dataDir);
  if (dataDir !== (await adoptedDataDir())) await writeFile(dataDirNote(), dataDir);
}

/** No variable counts: the hook does not get those of the user's shell, as the extension does. */
export async function adoptedDataDir(): Promise<string> {
  return dataDirOf({ dataDir: await readIfPresent(dataDirNote()), env: {} });
}
