import { mkdir, readFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { tryParseJson } from '../core/json.ts';
import { digest } from '../core/memo.ts';
import type { ProviderEntry } from '../providers/settings.ts';
import type { BridgeModel } from './bridge.ts';

/** The models that a CLI last listed, on disk, so that showing a picker need not start it. */
export interface ModelList {
  read(): Promise<readonly BridgeModel[] | undefined>;
  write(models: readonly BridgeModel[]): Promise<void>;
}

export function modelList(dataDir: string, { kind, command, baseUrl }: ProviderEntry): ModelList {
  const name = digest(JSON.stringify([command, baseUrl]));
  const file = join(dataDir, 'bridges', `${kind}-${name}.json`);
  return {
    async read() {
      const models = tryParseJson(await readFile(file, 'utf8').catch(() => ''));
      return Array.isArray(models) && models.length ? models : undefined;
    },
    async write(models) {
      await mkdir(dirname(file), { recursive: true, mode: 0o700 });
      await writeFileAtomic(file, JSON.stringify(models), { mode: 0o600, fsync: false });
    },
  };
}
