import assert from 'node:assert/strict';
import { readFile } from 'node:fs/promises';
import { settingsReference } from '../../scripts/reference.ts';
import { editYaml } from '../../src/config/edit.ts';
import { parseSettings } from '../../src/config/parse.ts';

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
      ['always', ['one', 'two'], false],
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

  it('removes a section with its last key', () => {
    assert.equal(
      editYaml('discovery: no\nclientModels:\n  cline: echo\n', [{ path: ['clientModels', 'cline'] }]),
      'discovery: no\n',
    );
  });
});
