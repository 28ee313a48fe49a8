import assert from 'node:assert/strict';
import { readFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import fc from 'fast-check';
import { settingsReference } from '../../scripts/reference.ts';
import { editYaml } from '../../src/config/edit.ts';
import { parseSettings } from '../../src/config/parse.ts';
import { GatewayError } from '../../src/core/errors.ts';
import { mistyped, RUNS } from '../support/fuzz.ts';

const providerKinds = ['openai', 'anthropic', 'claude', 'codex', 'groq', 'ollama'];
const parse = (text: string, env = {}) => parseSettings(text, { name: 'workspace.yaml', env, providerKinds }).settings;

const CLEAN = `discovery: true
providers:
  work:
    kind: openai
    baseUrl: https://llm.example.com/v1
    apiKey: "0123"
    models: [large, small]
guards: { pii: "off", injection: block }
`;

describe('reading workspace.yaml', () => {
  it('names the place of any damage, or else gives settings that an edit keeps', async function () {
    this.timeout(60_000 + RUNS.numRuns * 100);
    const example = await readFile(resolve('examples/workspace.yaml'), 'utf8');
    const property = fc.property(mistyped(CLEAN, example.replace(/ *#.*/g, '')), (text) => {
      let settings: ReturnType<typeof parse>;
      try {
        settings = parse(text);
      } catch (error) {
        return assert.match(error instanceof GatewayError ? error.message : '', /^workspace\.yaml[,:] /);
      }
      const edited = editYaml(text, [{ path: ['server', 'port'], value: 1 }]);
      assert.deepEqual(parse(edited), { ...settings, server: { ...settings.server, port: 1 } });
    });
    fc.assert(property, RUNS);
  });

  it('gives the defaults for an empty file', () => {
    const { defaultModel, guards, server, memory, plugins, federation } = parse('# nothing yet\n');
    assert.deepEqual(
      [defaultModel, server.port, guards.pii, guards.injection, guards.output],
      ['auto', 4788, 'cloud_only', 'warn', 'tag'],
    );
    assert.deepEqual([memory.callers, plugins.dirs, federation.enabled], [[], [], false]);
  });

  const variants = {
    'Windows line ends': CLEAN.replaceAll('\n', '\r\n'),
    'carriage returns alone': `# Ours\n${CLEAN}`.replaceAll('\n', '\r'),
    'a byte-order mark': `\uFEFF${CLEAN}`,
    'empty lines and trailing spaces': `\n\n${CLEAN.replaceAll('\n', '  \n\n')}`,
    'off and yes unquoted': CLEAN.replace('"off"', 'off').replace('true', 'yes'),
    'a key that looks like a number': CLEAN.replace('"0123"', '0123'),
    'other letter cases': CLEAN.replace('baseUrl', 'baseURL')
      .replace('openai', 'OpenAI')
      .replace('block', 'BLOCK')
      .replace('true', 'True'),
    'a section with nothing in it': `${CLEAN}routing:\n`,
  };
  for (const [name, text] of Object.entries(variants)) {
    it(`reads the same with ${name}`, () => assert.deepEqual(parse(text), parse(CLEAN)));
  }

  const mistakes: [string, string, RegExp][] = [
    ['a misspelt key', CLEAN.replace('baseUrl', 'basUrl'), /line 5: providers\.work\.basUrl: .*Did you mean .?baseUrl/],
    ['a misspelt kind', CLEAN.replace('openai', 'opnai'), /line 4: providers\.work\.kind: .*Did you mean .?openai/],
    ['a mode that does not exist', CLEAN.replace('block', 'deny'), /line 8: guards\.injection: .*llm_judge/],
    ['a key given twice', `${CLEAN}discovery: false\n`, /line 9: .*unique/],
    ['a tab for indentation', 'guards:\n\tpii: off\n', /line 2: Tabs/],
    ['a key that lost its indentation', 'guards:\npii: off\n', /line 2: pii: .*belongs under guards/],
    ['a list without brackets', 'guards:\n  terms: Acme, Marzipan\n', /line 2: guards\.terms: Expected a list/],
    ['a provider with nothing in it', 'providers:\n  claude:\n', /line 2: providers\.claude\.kind: It needs a value/],
    ['a switch in place of a section', 'memory: true\n', /line 1: memory: Expected indented lines/],
    ['an address with no scheme', CLEAN.replace('https://', ''), /line 5: .*starts with http/],
    ['an origin with no scheme', 'server: { allowedOrigins: [localhost:3000] }', /starts with http/],
    ['an address in place of a host name', 'server: { allowedHosts: [https://llm.example.com] }', /host name alone/],
    ['a variable in place of a key', CLEAN.replace('"0123"', '$WORK_KEY'), /line 6: .*apiKeyEnv/],
    [
      'a key in place of a variable',
      CLEAN.replace('apiKey: "0123"', 'apiKeyEnv: gsk_a1B2'),
      /line 6: (?!.*gsk_).*name/,
    ],
    ['a value that YAML takes for a tag', CLEAN.replace('"0123"', '!s3cret'), /line 6: (?!.*s3cret).*single quotes/],
    ['a Windows path in double quotes', 'plugins: { dirs: ["C:\\Users"] }', /single quotes/],
    ['a list in place of settings', '- one\n', /Expected settings/],
    [
      'aliases that multiply',
      `a: &a [x,x,x,x,x,x,x,x]\nb: &b [${'*a,'.repeat(20)}]\nc: [${'*b,'.repeat(20)}]\n`,
      /alias/i,
    ],
  ];
  for (const [name, text, message] of mistakes) it(`names ${name}`, () => assert.throws(() => parse(text), message));

  it('lets a variable beat the file, and blames a bad one', () => {
    const settings = parse(CLEAN, { REDACT_PII_MODE: 'Always', PLUGINS_DIR: 'one, two,', WATCHDOG_ENABLED: '0' });
    assert.deepEqual(
      [settings.guards.pii, settings.plugins.dirs, settings.bridges.watchdog],
      ['always', [resolve('one'), resolve('two')], false],
    );
    assert.throws(() => parse(CLEAN, { REDACT_PII_MODE: 'sometimes' }), /The variable REDACT_PII_MODE/);
  });

  it('accepts the commented example', async () => {
    assert.equal(parse(await readFile('examples/workspace.yaml', 'utf8')).providers.claude?.kind, 'claude');
  });

  it('is described by the reference, which `npm run docs` rewrites', async () => {
    assert.equal(await readFile('docs/settings.md', 'utf8'), settingsReference());
  });
});

describe('editing workspace.yaml', () => {
  it('keeps comments, spelling and line ends', () => {
    const text = '# Ours\r\nDefaultModel: auto # for now\r\nguards:\r\n  pii: off\r\n';
    assert.equal(editYaml(text, [{ path: ['defaultModel'], value: 'work/large' }]), text.replace('auto', 'work/large'));
  });

  it('keeps values that look like numbers', () => {
    const text = 'guards:\n  terms: [007, +491701234567, 1e3, 12345678901234567890123]\n';
    const edited = editYaml(text, [
      { path: ['server', 'port'], value: 80 },
      { path: ['guards', 'allow'], value: ['@acme.de', '0123'] },
    ]);
    assert.ok(edited.startsWith(text));
    assert.deepEqual([parse(edited).server.port, parse(edited).guards.allow], [80, ['@acme.de', '0123']]);
  });

  it('changes one provider alone, though another is its alias or differs only in letter case', () => {
    const text = 'providers:\n  a: &same { kind: groq }\n  b: *same\n';
    const after = (path: string[], value?: unknown) =>
      parse(editYaml(text, [{ path: ['providers', ...path], value }])).providers;
    const [groq, local] = [{ kind: 'groq' }, { kind: 'groq', location: 'local' }];
    assert.deepEqual(after(['a', 'location'], 'local'), { a: local, b: groq });
    assert.deepEqual(after(['b', 'location'], 'local'), { a: groq, b: local });
    assert.deepEqual(after(['a']), { b: groq });
    assert.deepEqual(after(['A'], local), { a: groq, b: groq, A: local });
    assert.match(editYaml(text, [{ path: ['discovery'], value: false }]), /b: \*same/);
  });

  it('removes a section with its last key', () => {
    assert.equal(
      editYaml('discovery: no\nclientModels:\n  cline: echo\n', [{ path: ['clientModels', 'cline'] }]),
      'discovery: no\n',
    );
  });
});
