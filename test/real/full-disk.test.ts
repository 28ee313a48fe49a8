import assert from 'node:assert/strict';
import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { missingFrom } from '../store/load.ts';
import { type ServedCli, serveCli } from '../support/cli.ts';
import { eventually, scratchDir } from '../support/gateway.ts';

const DISK_BYTES = 2 ** 21;

describe('a gateway on a disk that fills up', () => {
  let mountPoint: string;
  let keeper: ChildProcess;
  let disk: string;
  let gateway: ServedCli;
  let answered: Map<string, string>;

  const start = () => serveCli(join(disk, 'data'));
  const fill = () => assert.rejects(writeFile(join(disk, 'ballast'), Buffer.alloc(DISK_BYTES)), { code: 'ENOSPC' });

  async function ask(stream = false): Promise<{ ok: boolean; status: number; body: string }> {
    const content = `Call ${crypto.randomUUID()}`;
    const messages = [{ role: 'user', content }];
    const response = await gateway.request('POST', '/v1/chat/completions', { model: 'echo', stream, messages });
    const body = await response.text();
    const ok = response.ok && !body.includes('"error"');
    if (ok) answered.set(response.headers.get('x-gateway-call-id')!, content);
    return { ok, status: response.status, body };
  }

  async function askUntilRefused(stream = false): ReturnType<typeof ask> {
    const result = await ask(stream);
    return result.ok ? askUntilRefused(stream) : result;
  }

  // A small file system in a mount namespace of its own, which goes when its keeper does.
  beforeEach(async () => {
    mountPoint = await scratchDir();
    const script = `mount -t tmpfs -o size=${DISK_BYTES} tmpfs "$0" && echo mounted && exec cat`;
    keeper = spawn('unshare', ['--map-root-user', '--mount', 'sh', '-c', script, mountPoint], {
      stdio: ['pipe', 'pipe', 'inherit'],
    });
    await once(keeper.stdout!, 'data');
    disk = `/proc/${keeper.pid}/root${mountPoint}`;
    answered = new Map();
    gateway = await start();
    for (let n = 0; n < 20; n++) assert.ok((await ask()).ok);
  });

  afterEach(async () => {
    await gateway.kill();
    keeper.kill();
    await once(keeper, 'exit');
    await rm(mountPoint, { recursive: true });
  });

  for (const stream of [false, true]) {
    it(`says so, stays readable, and carries on once there is room (stream: ${stream})`, async () => {
      await fill();
      assert.match((await askUntilRefused(stream)).body, /the disk is full/);
      assert.equal((await ask(stream)).status, 503);
      await assert.rejects(gateway.connect('cline'), { status: 503, message: /the disk is full/ });
      assert.deepEqual(await missingFrom(gateway, answered), []);

      await rm(join(disk, 'ballast'));
      await eventually(async () => (await ask(stream)).ok);
      await gateway.kill();
      gateway = await start();
      assert.deepEqual(await missingFrom(gateway, answered), []);
      assert.deepEqual(await gateway.json('GET', '/api/dashboard/clients'), { clients: [] });
    });
  }

  it('harms no call when a deletion finds no room, and can still delete everything', async () => {
    await fill();
    await askUntilRefused();
    const [id] = answered.keys();
    await assert.rejects(gateway.json('DELETE', `/api/dashboard/calls/${id}`), {
      status: 503,
      message: /disk is full/,
    });
    assert.deepEqual(await missingFrom(gateway, answered), []);
    assert.deepEqual(await gateway.json('DELETE', '/api/dashboard/calls'), { deleted: answered.size });
  });
});
