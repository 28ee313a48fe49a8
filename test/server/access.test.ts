import assert from 'node:assert/strict';
import { once } from 'node:events';
import { stat } from 'node:fs/promises';
import { request } from 'node:http';
import { join } from 'node:path';
import { chat, gatewayForTest } from '../support/fixture.ts';
import { clientsOf, everythingOnDisk } from '../support/gateway.ts';

/** `fetch` will not send a Host of our choosing. */
async function send(url: string, headers: Record<string, string>, method = 'GET') {
  const [response] = await once(request(url, { method, headers }).end(), 'response');
  response.resume();
  return { status: response.statusCode, headers: response.headers };
}

describe('access', () => {
  it('needs a token for everything but a minimal /health and the static dashboard', async () => {
    const { gateway, upstream } = await gatewayForTest();
    assert.deepEqual(await (await fetch(`${gateway.url}/health`)).json(), { status: 'ok' });
    assert.equal((await fetch(gateway.url)).status, 200);
    for (const path of [
      '/v1/models',
      '/api/dashboard/calls',
      '/api/llm/providers',
      '/metrics',
      '/mcp/sse',
      '/v1/memory',
      '/unknown',
    ])
      assert.equal((await fetch(gateway.url + path)).status, 401, path);
    await assert.rejects(clientsOf(gateway.url, 'wrong').openai.chat.completions.create(chat('Hi')), { status: 401 });
    assert.equal(upstream.requests.length, 0);
    assert.ok('breakers' in (await gateway.json('GET', '/health')));
  });

  it("takes the owner's token from a variable, or keeps one that only the owner can read", async () => {
    const { gateway } = await gatewayForTest();
    assert.equal((await stat(join(gateway.dataDir, 'token'))).mode & 0o077, 0);
    for (const name of ['GATEWAY_TOKEN', 'DASHBOARD_AUTH_TOKEN']) {
      const other = await gatewayForTest({}, undefined, { env: { [name]: 'from-a-variable' } });
      assert.equal((await send(`${other.gateway.url}/v1/models`, { 'x-api-key': 'from-a-variable' })).status, 200);
    }
  });

  it('refuses a foreign Host or Origin, even with the token', async () => {
    const { gateway } = await gatewayForTest({
      server: { allowedHosts: ['llm.example.com'], allowedOrigins: ['https://app.example.com/'] },
    });
    const status = async (headers: object) =>
      (await send(`${gateway.url}/v1/models`, { 'x-api-key': gateway.token, ...headers })).status;
    for (const host of ['rebound.example.org', 'localhost.example.org:4788', '127.0.0.1.example.org'])
      assert.equal(await status({ host }), 403, host);
    for (const origin of [
      'https://example.org',
      'null',
      'http://localhost:3000',
      'https://app.example.com.example.org',
    ])
      assert.equal(await status({ origin }), 403, origin);
    for (const headers of [{ host: 'LLM.example.com' }, { origin: gateway.url }, { origin: 'https://app.example.com' }])
      assert.equal(await status(headers), 200);
  });

  it("answers an allowed origin's preflight", async () => {
    const origin = 'https://app.example.com';
    const { gateway } = await gatewayForTest({ server: { allowedOrigins: [origin] } });
    const { status, headers } = await send(
      `${gateway.url}/mcp`,
      { origin, 'access-control-request-headers': 'authorization' },
      'OPTIONS',
    );
    assert.deepEqual(
      [status, headers['access-control-allow-origin'], headers['access-control-allow-headers']],
      [204, origin, 'authorization'],
    );
  });

  it('lets a client call under its own name, and neither read history nor change settings', async () => {
    const { gateway } = await gatewayForTest();
    const cline = await gateway.connect('cline');
    await cline.json('POST', '/v1/completion', { input: 'Hi', model: 'echo', caller: 'owner' });
    const [call] = (await gateway.json('GET', '/api/dashboard/calls')).calls;
    assert.deepEqual([call.caller, call.label], ['cline', 'owner']);
    for (const path of [
      '/api/dashboard/calls',
      `/api/dashboard/calls/${call.id}`,
      '/api/%64ashboard/calls',
      '/api/dashboard/export',
    ])
      assert.equal((await cline.request('GET', path)).status, 403, path);
    assert.equal((await cline.request('PUT', '/api/dashboard/default-model', { model: 'echo' })).status, 403);
    assert.ok(!(await everythingOnDisk(gateway.dataDir)).includes(cline.token));
  });

  it("ends a client's token when it is replaced or revoked", async () => {
    const { gateway } = await gatewayForTest();
    const [first, second] = [await gateway.connect('cline'), await gateway.connect('cline')];
    const statuses = () =>
      Promise.all([first, second].map(async ({ request }) => (await request('GET', '/v1/models')).status));
    assert.deepEqual(await statuses(), [401, 200]);
    await gateway.json('DELETE', '/api/dashboard/clients/cline');
    assert.deepEqual(await statuses(), [401, 401]);
  });
});
