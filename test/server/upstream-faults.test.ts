import assert from 'node:assert/strict';
import { once } from 'node:events';
import type { ServerResponse } from 'node:http';
import { chat, gatewayForTest } from '../support/fixture.ts';

const FRAME = `data: ${JSON.stringify({ choices: [{ index: 0, delta: { content: 'Some words. ' } }] })}\n\n`;
const opened = (response: ServerResponse) => response.writeHead(200, { 'content-type': 'text/event-stream' });

async function forever(response: ServerResponse, text: string) {
  const closed = once(response, 'close');
  while (!response.destroyed) await Promise.race([closed, new Promise((written) => response.write(text, written))]);
}

/** What the upstream does, and what the client is told. */
const FAULTS: Record<string, [(response: ServerResponse) => unknown, RegExp]> = {
  'says nothing': [() => {}, /sent nothing for/],
  'stalls amid its answer': [(response) => opened(response).write(FRAME), /sent nothing for/],
  'resets the connection': [(response) => response.socket!.resetAndDestroy(), /work/],
  'resets amid its answer': [
    (response) => opened(response).write(FRAME, () => response.socket!.resetAndDestroy()),
    /work/,
  ],
  'does not speak HTTP': [(response) => response.socket!.end('\u0000\u0001 SSH-2.0\r\n'), /work/],
  'sends a web page': [(response) => response.writeHead(200, { 'content-type': 'text/html' }).end('<html>'), /JSON/],
  'sends garbage amid its answer': [(response) => opened(response).write(`${FRAME}data: {"choices\n\n`), /JSON/],
  'never ends its answer': [(response) => forever(opened(response), FRAME), /had not finished|longer than/],
  'never ends a line': [(response) => forever(opened(response), 'x'.repeat(1 << 20)), /had not finished|longer than/],
};

describe('a faulty upstream', () => {
  for (const [fault, [misbehave, message]] of Object.entries(FAULTS)) {
    it(`that ${fault} costs one call, which ends with an error and is recorded as one`, async () => {
      const timeouts = fault.startsWith('never')
        ? { totalSeconds: 1 }
        : /says|stalls/.test(fault)
          ? { firstTokenSeconds: 0.5, stallSeconds: 0.5 }
          : {};
      const { gateway, upstream } = await gatewayForTest(
        { routing: { timeouts } },
        (_, response) => void misbehave(response),
      );
      await assert.rejects(gateway.openai.chat.completions.stream(chat('Hi')).finalContent(), message);
      await upstream.requests[0]!.closed;
      assert.equal((await gateway.json('GET', '/api/dashboard/calls')).calls[0].status, 'error');
      upstream.script = () => 'Better now.';
      assert.equal(
        (await gateway.openai.chat.completions.create(chat('Hi'))).choices[0]!.message.content,
        'Better now.',
      );
    });
  }
});
