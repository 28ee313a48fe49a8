import { mkdtemp, readdir, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import type { CallRecord } from '../../src/core/call.ts';
import { promptRequest } from '../../src/core/request.ts';
import type { CallLog, CallQuery, Storage } from '../../src/core/storage.ts';
import { openStorage } from '../../src/store/index.ts';
import { type StoreSettings, storeSettings } from '../../src/store/settings.ts';

export const NOW = Date.now();
export const DAY = 86_400_000;

export function call(id: string, fields: Partial<CallRecord> = {}): CallRecord {
  return {
    id,
    time: NOW,
    user: 'owner',
    caller: 'cline',
    entry: 'openai-chat',
    operation: 'chat',
    requestedModel: 'default',
    model: 'work/large',
    task: 'chat',
    status: 'ok',
    finishReason: 'stop',
    cache: 'bypass',
    inputTokens: 10,
    outputTokens: 5,
    cost: 0.25,
    durationMs: 100,
    redacted: 0,
    flagged: false,
    preview: `Question ${id}`,
    fingerprint: `print-${id}`,
    request: promptRequest('default', `Question ${id}`),
    answer: [{ type: 'text', text: `Answer ${id}` }],
    route: { reason: 'Named by the caller.', attempts: [{ model: 'work/large', durationMs: 100 }] },
    placeholders: [],
    sentRedacted: true,
    ...fields,
  };
}

export async function ids(calls: CallLog, query: Partial<CallQuery> = {}): Promise<string[]> {
  return (await calls.list({ limit: 1000, ...query })).calls.map(({ id }) => id);
}

export async function until(condition: () => unknown): Promise<void> {
  while (
    !(await Promise.resolve()
      .then(condition)
      .catch(() => false))
  )
    await setTimeout(20);
}

/** Every file under a folder, by its path from there. */
export async function filesIn(folder: string): Promise<Record<string, string>> {
  const files: Record<string, string> = {};
  for (const entry of await readdir(folder, { recursive: true, withFileTypes: true })) {
    const path = join(entry.parentPath, entry.name);
    if (entry.isFile()) files[path.slice(folder.length + 1).replaceAll('\\', '/')] = await readFile(path, 'latin1');
  }
  return files;
}

export interface Scratch {
  dataDir: string;
  settings: StoreSettings;
  /** Closes the store that was open, and opens it again. */
  open(): Promise<Storage>;
  close(): Promise<void>;
}

/** Gives each test of a suite an empty store. */
export function useScratchStore(newDatabase?: () => Promise<string>): Scratch {
  let storage: Storage | undefined;
  const scratch: Scratch = {
    dataDir: '',
    settings: storeSettings.parse({}),
    async open() {
      await scratch.close();
      storage = await openStorage({ dataDir: scratch.dataDir, settings: () => scratch.settings, log: () => {} });
      return storage;
    },
    async close() {
      await storage?.close();
      storage = undefined;
    },
  };
  beforeEach(async () => {
    scratch.dataDir = await mkdtemp(join(tmpdir(), 'gateway-store-'));
    scratch.settings = storeSettings.parse({ databaseUrl: await newDatabase?.() });
  });
  afterEach(async () => {
    await scratch.close();
    await rm(scratch.dataDir, { recursive: true });
  });
  return scratch;
}
