import assert from 'node:assert/strict';
import { type Script, sendJson } from '../../support/upstream.ts';
import { type Turn, WIRES } from '../../support/wires.ts';
import { KINDS, type Kind, MODELS } from '../support/bridges.ts';
import { ask, tool, useBridged } from './support.ts';

const refusal =
  (status: number, type: string, message: string): Script =>
  (_, response) =>
    sendJson(response, status, { type: 'error', error: { type, code: type, message } });
const calling =
  (name: string, input: unknown): Script =>
  () => ({ toolCalls: [{ name, input }] });

function endingBefore(word: string, turn: Turn): Script {
  return ({ path, body }, response) => {
    const frames = Object.entries(WIRES)
      .find(([ending]) => path.endsWith(ending))![1]
      .frames(turn, body.model);
    const sent = frames.slice(
      0,
      frames.findIndex((frame) => frame.includes(word)),
    );
    response.writeHead(200, { 'content-type': 'text/event-stream' }).end(sent.join(''));
  };
}

/** What the upstream does, after which a CLI would ask again by itself, and what the client must get. */
const MISHAPS: Record<string, [Script, RegExp]> = {
  'a cut-off answer': [() => ({ text: 'Half an', cutOff: true }), /^length Half an$/],
  'a cut-off tool call': [() => ({ toolCalls: [{ name: 'read', input: {} }], cutOff: true }), /^length (read)?$/],
  'a stream that ends within the text': [endingBefore('Second', { text: ['First', 'Second'] }), /^502 upstream/],
  'an empty answer': [() => '', /^stop $/],
  'only reasoning': [() => ({ reasoning: 'Hm.' }), /^stop $/],
  'a call to an undeclared tool': [calling('ghost', {}), /^tool_calls ghost$/],
  'a call that breaks its schema': [calling('read', { path: 7 }), /^tool_calls read$/],
  'a broken stream': [
    (_, response) => void response.writeHead(200, { 'content-type': 'text/event-stream' }).end(': bye\n\n'),
    /^502 upstream/,
  ],
  'a dropped connection': [(_, response) => void response.destroy(), /^502 upstream/],
  'a server error': [refusal(500, 'api_error', 'It broke.'), /^502 upstream/],
  'a rate limit': [refusal(429, 'rate_limit_error', 'Slow down.'), /^429 rate_limit.*Try again shortly/],
  'a bad request': [refusal(400, 'invalid_request_error', 'Odd field.'), /^400 invalid_request.*Odd field/],
  'an overflow': [
    refusal(400, 'context_length_exceeded', 'prompt is too long: 300000 tokens > 200000 maximum'),
    /^400 context_(overflow|length_exceeded).*prompt is too long/i,
  ],
  'a rejected login': [refusal(401, 'authentication_error', 'Expired.'), /^424 signed_out.*(login|key)/],
  'a demand for payment': [
    refusal(400, 'invalid_request_error', 'Other apps draw from extra usage.'),
    /^402 .*extra usage/,
  ],
  'a refusal to serve': [
    refusal(403, 'permission_error', 'Not for this use.'),
    /^403 refused.*Not for this use.*https:/,
  ],
};

/**
 * Claude Code repeats a request that got a 400 with fewer optional features, none of which generates. And when an
 * answer without text arrives all at once, it may begin another request before it can be stopped. So may Codex
 * after a call that it answers itself.
 */
const MOST_REQUESTS: Record<string, number> = {
  'claude: a bad request': 4,
  'claude: a demand for payment': 4,
  'claude: an empty answer': 2,
  'claude: only reasoning': 2,
  'codex: a call to an undeclared tool': 2,
};

describe('exactly one upstream generation for a call', () => {
  const gateway = useBridged({ settings: { routing: { retries: { count: 0 }, breaker: { failures: 1000 } } } });
  const requests = new Map<string, number>();
  const repeated = () => [...requests].filter(([name, count]) => count > (MOST_REQUESTS[name] ?? 1));

  // Seconds later, so that a retry after a back-off is counted too.
  after(() => assert.deepEqual(repeated(), []));

  async function outcome(kind: Kind, prompt: string) {
    try {
      const { finish_reason, message } = await ask(gateway, MODELS[kind], prompt, { tools: [tool('read')] });
      return `${finish_reason} ${(message.tool_calls?.[0] as any)?.function.name ?? message.content ?? ''}`;
    } catch (error: any) {
      return `${error.status} ${error.code} ${error.message}`;
    }
  }

  for (const kind of KINDS) {
    for (const [mishap, [script, expected]] of Object.entries(MISHAPS)) {
      const name = `${kind}: ${mishap}`;
      it(name, async () => {
        gateway.upstream.script = (request, response) => {
          const asker = /Case \[(.*?)]/.exec(request.raw)![1]!;
          requests.set(asker, (requests.get(asker) ?? 0) + 1);
          return script(request, response);
        };
        assert.match(await outcome(kind, `Case [${name}]`), expected);
      });
    }
  }
});
