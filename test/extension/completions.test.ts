import assert from 'node:assert/strict';
import { completionsAfter } from '../../src/extension/completions.ts';

const labels = (text: string) => completionsAfter(text).map(({ label }) => label);

describe('completion in workspace.yaml', () => {
  const keys = {
    '': 'providers',
    'guards:\n  pii: off\n': 'providers',
    'guards:\n\n  # a note: here\n  inj': 'injection',
    '\uFEFFguards:\r\n  ': 'pii',
    'providers:\n  "work":\n    kind: openai\n    ': 'baseUrl',
    'routing:\n  rules:\n    - task: code\n      ': 'models',
    'routing:\n  rules:\n  - ': 'task',
  };
  for (const [text, key] of Object.entries(keys)) {
    it(`offers ${key} after ${JSON.stringify(text)}`, () => assert.ok(labels(text).includes(key), labels(text).join()));
  }

  it('offers the values of a choice, with the space that is missing', () => {
    assert.deepEqual(labels('guards:\n  output: '), ['off', 'tag', 'cut']);
    assert.deepEqual(
      completionsAfter('discovery:').map(({ text }) => text),
      [' true', ' false'],
    );
  });

  it('offers nothing in a comment or under an unknown key', () => {
    assert.deepEqual([labels('# '), labels('packages:\n  ')], [[], []]);
  });
});
