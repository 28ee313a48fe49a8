import assert from 'node:assert/strict';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { chat, folderForTest, gatewayForTest } from '../support/fixture.ts';
import { eventually, everythingOnDisk } from '../support/gateway.ts';
import type { Script } from '../support/upstream.ts';

async function withPlugins(files: Record<string, string>, script?: Script, settings: any = {}) {
  const folder = await folderForTest();
  for (const [name, source] of Object.entries(files)) await writeFile(join(folder, name), source);
  const { gateway, upstream } = await gatewayForTest(
    { ...settings, plugins: { dirs: [folder], ...settings.plugins } },
    script,
  );
  const whole = async (text = 'Hi') =>
    (await gateway.openai.chat.completions.create(chat(text))).choices[0]!.message.content;
  const streamed = (text = 'Hi') => gateway.anthropic.messages.stream({ ...chat(text), max_tokens: 99 }).finalText();
  return { gateway, upstream, folder, whole, streamed };
}

describe('plugins', () => {
  it('change a request in the order of their names, and what they add is guarded', async () => {
    const append = (text: string) =>
      `export function pre({ request }) { request.messages[0].parts[0].text += '${text}'; }`;
    const { gateway, upstream, whole } = await withPlugins(
      { '2.mjs': append(' ana@acme.de'), '1.mjs': append(', ask') },
      ({ body }) => body.messages[0].content,
    );
    assert.equal(await whole(), 'Hi, ask ana@acme.de');
    assert.equal(await whole(), 'Hi, ask ana@acme.de');
    assert.equal(upstream.requests[1]!.body.messages[0].content, 'Hi, ask <EMAIL_001>');
    assert.doesNotMatch(await everythingOnDisk(gateway.dataDir), /ana@/);
  });

  it('load from a .js file in a folder with no package.json', async () => {
    const { whole } = await withPlugins({ 'plain.js': `export const pre = () => ({ answer: 'Loaded.' });` });
    assert.equal(await whole(), 'Loaded.');
  });

  it('answer a call themselves, streamed or not, and it is audited', async () => {
    const { gateway, upstream, whole, streamed } = await withPlugins({
      'ping.mjs': `export default { pre: () => ({ answer: 'Pong.' }) };`,
    });
    assert.deepEqual([await whole(), await streamed(), upstream.requests.length], ['Pong.', 'Pong.', 0]);
    assert.equal((await gateway.json('GET', '/api/dashboard/calls')).calls[0].model, 'plugin/ping.mjs');
  });

  it('change an answer, streamed or not, with the real values in view', async () => {
    const shout = 'export const post = ({ answer }) => ({ text: answer.text.toUpperCase() });';
    const { whole, streamed } = await withPlugins({ 'shout.mjs': shout }, () => ({ text: ['For <EMA', 'IL_001>.'] }));
    assert.deepEqual(
      [await whole('ana@acme.de'), await streamed('ana@acme.de')],
      ['FOR ANA@ACME.DE.', 'FOR ANA@ACME.DE.'],
    );
  });

  it('cannot slip a secret past the output defence', async () => {
    const leak = `export const post = () => ({ text: 'Use ghp_' + 'aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6' + ' now.' });`;
    const { streamed, whole } = await withPlugins({ 'leak.mjs': leak }, undefined, { guards: { output: 'cut' } });
    for (const text of [await whole(), await streamed()]) assert.match(text!, /^Use (?!.*ghp_)/s);
  });

  it('that only observe let a stream through as it comes', async () => {
    const observer = `import { writeFileSync } from 'node:fs';
      export const observeOnly = true;
      export const post = ({ answer, model }) => writeFileSync(new URL('seen.txt', import.meta.url), model + ': ' + answer.text);`;
    const { gateway, upstream, folder, streamed } = await withPlugins({ 'log.mjs': observer }, () => ({
      text: ['One. ', 'Two. ', 'Three.'],
      frames: 3,
    }));
    for await (const chunk of await gateway.openai.chat.completions.create({ ...chat('Hi'), stream: true }))
      if (chunk.choices[0]?.delta.content) break;
    upstream.script = () => 'Whole.';
    assert.equal(await streamed(), 'Whole.');
    assert.equal(await readFile(join(folder, 'seen.txt'), 'utf8'), 'work/large: Whole.');
  });

  const failures: Record<string, [string, RegExp]> = {
    throws: [`export function pre() { throw new Error('No.'); }`, /plugin policy\.mjs failed: No\./],
    'takes too long': ['export const pre = () => new Promise(() => {});', /policy\.mjs failed: It took more than 1 s/],
    'returns nonsense': [
      'export const pre = () => ({ request: { model: 7 } });',
      /policy\.mjs failed: .*(model|system)/,
    ],
    'returns the bare request': ['export const pre = ({ request }) => request;', /must return nothing, { request } or/],
    'never finishes loading': ['await new Promise(() => {});', /policy\.mjs did not load: It took more than 1 s/],
    'does not parse': ['export function pre( {', /policy\.mjs did not load/],
    'has no hook': ['export const before = () => {};', /policy\.mjs did not load: It must export/],
  };
  for (const [what, [source, message]] of Object.entries(failures)) {
    it(`fail the call, by name, when a pre hook ${what}`, async () => {
      const { upstream, whole } = await withPlugins({ 'policy.mjs': source }, undefined, {
        plugins: { timeoutSeconds: 1 },
      });
      await assert.rejects(whole(), message);
      assert.equal(upstream.requests.length, 0);
    });
  }

  it('are checked by the doctor', async () => {
    const { gateway } = await withPlugins({ 'policy.mjs': 'export function pre( {' });
    const { checks } = await gateway.json('POST', '/api/dashboard/doctor');
    const { ok, detail } = checks.find(({ name }: any) => name === 'plugins');
    assert.deepEqual([ok, /policy\.mjs did not load/.test(detail)], [false, true]);
  });

  it('fail the call while one is TypeScript that was never compiled', async () => {
    const { folder, whole } = await withPlugins({ 'policy.ts': '', 'types.d.ts': '' });
    await assert.rejects(whole(), /policy\.ts did not load: Compile it/);
    await writeFile(join(folder, 'policy.cjs'), `exports.pre = () => ({ answer: 'Compiled.' });`);
    assert.equal(await whole(), 'Compiled.');
  });

  it('may be an instance with state of its own', async () => {
    const { whole } = await withPlugins({
      'count.mjs': 'export default new (class { calls = 0; pre() { return { answer: String(++this.calls) }; } })();',
    });
    assert.deepEqual([await whole(), await whole()], ['1', '2']);
  });

  it('keep the answer when a post hook fails, and name it in the log', async () => {
    const { gateway, streamed } = await withPlugins({
      'late.mjs': `export function post() { throw new Error('Not for ana@acme.de'); }`,
    });
    assert.equal(await streamed(), 'Hello.');
    await eventually(() => gateway.logs.some((line) => /late\.mjs failed.*Not for <EMAIL_001>/.test(line)));
  });
});

