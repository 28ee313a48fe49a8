import assert from 'node:assert/strict';
import { diffChars } from 'diff';
import fc from 'fast-check';
import { stringify as toToml } from 'smol-toml';
import { stringify as toYaml } from 'yaml';
import { clientNamed } from '../../src/connect/clients.ts';
import { merge, unmerge } from '../../src/connect/merge.ts';
import { valueAt } from '../../src/connect/path.ts';
import { mistyped, RUNS } from '../support/fuzz.ts';
import { NAMES, type Name, OWN_KEY, SAMPLES } from './samples.ts';

const TOKEN = 'the-new-token';
const ACCESS = {
  url: 'http://127.0.0.1:4788',
  token: TOKEN,
  contextTokens: 64_000,
  outputTokens: 8000,
  images: true,
  stdio: { command: 'C:\\Program Files\\node.exe', args: ['mcp'], env: {} },
};

function connected(name: Name, original: string) {
  const { format, settings } = clientNamed(name).file!;
  const wanted = settings(ACCESS);
  const { text, ...receipt } = merge(format, original, wanted);
  const parse = (source: string): any => structuredClone(format.parse(source));
  for (const { path, value, kind } of wanted)
    if (kind !== 'required') assert.deepEqual(valueAt(parse(text), path), value);
  const stored = JSON.stringify(receipt);
  assert.ok(!stored.includes(OWN_KEY));
  return { text, parse, undo: (edited = text) => unmerge(format, edited, JSON.parse(stored), TOKEN).text };
}

const SHAPES: Partial<Record<Name, string[]>> = {
  cline: ['{}', '{\n}\n', '{"version":1,"providers":{ }}', '{"lastUsedProvider":null}'],
  continue: [
    'name: Local Config\nversion: 1.0.0\nschema: v1\nmodels: []\n',
    'models:\nname: x\n',
    'models: # none yet\nname: x\n',
    'models: [ ] # none yet',
    'models: null\n',
    'models:\n- uses: vendor/model\n',
    'models: [{name: Mine},\n  {name: Yours}]\n',
    '{"name": "x", "models": []}\n',
    '{}\n',
    '# only a comment',
    '---\n',
    '  name: indented\n',
    '%YAML 1.1\n---\nbase: &base\n  provider: openai\nmodels:\n  - name: Mine\n    <<: *base\n',
    `models:\n  - apiKey: ${OWN_KEY}\n    name: "LLM Gateway"\n`,
  ],
  'claude-code': ['{"env":{}}', '{ "env": null }', '// a comment', `{"env":{"ANTHROPIC_API_KEY":"${OWN_KEY}"}}`],
  codex: [
    '# only a comment',
    '[tui]\nbig = 9223372036854775807\nday = 2026-01-01\n\n',
    '[model_providers]\n',
    '[model_providers]\nmine = { name = "x" }\n',
    'model_providers.mine.name = "x"\n',
    "\"model\" = \"a\\\"#b\"\nmodel_context_window = 1_000\n[[hooks.list]]\nrun = '''\n[x]''''\n",
    `[model_providers."llm-gateway"]\nkey = "${OWN_KEY}"\n[model_providers.llm-gateway.http_headers]\na = "b"\n`,
  ],
};

const SAVED = {
  'as it is': (text: string) => text,
  'with CRLF': (text: string) => text.replaceAll('\n', '\r\n'),
  'with no last line end': (text: string) => text.trimEnd(),
  'between empty lines': (text: string) => `\n${text}\n\n`,
};

