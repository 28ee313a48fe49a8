import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Member } from '../../src/host/contract.ts';
import { joinGateway } from '../../src/host/member.ts';
import { serveCli, writeSettings } from '../support/cli.ts';
import { afterTest, chat, folderForTest, vendorForTest } from '../support/fixture.ts';
import { clientsOf, eventually } from '../support/gateway.ts';

/** What an editor window does. */
function window(dataDir: string, port = 0) {
  const member = joinGateway({ dataDir, port, env: {}, log() {} }, () => {});
  afterTest(() => member.leave());
  return member;
}

const running = (member: Member, role?: string) =>
  eventually(() => {
    const state = member.state();
    return state.status === 'running' && state.role === (role ?? state.role) ? state : undefined;
  });

async function dataFolder(settings = {}) {
  const dataDir = await folderForTest();
  await writeSettings(dataDir, settings);
  return dataDir;
}

describe('several processes on one data folder', () => {
  it('agree on one owner, whatever their ports, and hand over one by one with the whole history', async () => {
    const dataDir = await dataFolder();
    let members = Array.from({ length: 5 }, () => window(dataDir));
    for (let calls = 1; members.length; calls++) {
      const owner = await eventually(() => members.find((member) => (member.state() as any).role === 'owner'));
      const { url } = (await running(owner)).client;
      await eventually(() => members.every((member) => (member.state() as any).client?.url === url));
      const states = await Promise.all(members.map((member) => running(member)));
      assert.equal(states.filter(({ role }) => role === 'owner').length, 1);
      const { client } = states.at(-1)!;
      await client.json('POST', '/v1/chat/completions', chat('Hi', 'echo'));
      assert.equal((await client.json<any>('GET', '/api/dashboard/calls')).total, calls);
      await owner.leave();
      members = members.filter((member) => member !== owner);
    }
  });

  it('take over from a `serve` process that is killed', async () => {
    const dataDir = await dataFolder();
    const served = await serveCli(dataDir);
    afterTest(served.kill);
    const member = window(dataDir);
    await running(member, 'guest');
    await served.openai.chat.completions.create(chat('Hi', 'echo'));
    await served.kill();
    assert.equal((await (await running(member, 'owner')).client.json<any>('GET', '/api/dashboard/calls')).total, 1);
  });

  it('end a call in flight with an error that clients retry', async () => {
    const { upstream, work } = await vendorForTest(() => undefined);
    const member = window(await dataFolder({ providers: { work } }));
    const { url, token } = (await running(member)).client;
    const refused = assert.rejects(clientsOf(url, token).openai.chat.completions.create(chat('Hi')), { status: 503 });
    await eventually(() => upstream.requests.length);
    await member.leave();
    await refused;
  });

  it('stop, start and restart the one gateway from any of them', async () => {
    const dataDir = await dataFolder();
    const owner = window(dataDir);
    const before = await running(owner, 'owner');
    const guest = window(dataDir);
    await running(guest, 'guest');
    await guest.restart();
    await eventually(async () => (await running(owner, 'owner')).client !== before.client);
    await running(guest, 'guest');
    await guest.stop();
    await eventually(() => [owner, guest].every((member) => member.state().status === 'stopped'));
    await guest.start();
    await Promise.all([running(owner), running(guest)]);
  });

  it('tell the user of a foreign program on the port, send it nothing, and start once it has gone', async () => {
    let connections = 0;
    const foreign = createServer((_, response) => response.end('{"status":"ok"}')).on(
      'connection',
      () => connections++,
    );
    await once(foreign.listen(0, '127.0.0.1'), 'listening');
    afterTest(() => foreign.close());
    const { port } = foreign.address() as AddressInfo;
    const member = window(await dataFolder(), port);
    assert.match(await eventually(() => (member.state() as any).problem), new RegExp(`port ${port}: another program`));
    assert.equal(connections, 0);
    await once(foreign.close(), 'close');
    await running(member, 'owner');
  });
});