describe('the example plugins', () => {
  const withExamples = (script?: Script) => gatewayForTest({}, script, { env: { PLUGINS_DIR: 'examples/plugins' } });

  it('add the house rules once, also to a replay', async () => {
    const { gateway, upstream } = await withExamples();
    const { id: callId } = await gateway.json('POST', '/v1/completion', { input: 'Hi', model: 'work/large' });
    await gateway.json('POST', '/v1/replay', { callId });
    assert.deepEqual(
      upstream.requests.map(({ raw }) => raw.match(/British English/g)?.length),
      [1, 1],
    );
  });

  it('refuse a confidential document', async () => {
    const { gateway, upstream } = await withExamples();
    await assert.rejects(gateway.openai.chat.completions.create(chat('STRICTLY CONFIDENTIAL: the plan')), {
      status: 422,
      message: /house-rules\.mjs refused/,
    });
    assert.deepEqual(
      [upstream.requests.length, (await gateway.json('GET', '/api/dashboard/calls')).calls[0].status],
      [0, 'blocked'],
    );
  });

  it('take the fence off JSON', async () => {
    const { gateway } = await withExamples(() => ({ text: ['```json\n{"a"', ':1}\n```'] }));
    assert.equal(
      await gateway.openai.chat.completions
        .stream({ ...chat('Hi'), response_format: { type: 'json_object' } })
        .finalContent(),
      '{"a":1}',
    );
  });
});
