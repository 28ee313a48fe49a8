import assert from 'node:assert/strict';
import fc from 'fast-check';
import { type ChatRequest, textMessage } from '../../src/core/request.ts';
import { loadTokenizer } from '../../src/core/tokens.ts';
import { quieten } from '../../src/savings/compression/output.ts';
import { compress } from '../../src/savings/index.ts';
import { gatewayForTest } from '../support/fixture.ts';
import { ask, lines, resultsOf, session, toolTurn } from './support.ts';

const MODES = ['dedupe', 'output', 'outline', 'budget'] as const;
const PROSE = lines(120, (at) => `Row ${at} of the report holds the figure ${at * 37}.`);
const PASSES = lines(150, (at) => `  ✔ handles case number ${at} (${at}ms)`);
const CODE = lines(
  20,
  (at) =>
    `export function step${at}(input: number): number {\n  const half = input / ${at};\n  const rest = half - 1;\n  return rest * rest;\n}`,
);

const squeeze = async (request: ChatRequest, mode: (typeof MODES)[number], limits: object = {}) =>
  (await compress(request, mode, { minTokens: 0, ...limits }, {})).request;

describe('compression: dedupe', () => {
  it('turns a repeated result into a reference to the first', async () => {
    const [first, second] = resultsOf(
      await squeeze(session([...toolTurn('a', PROSE), ...toolTurn('b', PROSE)]), 'dedupe'),
    );
    assert.equal(first, PROSE);
    assert.match(second!, /^\[Same as in the result of call a: 120 lines, "Row 0 .*" to "Row 119 .*"\]$/);
  });

  it('keeps what is new in a result that mostly repeats', async () => {
    const changed = `A new first line.\n${PROSE.replace('Row 60 ', 'ROW SIXTY ')}`;
    const [, second] = resultsOf(
      await squeeze(session([...toolTurn('a', PROSE), ...toolTurn('b', changed)]), 'dedupe'),
    );
    assert.match(second!, /^A new first line\.\n[\s\S]*\[Same as[\s\S]*ROW SIXTY [\s\S]*\[Same as/);
    assert.ok(second!.length < changed.length / 3);
  });
});

describe('compression: output', () => {
  const CASES: Record<string, [string, string]> = {
    colours: ['\x1b[31mred\x1b[0m  \r\nnext\r\n', 'red\nnext\n'],
    'a progress bar': ['10%\r50%\rerror: disk\r100%\n', 'error: disk\n100%\n'],
    'passing tests': [
      `${PASSES}\n  1) breaks\n${PASSES}`,
      '[150 lines of passing tests]\n  1) breaks\n[150 lines of passing tests]',
    ],
    "pytest's paths": [
      lines(9, (at) => `tests/t_${at % 2}.py::case_${at} PASSED [ 10%]`),
      '[9 lines of passing tests: tests/t_0.py tests/t_1.py]',
    ],
    "a library's stack frames": [
      `Error: no\n${lines(6, (at) => `    at step${at} (node_modules/lib/a.js:${at}:1)`)}\n    at mine (src/b.ts:1:1)`,
      'Error: no\n    at step0 (node_modules/lib/a.js:0:1)\n[5 lines of library stack frames: node_modules/lib/a.js]\n    at mine (src/b.ts:1:1)',
    ],
    'repeated lines': [lines(9, () => 'error: again'), 'error: again\n[8 more times]'],
    'a log': [
      lines(9, (at) => `2027-01-01 10:00:0${at} INFO polled in ${at} ms`),
      '2027-01-01 10:00:00 INFO polled in 0 ms\n[7 lines that differ only in numbers]\n2027-01-01 10:00:08 INFO polled in 8 ms',
    ],
    "Rust's own stack frames": [
      `   0: mine::run\n      at ./src/a.rs:1:1\n${lines(4, (at) => `   ${at}: core::ops::call\n      at /rustc/1/ops.rs:${at}:1`)}`,
      '   0: mine::run\n      at ./src/a.rs:1:1\n[8 lines of library stack frames: /rustc/1/ops.rs]',
    ],
    "CMake's probes, but not one that found nothing": [
      `${lines(4, (at) => `-- Looking for call${at} - found`)}\n-- Looking for fork - not found`,
      '[4 lines of progress]\n-- Looking for fork - not found',
    ],
    "git's repeated authors": [
      lines(3, (at) => `commit ${String(at).repeat(40)}\nAuthor: ${'AAB'[at]}\nDate: Monday\n\n    Step`),
      lines(3, (at) => `commit ${String(at).repeat(12)}, ${['A', 'same author', 'B'][at]}, Monday: Step`),
    ],
  };
  for (const [name, [before, after]] of Object.entries(CASES))
    it(`folds ${name}`, () => assert.equal(quieten(before), after));

  it("takes the layout out of any tool's JSON, and folds lines only of a command", async () => {
    const json = '{\n  "id": 12345678901234567890,\n  "text": "a  b\\n  c"\n}';
    const turns = [...toolTurn('a', json, 'get_order', {}), ...toolTurn('b', PASSES, 'list_todos', {})];
    assert.deepEqual(resultsOf(await squeeze(session(turns), 'output')), [
      '{"id": 12345678901234567890,"text": "a  b\\n  c"}',
      PASSES,
    ]);
  });

  it('leaves data, diffs and files as they are', async () => {
    const diff = `diff --git a/x b/x\n@@ -1,2 +1,2 @@\n \n+trailing  \n${PASSES}`;
    for (const text of [PROSE, CODE, diff]) assert.equal(quieten(text), text);
    const [json, other] = [1, 2].map((key) => JSON.stringify({ [key]: [1, 2] }, null, 2));
    const reads = [
      ...toolTurn('a', json!, 'Read', { path: 'a.json' }),
      ...toolTurn('b', other!, 'bash', { command: 'cd x && cat b.json' }),
    ];
    assert.deepEqual(resultsOf(await squeeze(session(reads), 'output')), [json, other]);
  });
});

describe('compression: outline', () => {
  const read = toolTurn('r', CODE, 'read_file', { path: 'src/steps.ts' });
  const later = ['a', 'b', 'c'].flatMap((id) => toolTurn(id, 'Done.'));
  const outlined = async (request: ChatRequest) => resultsOf(await squeeze(request, 'outline'))[0]!;

  it('keeps the signatures of code from earlier turns', async () => {
    const text = await outlined(session([...read, ...later]));
    assert.match(
      text,
      /^\[An outline.*\nexport function step0\(input: number\): number \{\n…\nexport function step1\(/,
    );
    assert.equal(text.match(/export function/g)!.length, 20);
  });

  it('leaves code that is recent, or that the task or a recent call is about', async () => {
    const edit = toolTurn('e', 'Done.', 'edit', { path: 'src/steps.ts' });
    const tasks = ['Fix steps.ts.', 'Why is step7 slow?'].map((task) => session([...read, ...later], task));
    for (const request of [session(read), session([...read, ...later, ...edit]), ...tasks])
      assert.equal(await outlined(request), CODE);
  });

  it('does the same for code that the user pasted earlier', async () => {
    const pasted = textMessage('user', `Look:\n~~~ts\n${CODE}\n~~~\nThanks.`.replaceAll('~', '`'));
    const turns = [textMessage('assistant', 'Yes?'), pasted, ...later, textMessage('user', 'Now the docs.')];
    const { messages } = await squeeze(session(turns), 'outline');
    assert.match((messages[2]!.parts[0] as any).text, /^Look:\n```ts\n\[An outline[^`]*…\n```\nThanks\.$/);
  });

  it('gives a file that is read again in full, not as a reference to its outline', async () => {
    const again = toolTurn('again', CODE, 'read_file', { id: 7 });
    assert.equal(resultsOf(await squeeze(session([...read, ...later, ...again]), 'outline')).at(-1), CODE);
  });
});

describe('compression: budget', () => {
  const turn = (at: number) =>
    toolTurn(`c${at}`, `${lines(20, (row) => `Turn ${at} says ${row * at}.`)}\nsrc/f${at}.c: error E${at}`);
  const after = (count: number) => session(Array.from({ length: count }, (_, at) => turn(at)).flat());

  it('fits, in a few large steps', async () => {
    const counter = await loadTokenizer();
    let [cuts, before] = [0, ''];
    for (let count = 1; count <= 60; count++) {
      const fitted = await squeeze(after(count), 'budget', { budgetTokens: 4000 });
      assert.ok(counter.request(fitted) <= 4000);
      const sent = JSON.stringify(fitted.messages).slice(0, -1);
      if (!sent.startsWith(before)) cuts++;
      before = sent;
    }
    assert.ok(cuts >= 2 && cuts <= 6, `${cuts} cuts`);
  });

  it("keeps the user's last message, though an agent's notes and many turns follow it", async () => {
    const order = textMessage('user', 'Now do the docs.');
    const [call, result] = turn(99);
    const noted = { ...result!, parts: [...result!.parts, { type: 'text', text: 'A reminder.' } as const] };
    const turns = [textMessage('assistant', 'Done.'), order, ...after(40).messages.slice(1), call!, noted];
    assert.deepEqual((await squeeze(session(turns), 'budget', { budgetTokens: 2000 })).messages[2], order);
  });

  it("takes three quarters of the model's window where no budget is set", async () => {
    const { request, savedTokens } = await compress(after(60), 'budget', { minTokens: 0 }, { contextTokens: 4000 });
    const counter = await loadTokenizer();
    assert.ok(counter.request(request) <= 3000);
    assert.equal(savedTokens, counter.request(after(60)) - counter.request(request));
  });
});

describe('compression in every mode', () => {
  const piece = fc.oneof(
    fc.constantFrom(PROSE, PASSES, CODE, '', '\x1b[32mgreen\x1b[0m', '[\n  1\n]'),
    fc.nat(99).map((id) => `Error: case ${id} broke`),
    fc.nat(99).map((id) => `  ✔ reads lib/mod${id}/file.py\n  ✔ and more of it\n  ✔ and the rest of it`),
  );
  const step = fc.record({ output: fc.array(piece, { maxLength: 4 }), tool: fc.constantFrom('bash', 'read', 'typed') });
  const sessions = fc
    .array(step, { minLength: 1, maxLength: 8 })
    .map((steps) =>
      session(
        steps.flatMap(({ output, tool }, at) =>
          tool === 'typed'
            ? [textMessage('assistant', 'Yes?'), textMessage('user', `${at}: ${output.join('\n')}`)]
            : toolTurn(`c${at}`, output.join('\n'), tool),
        ),
      ),
    );
  const check = (test: (request: ChatRequest) => Promise<void>) =>
    fc.assert(fc.asyncProperty(sessions, test), { seed: 1, numRuns: 40 });

  for (const mode of MODES) {
    it(`${mode} keeps the system prompt, the last prompt, calls with their results, error lines and paths`, () =>
      check(async (request) => {
        const { system, messages } = await squeeze(request, mode, { budgetTokens: 2000 });
        assert.equal(system, request.system);
        const sent = JSON.stringify(messages);
        assert.ok(sent.includes(JSON.stringify(request.messages.findLast(({ parts }) => parts[0]!.type === 'text'))));
        for (const essential of JSON.stringify(request).match(/Error: case \d+ broke|lib\/mod\d+\/file\.py/g) ?? []) {
          assert.ok(sent.includes(essential), essential);
        }
        const ids = (key: string) => messages.flatMap(({ parts }) => parts.flatMap((part: any) => part[key] ?? []));
        assert.deepEqual(ids('callId'), ids('id'));
      }));
  }

  for (const mode of MODES.slice(0, 2)) {
    it(`${mode} sends each turn as the start of the next, also across the minimum`, () =>
      check(async (request) => {
        const whole = (await squeeze(request, mode, { minTokens: 2500 })).messages;
        for (let length = 1; length < whole.length; length += 2) {
          const earlier = structuredClone({ ...request, messages: request.messages.slice(0, length) });
          assert.deepEqual((await squeeze(earlier, mode, { minTokens: 2500 })).messages, whole.slice(0, length));
        }
      }));
  }
});

describe('compression in the gateway', () => {
  const call = { id: 'a', type: 'function', function: { name: 'bash', arguments: '{}' } };
  const messages = [
    { role: 'user', content: 'Run the tests.' },
    { role: 'assistant', tool_calls: [call] },
    { role: 'tool', tool_call_id: 'a', content: PASSES },
  ];

  async function compressing(settings: object, env = {}) {
    const { gateway, upstream } = await gatewayForTest(settings, undefined, { env });
    return {
      gateway,
      async folds(wish?: string, client: Parameters<typeof ask>[0] = gateway) {
        await ask(client, '', { messages, temperature: 1 }, wish ? { 'x-gateway-compression': wish } : {});
        return upstream.requests.pop()!.body.messages[2].content !== PASSES;
      },
    };
  }

  it('is off unless the call, its caller or the settings ask', async () => {
    const { gateway, folds } = await compressing({ compression: { callers: { cline: 'output' } } });
    const cline = await gateway.connect('cline');
    assert.deepEqual(
      [await folds(), await folds('Output'), await folds('', cline), await folds('off', cline)],
      [false, true, true, false],
    );
    assert.equal(await (await compressing({ compression: { mode: 'budget' } })).folds(), true);
  });

  it('waits for LLM_GATEWAY_MIN_TOKENS', async () => {
    assert.equal(await (await compressing({}, { LLM_GATEWAY_MIN_TOKENS: '5000' })).folds('output'), false);
  });

  it('names the modes when it is given another', async () => {
    const { gateway } = await compressing({});
    const response = await gateway.request('POST', '/v1/completion', { input: 'Hi', options: { compression: 'zip' } });
    assert.equal(response.status, 400);
    assert.match(await response.text(), /off, dedupe, output, outline, budget/);
  });
});
