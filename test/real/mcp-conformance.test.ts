import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { createServer, request } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { afterTest, folderForTest, gatewayForTest } from '../support/fixture.ts';
import type { TestGateway } from '../support/gateway.ts';
import type { Script } from '../support/upstream.ts';
import { program } from './support/programs.ts';

/** The others need resources, prompts, sampling, elicitation, or results that are images or audio. */
const SCENARIOS = [
  'server-initialize',
  'ping',
  'logging-set-level',
  'tools-list',
  'tools-call-simple-text',
  'tools-call-error',
  'tools-call-with-progress',
  'server-sse-multiple-streams',
  'dns-rebinding-protection',
];

/** The suite calls tools by names of its own, and these are the gateway's that do the same. */
const TOOLS: Record<string, object> = {
  test_simple_text: { input: 'A simple text.', model: 'echo' },
  test_error_handling: { input: 'Fail.', model: 'no/such-model' },
  test_tool_with_progress: { input: 'Take your time.', model: 'work/large' },
};

const slowly: Script = async (_, response) => {
  const send = (choice: object) =>
    response.write(`data: ${JSON.stringify({ choices: [{ index: 0, ...choice }] })}\n\n`);
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  for (let sentence = 0; sentence < 10; sentence++)
    await sleep(300, send({ delta: { content: 'One more sentence. ' } }));
  send({ delta: {}, finish_reason: 'stop' });
  return void response.end('data: [DONE]\n\n');
};

/** The suite can send no token, so this adds one and renames the tool. All else passes as it is. */
async function relayTo({ url, token }: TestGateway) {
  const server = createServer(async (incoming, outgoing) => {
    const message = JSON.parse((await text(incoming)) || 'null');
    const input = TOOLS[message?.params?.name];
    if (input) Object.assign(message.params, { name: 'gateway_complete', arguments: input });
    const { 'content-length': _, ...headers } = incoming.headers;
    request(`${url}/mcp`, { method: incoming.method, headers: { ...headers, 'x-api-key': token } }, (response) =>
      response.pipe(outgoing.writeHead(response.statusCode!, response.headers)),
    )
      .on('error', () => outgoing.destroy())
      .end(message ? JSON.stringify(message) : undefined);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  afterTest(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}/mcp`;
}

describe("MCP's conformance suite", () => {
  for (const scenario of SCENARIOS) {
    it(`passes ${scenario}`, async () => {
      const { gateway } = await gatewayForTest({}, slowly);
      const args = [program('conformance'), 'server', '--url', await relayTo(gateway), '--scenario', scenario];
      const node = process.env.TEST_NODE24 ?? process.execPath;
      const { stdout } = await promisify(execFile)(node, args, { cwd: await folderForTest(), env: {} });
      assert.match(stdout, /Passed: ([1-9]\d*)\/\1, 0 failed, 0 warnings/);
    });
  }
});
