import { mkdtemp, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import Anthropic from '@anthropic-ai/sdk';
import OpenAI from 'openai';
import { stringify } from 'yaml';
import { startGateway } from '../../src/host/gateway.ts';

export const scratchDir = () => mkdtemp(join(tmpdir(), 'gateway-'));

export interface TestGatewayOptions {
  /** The gateway sees only these variables. */
  env?: Record<string, string>;
  /** Given, it is kept on close, as for a restart. */
  dataDir?: string;
}

/** A whole gateway in this process, with `settings` as its workspace.yaml and discovery off. */
export async function startTestGateway(settings: object = {}, options: TestGatewayOptions = {}) {
  const dataDir = options.dataDir ?? (await scratchDir());
  await writeFile(
    join(dataDir, 'workspace.yaml'),
    stringify({ discovery: false, ...settings }, { aliasDuplicateObjects: false }),
  );
  const logs: string[] = [];
  const log = (level: string, message: string) => logs.push(`${level}: ${message}`);
  const gateway = await startGateway({ dataDir, port: 0, env: options.env ?? {}, log }, () => {});
  return {
    ...gateway,
    ...clientsOf(gateway.url, gateway.token),
    dataDir,
    logs,
    async close(graceMs?: number) {
      await gateway.close(graceMs);
      if (!options.dataDir) await rm(dataDir, { recursive: true });
    },
  };
}

export type TestGateway = Awaited<ReturnType<typeof startTestGateway>>;

/** The official SDKs, and plain HTTP, for one token. */
export function clientsOf(url: string, token: string) {
  const request = (method: string, path: string, body?: unknown, headers: Record<string, string> = {}) =>
    fetch(url + path, {
      method,
      headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json', ...headers },
      body: body === undefined ? undefined : JSON.stringify(body),
    });
  /** The parsed body; fails unless the status is 2xx. */
  async function json(method: string, path: string, body?: unknown): Promise<any> {
    const response = await request(method, path, body);
    const text = await response.text();
    if (!response.ok) throw Object.assign(new Error(`${response.status} ${text}`), { status: response.status });
    return text && JSON.parse(text);
  }
  return {
    openai: new OpenAI({ baseURL: `${url}/v1`, apiKey: token, maxRetries: 0 }),
    anthropic: new Anthropic({ baseURL: url, apiKey: token, authToken: null, maxRetries: 0 }),
    request,
    json,
    /** The same for a newly connected client. */
    async connect(name: string) {
      const issued = await json('POST', '/api/dashboard/clients', { name });
      return { token: issued.token as string, ...clientsOf(url, issued.token) };
    },
  };
}

/** Polls until `probe` gives something truthy. */
export async function eventually<T>(probe: () => T | Promise<T>, timeoutMs = 30_000): Promise<NonNullable<T>> {
  for (const deadline = Date.now() + timeoutMs; Date.now() < deadline; await sleep(20)) {
    const value = await probe();
    if (value) return value;
  }
  throw new Error(`Still waiting for ${probe}`);
}

/** Every byte under a folder, as text. */
export async function everythingOnDisk(folder: string) {
  const entries = await readdir(folder, { recursive: true, withFileTypes: true });
  const files = entries.filter((entry) => entry.isFile()).map((entry) => join(entry.parentPath, entry.name));
  return (await Promise.all(files.map((file) => readFile(file, 'latin1').catch(() => '')))).join('\n');
}
