import { join } from 'node:path';
import { GatewayError } from '../../core/errors.ts';
import { isObject, tryParseJson } from '../../core/json.ts';
import type { Log } from '../../core/provider.ts';
import type { Collection, State } from '../../core/storage.ts';
import { readIfPresent, replaceFile, storeClosed, storedFile } from '../files.ts';
import { repeat, type Turns, takeTurns } from '../scheduling.ts';

const LAZY_WRITE_MS = 1000;

export interface Entry {
  readonly user: string;
  readonly key: string;
  readonly value: unknown;
}

/** One collection: whole in memory, and whole in one file. */
interface Table {
  readonly file: string;
  readonly entries: Map<string, Entry>;
  readonly inTurn: Turns;
  dirty: boolean;
}

export function stateFolder(dataDir: string): string {
  return join(dataDir, 'state');
}

function slot(user: string, key: string): string {
  return `${user.length}:${user}${key}`;
}

export async function readEntries(folder: string, name: string): Promise<Entry[]> {
  const file = storedFile(folder, name, 'json');
  const content = await readIfPresent(file);
  const entries = content ? tryParseJson(new TextDecoder().decode(content)) : [];
  const isEntry = (entry: unknown): entry is Entry => isObject(entry) && typeof entry.user === 'string';
  if (Array.isArray(entries) && entries.every(isEntry)) return entries;
  throw new GatewayError('internal', `${file} is damaged. Restore it from a backup, or delete it to start it afresh.`);
}

function put({ entries }: Table, user: string, key: string, value: unknown): void {
  if (value === undefined) entries.delete(slot(user, key));
  else entries.set(slot(user, key), { user, key, value });
}

async function save(table: Table): Promise<void> {
  const { dirty } = table;
  table.dirty = false;
  try {
    await replaceFile(table.file, JSON.stringify([...table.entries.values()]));
  } catch (error) {
    table.dirty ||= dirty;
    throw error;
  }
}

function collectionOf<Value>(open: () => Promise<Table>, lazy: boolean): Collection<Value> {
  const read = (table: Table, user: string, key: string): Value | undefined =>
    table.entries.get(slot(user, key))?.value as Value | undefined;
  return {
    get: async (user, key) => read(await open(), user, key),
    async list(user) {
      const entries = [...(await open()).entries.values()] as (Entry & { value: Value })[];
      return user === undefined ? entries : entries.filter((entry) => entry.user === user);
    },
    async update(user, key, change) {
      const table = await open();
      if (lazy) {
        const next = change(read(table, user, key));
        put(table, user, key, next);
        table.dirty = true;
        return next;
      }
      return table.inTurn(async () => {
        const before = read(table, user, key);
        const next = change(before);
        put(table, user, key, next);
        await save(table).catch((error) => {
          put(table, user, key, before);
          throw error;
        });
        return next;
      });
    },
  };
}

export function createLocalState(folder: string, log: Log): State & { close(): Promise<void> } {
  const opening = new Map<string, Promise<Table>>();
  const tables: Table[] = [];
  let closed = false;

  async function load(name: string): Promise<Table> {
    const entries = new Map((await readEntries(folder, name)).map((entry) => [slot(entry.user, entry.key), entry]));
    const table = { file: storedFile(folder, name, 'json'), entries, inTurn: takeTurns(), dirty: false };
    tables.push(table);
    return table;
  }

  function open(name: string): Promise<Table> {
    if (closed) return Promise.reject(storeClosed());
    let table = opening.get(name);
    if (!table) {
      table = load(name);
      opening.set(name, table);
      table.catch(() => opening.delete(name));
    }
    return table;
  }

  async function flush(): Promise<void> {
    await Promise.all(tables.map((table) => table.inTurn(() => (table.dirty ? save(table) : undefined))));
  }

  const stopFlushing = repeat(LAZY_WRITE_MS, log, flush);
  return {
    collection: (name, { lazy = false } = {}) => collectionOf(() => open(encodeURIComponent(name)), lazy),
    async close() {
      closed = true;
      await Promise.allSettled(opening.values());
      await stopFlushing();
      await flush();
    },
  };
}
