import { readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { parseJson } from '../core/json.ts';
import { readIfPresent } from '../host/data-dir.ts';
import { makeFolder, unlessMissing } from '../store/files.ts';
import type { Receipt } from './merge.ts';

/** What it takes to undo one client's connection. */
export interface Connection {
  readonly token: string;
  readonly written?: Receipt & {
    readonly file: string;
    readonly created: boolean;
    /** The path of the client's marker, if it had none. */
    readonly marker?: string;
  };
}

export function connectionsFolder(dataDir: string): string {
  return join(dataDir, 'clients');
}

function fileOf(dataDir: string, name: string): string {
  return join(connectionsFolder(dataDir), `${encodeURIComponent(name)}.json`);
}

export async function connectedNames(dataDir: string): Promise<string[]> {
  const files = (await unlessMissing(readdir(connectionsFolder(dataDir)))) ?? [];
  return files.flatMap((file) => /^(.+)\.json$/.exec(file)?.[1] ?? []).sort();
}

export async function readConnection(dataDir: string, name: string): Promise<Connection | undefined> {
  const file = fileOf(dataDir, name);
  const text = await readIfPresent(file);
  return text === undefined ? undefined : (parseJson(text, file) as Connection);
}

/** Without a connection, the record is deleted. */
export async function saveConnection(dataDir: string, name: string, connection?: Connection): Promise<void> {
  if (!connection) return rm(fileOf(dataDir, name), { force: true });
  await makeFolder(connectionsFolder(dataDir));
  await writeFileAtomic(fileOf(dataDir, name), JSON.stringify({ version: 1, ...connection }), { mode: 0o600 });
}