describe("merging into a client's settings", () => {
  for (const name of NAMES) {
    for (const [how, save] of Object.entries(SAVED)) {
      it(`${name}, saved ${how}, comes back to the byte`, () => {
        for (const original of [SAMPLES[name].text, '', ' \n', ...(SHAPES[name] ?? [])].map(save)) {
          const { text, undo } = connected(name, original);
          if (original.includes('\r\n')) assert.doesNotMatch(text, /(?<!\r)\n/);
          assert.equal(undo(), original);
        }
      });
    }
  }

  it("only adds to a file in which it replaces none of the user's choices", () => {
    for (const name of ['continue', 'claude-code', 'claude-desktop', 'cursor'] as const) {
      const { text } = SAMPLES[name];
      assert.ok(!diffChars(text, connected(name, text).text).some(({ removed }) => removed), name);
    }
  });

  it('comes back to the byte from any other content', () => {
    const key = fc.constantFrom('a', 'b c', 'model', 'x.y', '#', '[z]', 'é"');
    const leaf = fc.oneof(fc.integer(), fc.boolean(), fc.string({ unit: fc.constantFrom(...'a #"\'\\[]{},:-/\n') }));
    const table = fc.dictionary(key, fc.oneof(leaf, fc.array(leaf), fc.dictionary(key, leaf)));
    const property = fc.property(fc.dictionary(key, leaf), table, fc.constantFrom(0, 2, 4), (top, inner, indent) => {
      const files: [Name, string][] = [
        ['claude-code', JSON.stringify({ ...top, env: inner }, null, indent)],
        ['codex', toToml({ ...top, model_providers: { mine: inner } })],
        ['continue', toYaml({ models: [inner], ...top }, { indent: indent || 2, indentSeq: indent > 0 })],
      ];
      for (const [name, original] of files) assert.equal(connected(name, original).undo(), original);
    });
    fc.assert(property, { seed: 7, numRuns: 60 });
  });

  it('refuses a damaged file with a reason, or else comes back from it to the byte', function () {
    this.timeout(60_000 + RUNS.numRuns * 100);
    for (const name of ['claude-code', 'codex', 'continue'] as const) {
      const { format, settings } = clientNamed(name).file!;
      // A file with a lone carriage return is refused before it is parsed.
      const texts = mistyped(SAMPLES[name].text, ...SHAPES[name]!).filter((text) => !/\r(?!\n)/.test(text));
      const property = fc.property(texts, (original) => {
        let merged: ReturnType<typeof merge>;
        try {
          merged = merge(format, original, settings(ACCESS));
        } catch (error) {
          return assert.match(String(error), /not valid|no settings|not of the kind|cannot be changed|alias|twice/);
        }
        assert.equal(unmerge(format, merged.text, merged, TOKEN).text, original);
      });
      fc.assert(property, RUNS);
    }
  });

  for (const [name, text, message] of [
    ['claude-code', `{\n"key": "${OWN_KEY}" oops}`, /^line 2 is not valid JSON$/],
    ['continue', `a: 1\nb: ${OWN_KEY}: c\n`, /^line 2 is not valid YAML$/],
    ['codex', `a = 1\nkey = ${OWN_KEY}\n`, /^line 2 is not valid TOML$/],
    ['cursor', '[]', /no settings at its top level/],
    ['cursor', '{"mcpServers": "none"}', /mcpServers is not of the kind/],
    ['cursor', '{"mcpServers": {"a": 1}, "mcpServers": {"b": 1}}', /cannot be changed in the way/],
    ['codex', 'model_providers = { mine = { name = "x" } }\n', /cannot be changed in the way/],
    ['continue', 'all: &all [{name: a}]\nmodels: *all\n', /cannot be changed in the way|alias/],
  ] as const) {
    it(`refuses ${JSON.stringify(text)}`, () => assert.throws(() => connected(name, text), { message }));
  }
});

describe('undoing after the user has edited', () => {
  const EDITS: [Name, string, string][] = [
    ['claude-code', '"EDITOR": "vi"', '"EDITOR": "ed", // later\n"PAGER": "less"'],
    ['continue', 'rules:', '    - name: Later # new\nrules:'],
    ['codex', '[profiles', '# later\n[tui]\nx = 1\n\n[profiles'],
    ['zed', '16', '18'],
  ];
  for (const [name, from, to] of EDITS) {
    it(`${name} keeps the edit, and nothing of ours`, () => {
      const { text, undo } = connected(name, SAMPLES[name].text);
      assert.equal(undo(text.replace(from, to)), SAMPLES[name].text.replace(from, to));
    });
  }

  it('keeps a value of ours that the user has replaced', () => {
    const { text, undo } = connected('codex', SAMPLES.codex.text);
    assert.equal(undo(text.replace('"default"', '"later"')), SAMPLES.codex.text.replace("'gpt-5.5'", '"later"'));
  });

  it('removes an edited entry that still holds our token', () => {
    const { text, undo } = connected('continue', SAMPLES.continue.text);
    assert.equal(undo(text.replace('64000', '1000')), SAMPLES.continue.text);
  });

  it('keeps what was added to a table that we made', () => {
    const { text, undo } = connected('codex', '');
    assert.equal(undo(`${text}[model_providers.later]\nname = "x"\n`), '[model_providers.later]\nname = "x"\n');
  });

  it('keeps the keys that the client requires while the file has other content', () => {
    const { text, undo, parse } = connected('continue', '');
    const later = { name: 'Local Config', version: '1.0.0', schema: 'v1', models: [{ name: 'Later' }] };
    assert.deepEqual(parse(undo(`${text}  - name: Later\n`)), later);
  });

  it('finds our keys after the client has written the file anew, in another order', () => {
    const reversed = (_: string, value: any) =>
      value?.constructor === Object ? Object.fromEntries(Object.entries(value).reverse()) : value;
    for (const name of ['cline', 'claude-code', 'cursor', 'zed', 'continue'] as const) {
      for (const indent of [0, 2]) {
        const { text, undo, parse } = connected(name, SAMPLES[name].text);
        assert.deepEqual(parse(undo(JSON.stringify(parse(text), reversed, indent))), parse(SAMPLES[name].text));
      }
    }
  });
});
