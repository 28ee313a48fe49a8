import assert from 'node:assert/strict';
import { SSEClientTransport } from '@modelcontextprotocol/sdk/client/sse.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { builtFile } from '../../src/core/assets.ts';
import { serveCli, writeSettings } from '../support/cli.ts';
import { afterTest, folderForTest, gatewayForTest } from '../support/fixture.ts';
import { eventually } from '../support/gateway.ts';
import { bearer, mcpClient, mcpOver } from '../support/mcp.ts';
import { sendJson } from '../support/upstream.ts';

function stdio(dataDir: string, env = {}) {
  const args = [builtFile('cli.js'), 'mcp', '--data-dir', dataDir];
  return mcpOver(new StdioClientTransport({ command: process.execPath, args, env: { HOME: dataDir, ...env } }));
}

describe('MCP', () => {
  it('lists tools with schemas and annotations, under names that every client takes', async () => {
    const { gateway } = await gatewayForTest();
    const { tools } = await mcpClient(gateway.url, gateway.token);
    const names = [
      'complete',
      'embed',
      'discover',
      'wallet',
      'race',
      'replay',
      'memory_add',
      'memory_list',
      'memory_search',
      'memory_forget',
    ];
    assert.deepEqual(
      tools.map(({ name }) => name),
      names.map((name) => `gateway_${name}`),
    );
    for (const tool of tools) assert.ok(tool.description && tool.outputSchema && tool.annotations?.title, tool.name);
    assert.equal(tools.at(-1)!.annotations!.destructiveHint, true);
  });

  it('completes through the guards and the audit, then replays and races', async () => {
    const { gateway, upstream } = await gatewayForTest({}, ({ body }) => `${body.model}: ${body.messages[0].content}`);
    const { call } = await mcpClient(gateway.url, (await gateway.connect('zed')).token);
    const { id, output } = await call('gateway_complete', { input: 'Write to ana@acme.de', model: 'work/large' });
    assert.equal(output, 'large: Write to ana@acme.de');
    assert.doesNotMatch(upstream.requests[0]!.raw, /ana@/);
    const { entry, caller } = await gateway.json('GET', `/api/dashboard/calls/${id}`);
    assert.deepEqual([entry, caller], ['mcp', 'zed']);
    assert.equal(
      (await call('gateway_replay', { callId: id, model: 'work/small' })).replay.text,
      'small: Write to <EMAIL_001>',
    );
    const { results } = await call('gateway_race', {
      models: ['work/large', 'work/small'],
      mode: 'all',
      messages: [{ role: 'user', content: 'Hi' }],
    });
    assert.deepEqual(
      results.map(({ text }: any) => text),
      ['large: Hi', 'small: Hi'],
    );
  });

  it('embeds, discovers and shows the wallet', async () => {
    const { gateway } = await gatewayForTest({}, ({ body }, response) =>
      sendJson(response, 200, {
        data: body.input.map((text: string, index: number) => ({ index, embedding: [text.length, 0.5] })),
      }),
    );
    const { call } = await mcpClient(gateway.url, gateway.token);
    assert.deepEqual((await call('gateway_embed', { model: 'work/small', input: ['a', 'bcd'] })).embeddings, [
      [1, 0.5],
      [3, 0.5],
    ]);
    assert.deepEqual(
      (await call('gateway_discover')).providers.map(({ name }: any) => name),
      ['work', 'echo'],
    );
    assert.deepEqual(await call('gateway_wallet'), { pools: [], budgets: [] });
  });

  it('gives bad input back as a tool error that names the field', async () => {
    const { gateway } = await gatewayForTest();
    const { call } = await mcpClient(gateway.url, gateway.token);
    await assert.rejects(call('gateway_complete', { input: 7 }), /^Error: input: /);
    await assert.rejects(call('gateway.complete'), /no tool gateway\.complete/);
  });

  const transports = {
    'streamable HTTP': ({ url, token }: any) => mcpClient(url, token),
    SSE: ({ url, token }: any) => mcpOver(new SSEClientTransport(new URL(`${url}/mcp/sse`), bearer(token))),
  };
  for (const [name, connect] of Object.entries(transports)) {
    it(`reports progress over ${name}, and cancels the upstream call when asked`, async () => {
      const { gateway, upstream } = await gatewayForTest({}, () => ({
        text: ['One two. ', 'Three four. ', 'Five'],
        frames: 3,
      }));
      const { client } = await connect(gateway);
      const cancel = new AbortController();
      const options = { signal: cancel.signal, onprogress: () => cancel.abort('enough') };
      await assert.rejects(
        client.callTool(
          { name: 'gateway_complete', arguments: { input: 'Count', model: 'work/large' } },
          undefined,
          options,
        ),
        /enough/,
      );
      assert.equal(await upstream.requests[0]!.closed, false);
    });
  }

  it("answers a web page's bare POST with JSON", async () => {
    const { gateway } = await gatewayForTest();
    const params = { name: 'gateway_complete', arguments: { input: 'Ping', model: 'echo' } };
    const { result } = await gateway.json('POST', '/mcp', { jsonrpc: '2.0', id: 1, method: 'tools/call', params });
    assert.deepEqual(result.content, [{ type: 'text', text: 'Ping' }]);
  });

  it('takes a session name that no header could hold', async () => {
    const { gateway } = await gatewayForTest();
    const answer = await gateway.json('POST', '/mcp?session=%0A%E2%82%AC', { jsonrpc: '2.0', id: 1, method: 'ping' });
    assert.deepEqual(answer.result, {});
  });

  it('starts a gateway for stdio when none is running', async () => {
    const dataDir = await folderForTest();
    await writeSettings(dataDir, { server: { port: 0 } });
    const { call } = await stdio(dataDir);
    assert.equal((await call('gateway_complete', { input: 'Ping', model: 'echo' })).output, 'Ping');
  });

  it("relays stdio to a running gateway under the client's token, and carries on when that gateway dies", async () => {
    const dataDir = await folderForTest();
    const served = await serveCli(dataDir, { server: { port: 0 } });
    afterTest(served.kill);
    const { call } = await stdio(dataDir, { LLM_GATEWAY_CLIENT_TOKEN: (await served.connect('claude-desktop')).token });
    const { id } = await call('gateway_complete', { input: 'Ping', model: 'echo' });
    assert.equal((await served.json('GET', `/api/dashboard/calls/${id}`)).caller, 'claude-desktop');
    await served.kill();
    assert.equal((await eventually(() => call('gateway_replay', { callId: id }).catch(() => {}))).replay.text, 'Ping');
  });
});
