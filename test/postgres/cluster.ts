/** One scratch PostgreSQL for the whole run, on loopback. */
import { type ChildProcess, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chown, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import pg from 'pg';
import { until } from '../store/support.ts';

const programs = process.env.POSTGRES_BIN;
if (!programs) throw new Error("Set POSTGRES_BIN to the folder that holds PostgreSQL's initdb and postgres.");

/** PostgreSQL refuses to run as root. */
const NOBODY = 65534;
const account = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : undefined;

let folder: string;
let port: number;
let server: ChildProcess | undefined;
let databases = 0;

export const PASSWORD = 'hunter2';

const urlOf = (database: string) => `postgres://gateway:${PASSWORD}@127.0.0.1:${port}/${database}`;

export async function query(url: string, statement: string): Promise<any[]> {
  const client = new pg.Client(url).on('error', () => {});
  await client.connect();
  return client
    .query(statement)
    .then(({ rows }) => rows)
    .finally(() => client.end());
}

export async function newDatabase(): Promise<string> {
  await startCluster();
  const name = `test${++databases}`;
  await query(urlOf('postgres'), `create database ${name}`);
  return urlOf(name);
}

export async function startCluster(): Promise<void> {
  if (server) return;
  const settings = ['-p', `${port}`, '-h', '127.0.0.1', '-k', '', '-F'];
  server = spawn(join(programs!, 'postgres'), ['-D', 'data', ...settings], {
    ...account,
    cwd: folder,
    env: {},
    stdio: 'ignore',
  });
  await until(() => query(urlOf('postgres'), 'select 1'));
}

/** Without a clean shutdown, as in a crash. */
export async function stopCluster(): Promise<void> {
  if (!server) return;
  const exited = once(server, 'exit');
  server.kill('SIGQUIT');
  server = undefined;
  await exited;
}

async function freePort(): Promise<number> {
  const listener = createServer().listen(0, '127.0.0.1');
  await once(listener, 'listening');
  const address = listener.address() as AddressInfo;
  await once(listener.close(), 'close');
  return address.port;
}

export const mochaHooks = {
  async beforeAll() {
    folder = await mkdtemp(join(tmpdir(), 'gateway-postgres-'));
    if (account) await chown(folder, account.uid, account.gid);
    await writeFile(join(folder, 'password'), PASSWORD);
    const settings = [
      '--username=gateway',
      '--auth=scram-sha-256',
      '--pwfile=password',
      '--encoding=UTF8',
      '--no-locale',
      '--no-sync',
    ];
    execFileSync(join(programs!, 'initdb'), ['-D', 'data', ...settings], { ...account, cwd: folder, env: {} });
    port = await freePort();
  },
  async afterAll() {
    await stopCluster();
    await rm(folder, { recursive: true });
  },
};
