import assert from 'node:assert/strict';
import fc from 'fast-check';
import { parseJson } from '../../src/core/json.ts';
import { parseResent } from '../../src/server/resent.ts';
import { chat, gatewayForTest } from '../support/fixture.ts';
import { damaged, mistyped, RUNS } from '../support/fuzz.ts';

const HELLO = chat('Write to anna@acme.de.', 'echo');
const TOOL_TURN = [
  { role: 'assistant', content: [{ type: 'tool_use', id: 'a', name: 'read', input: { path: 'x' } }] },
  {
    role: 'user',
    content: [
      {
        type: 'tool_result',
        tool_use_id: 'a',
        content: [
          { type: 'image', data: 'AAAA', mimeType: 'image/png' },
          { type: 'resource', resource: { blob: 'AAAA', mimeType: 'text/plain' } },
        ],
      },
    ],
  },
];

/** A sound body for each route that decodes one. The dialects' own decoders are fuzzed in test/dialects. */
const bodies = (callId: string): Record<string, object> => ({
  'POST /v1/completion': { model: 'echo', input: 'Hi', task_type: 'chat', options: { compression: 'budget' } },
  'POST /v1/replay': { callId, model: 'echo', system: 'Be brief.', prompt: 'Hi', temperature: 0 },
  'POST /v1/race': { models: ['echo', 'work/large'], mode: 'all', messages: HELLO.messages },
  'POST /v1/batch': { calls: [{ id: 1, ...HELLO }], concurrency: 2 },
  'POST /v1/messages/count_tokens': { ...HELLO, system: 'Be brief.', tools: [{ name: 'read', input_schema: {} }] },
  'POST /v1/inspect': { input: 'anna@acme.de' },
  'POST /v1/memory': { subject: 'user', relation: 'likes', value: 'tea', caller: 'cline' },
  'POST /api/llm/chat': {
    provider: 'work',
    messages: [...HELLO.messages, ...TOOL_TURN],
    tools: [{ name: 'read', inputSchema: { type: 'object' } }],
  },
  'POST /mcp': {
    jsonrpc: '2.0',
    id: 1,
    method: 'tools/call',
    params: { name: 'gateway_complete', arguments: { model: 'echo', input: 'Hi' }, _meta: { progressToken: 1 } },
  },
  'PUT /api/dashboard/default-model': { model: 'echo', client: 'cline' },
  'PATCH /api/dashboard/settings': { changes: [{ path: ['routing', 'aliases'], value: { quick: ['echo'] } }] },
});

describe('a damaged body', function () {
  this.timeout(60_000 + RUNS.numRuns * 100);

  for (const route of Object.keys(bodies(''))) {
    it(`in ${route} is served or refused, and is never the gateway's own failure`, async () => {
      const { gateway } = await gatewayForTest();
      const [method, path] = route.split(' ') as [string, string];
      const sound = bodies((await gateway.json('POST', '/v1/completion', { model: 'echo', input: 'Hi' })).id)[route];
      assert.doesNotMatch(await (await gateway.request(method, path, sound)).text(), /"error":|"isError"/);

      const property = fc.asyncProperty(damaged(fc.constant(sound)), async (body) => {
        const response = await gateway.request(method, path, body);
        const text = await response.text();
        assert.ok(response.status < 500, text);
        assert.doesNotMatch(text, /"code":"internal"/);
      });
      await fc.assert(property, RUNS);
    });
  }

  it('is read as the standard parser reads it, or refused as that refuses it', () => {
    // Long enough to be scanned first, with more brackets in its text than a body may nest.
    const sound = JSON.stringify({ a: [`\\"${'['.repeat(150)}\\`, { b: '{'.repeat(150) }], c: 'x'.repeat(200) });
    const property = fc.property(mistyped(sound), (text) => {
      let expected: unknown;
      try {
        expected = JSON.parse(text);
      } catch {
        return assert.throws(() => parseJson(text), { status: 400 });
      }
      assert.deepEqual(parseJson(text), expected);
    });
    fc.assert(property, RUNS);
  });
});

describe('a body that repeats earlier ones', () => {
  const utf8 = new TextDecoder('utf-8', { fatal: true });
  const decode = (bytes: Buffer) => utf8.decode(bytes);
  const outcome = (read: () => unknown) => {
    try {
      return JSON.stringify(read());
    } catch (error) {
      return String(error);
    }
  };
  const alike = (ending: string) => ({ role: 'user', content: `${'Größe "]}\\ '.repeat(40)}${ending}` });
  const sound = JSON.stringify({
    messages: [alike('a'), 7, alike('b'), [0], alike('a'), ...TOOL_TURN],
    7: { ['__proto__']: { polluted: [1] }, list: [[]] },
    tools: [{}],
  });

  function assertReadAsWhole(text: string) {
    const body = Buffer.from(text);
    const expected = outcome(() => parseJson(decode(body)));
    for (const time of ['first', 'second'])
      assert.equal(
        outcome(() => parseResent(body, decode)),
        expected,
        time,
      );
  }

  it('is read, or refused, exactly as a whole reading would', () => {
    for (const text of [sound, `\ufeff${sound}`, `{"a":[{"b":1}],"a":[{"b":2}]}`, '[[[1]],[[2]]]', '"abc"', 'null', ''])
      assertReadAsWhole(text);
    fc.assert(fc.property(mistyped(sound, JSON.stringify(JSON.parse(sound), null, 1)), assertReadAsWhole), RUNS);
    fc.assert(fc.property(fc.json({ maxDepth: 5 }), assertReadAsWhole), RUNS);
  });

  it('shares what it has parsed before', () => {
    const [first, second] = ['Hi', 'Bye'].map((last): any =>
      parseResent(Buffer.from(JSON.stringify({ messages: [alike('c'), { last }] })), decode),
    );
    assert.equal(first.messages[0], second.messages[0]);
    assert.deepEqual(second.messages[1], { last: 'Bye' });
  });

  it('counts repeated items towards the limits', () => {
    const wide = `[${'[],'.repeat(300_000)}0]`;
    assert.throws(() => parseResent(Buffer.from(`{"a":[${Array(4).fill(wide)}]}`), decode), { status: 413 });
    assert.throws(() => parseResent(Buffer.from('['.repeat(201) + ']'.repeat(201)), decode), /200 levels/);
  });
});
