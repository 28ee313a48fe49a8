/**
 * One process holds a data folder. Each holder listens on a local socket and files a numbered claim that names it; the
 * highest claim whose socket answers is the holder's. The system closes the socket when its process dies, however it
 * dies, so followers know at once, and a holder that is merely busy or asleep is never taken for dead.
 */

import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { link, readdir, rm, writeFile } from 'node:fs/promises';
import { connect, createServer, type Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { hasCode } from '../core/errors.ts';
import { makeFolder } from '../store/files.ts';
import { readIfPresent } from './data-dir.ts';

/** How to reach the running gateway. */
export interface Address {
  readonly url: string;
  readonly token: string;
  /** What the gateway proves itself with, before it is sent the token. */
  readonly secret: string;
}

export interface Lock {
  /** Tells followers where the gateway is, or with no address that it has closed. */
  announce(address: Address | undefined): Promise<void>;
  release(): Promise<void>;
}

export interface Holder {
  /** Undefined if the holder went before it served. */
  readonly address: Promise<Address | undefined>;
  readonly gone: AbortSignal;
  /** Stops following. */
  close(): void;
}

/** What macOS allows, which is the least. */
const MAX_SOCKET_PATH = 100;

const folderOf = (dataDir: string): string => join(dataDir, 'owner');

/** Takes the data folder, or follows the process that has it. */
export async function acquire(dataDir: string): Promise<{ readonly lock: Lock } | { readonly holder: Holder }> {
  const folder = folderOf(dataDir);
  await makeFolder(folder);
  for (;;) {
    const latest = await latestClaim(folder);
    const holder = await follow(folder, latest);
    if (holder) return { holder };
    const lock = await claim(folder, latest + 1);
    if (lock) return { lock };
  }
}

async function latestClaim(folder: string): Promise<number> {
  return Math.max(0, ...(await readdir(folder)).filter((name) => /^\d+$/.test(name)).map(Number));
}

async function follow(folder: string, number: number): Promise<Holder | undefined> {
  const path = await readIfPresent(join(folder, String(number)));
  if (!path) return undefined;
  const socket = connect(path);
  try {
    await once(socket, 'connect');
  } catch (error) {
    if (['ECONNREFUSED', 'ENOENT', 'ECONNRESET'].some((code) => hasCode(error, code))) return undefined;
    throw error;
  }
  const gone = new AbortController();
  socket.on('error', () => socket.destroy()).on('close', () => gone.abort());
  // The address is in a file, since on Windows other users can read a pipe.
  const address = once(socket, 'data', { signal: gone.signal })
    .then(() => readIfPresent(join(folder, 'address')))
    .then((text) => (text ? (JSON.parse(text) as Address) : undefined))
    .catch(() => undefined);
  return { address, gone: gone.signal, close: () => socket.destroy() };
}

async function claim(folder: string, number: number): Promise<Lock | undefined> {
  const id = randomBytes(6).toString('hex');
  const path = socketPath(folder, id);
  const followers = new Set<Socket>();
  let serving = false;
  const server = createServer((socket) => {
    followers.add(socket);
    socket
      .on('error', () => socket.destroy())
      .on('close', () => followers.delete(socket))
      .resume();
    if (serving) socket.write('serving');
  });
  await once(server.listen(path), 'listening');

  async function announce(address: Address | undefined): Promise<void> {
    const file = join(folder, 'address');
    if (address) await writeFile(file, JSON.stringify(address, ['url', 'token', 'secret']), { mode: 0o600 });
    else await rm(file, { force: true });
    serving = Boolean(address);
    for (const socket of followers) {
      if (serving) socket.write('serving');
      else socket.destroy();
    }
  }
  async function release(): Promise<void> {
    const closed = once(server.close(), 'close');
    for (const socket of followers) socket.destroy();
    await closed;
  }

  try {
    // A process that stalled may file a number that has since been used and cleared away, hence the second look.
    if ((await fileClaim(folder, number, id, path)) && (await latestClaim(folder)) === number) {
      await clearClaimsBefore(folder, number);
      return { announce, release };
    }
  } catch (error) {
    await release();
    throw error;
  }
  await release();
  return undefined;
}

/** A hard link appears whole or not at all, and fails if another process was first. */
async function fileClaim(folder: string, number: number, id: string, path: string): Promise<boolean> {
  const draft = join(folder, `${id}.draft`);
  await writeFile(draft, path, { mode: 0o600 });
  try {
    await link(draft, join(folder, String(number)));
    return true;
  } catch (error) {
    if (hasCode(error, 'EEXIST')) return false;
    throw error;
  } finally {
    await rm(draft);
  }
}

async function clearClaimsBefore(folder: string, number: number): Promise<void> {
  for (const name of await readdir(folder)) {
    if (!(Number(name) < number)) continue;
    const socket = await readIfPresent(join(folder, name));
    if (socket?.endsWith('.sock')) await rm(socket, { force: true });
    await rm(join(folder, name), { force: true });
  }
}

function socketPath(folder: string, id: string): string {
  if (process.platform === 'win32') return `\\\\.\\pipe\\llm-gateway-${id}`;
  const beside = join(folder, `${id}.sock`);
  return Buffer.byteLength(beside) <= MAX_SOCKET_PATH ? beside : join(tmpdir(), `llm-gateway-${id}.sock`);
}
