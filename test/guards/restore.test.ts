import assert from 'node:assert/strict';
import fc from 'fast-check';
import { OWNER_CALLER } from '../../src/core/caller.ts';
import { type Message, promptRequest, textMessage } from '../../src/core/request.ts';
import {
  API_KEY,
  DATABASE_URL,
  EMAIL,
  guardsWith,
  IBAN,
  JWT,
  PASSWORD,
  PEM,
  sentTexts,
  streamed,
  TOOL_CALL,
  toolResult,
} from './support.ts';

const user = (text: string) => textMessage('user', text);
const RUNS = { seed: 5, numRuns: 400 };

const VALUES = [
  EMAIL,
  'ann@acme.de',
  IBAN,
  PEM,
  JWT,
  API_KEY,
  DATABASE_URL,
  'mysql://root:Zr8tq5Kv1y@10.0.0.7:3306/shop',
  '+49 30 901820',
  '84.112.9.201',
];
const NOISE = ['<', '>', '<EMAIL_', '<EMAIL_001>', '<IBAN_002>', '<TEXT_001>', '\\', '"', '\\u003c', 'ü😀', '<b>'];
const texts = fc
  .array(
    fc.oneof(
      fc.constantFrom(...VALUES).map((value) => ` ${value}\n`),
      fc.constantFrom(...NOISE),
    ),
    { maxLength: 12 },
  )
  .map((pieces) => pieces.join(''));
const sizes = fc.array(fc.integer({ min: 1, max: 15 }), { minLength: 1 });

function split(text: string, lengths: number[]) {
  const chunks: string[] = [];
  for (let at = 0; at < text.length; at += chunks.at(-1)!.length) {
    chunks.push(text.slice(at, at + lengths[chunks.length % lengths.length]!));
  }
  return chunks;
}

describe('restoring', () => {
  it('gives back any text exactly, however it is split and whatever came before', () => {
    fc.assert(
      fc.property(texts, texts, sizes, (earlier, text, lengths) => {
        const { screenText } = guardsWith();
        screenText(earlier);
        const screening = screenText(text);
        const [sent] = sentTexts(screening);
        assert.ok(![...VALUES, PASSWORD].some((value) => sent!.includes(value)));
        assert.equal(streamed(screening.restore(), split(sent!, lengths)).text, text);
      }),
      RUNS,
    );
  });

  it('does the same inside the JSON of a tool call, also where its brackets are escaped', () => {
    fc.assert(
      fc.property(texts, sizes, fc.boolean(), (text, lengths, escapes) => {
        const screening = guardsWith().screenText(text);
        const plain = JSON.stringify({ content: sentTexts(screening)[0] });
        const json = escapes ? plain.replaceAll('<', '\\u003c').replaceAll('>', '\\u003e') : plain;
        assert.deepEqual(JSON.parse(streamed(screening.restore(), split(json, lengths), TOOL_CALL).text), {
          content: text,
        });
      }),
      RUNS,
    );
  });

  it('escapes values in an answer that was asked for as JSON', () => {
    const screening = guardsWith().screenRequest({ messages: [user(PEM)], format: { type: 'json' } });
    assert.deepEqual(JSON.parse(streamed(screening.restore(), ['{"k":"<PRIVATE_', 'KEY_001>"}']).text), { k: PEM });
  });

  it('holds back only what could be a placeholder', () => {
    const restore = guardsWith().screenText(EMAIL).restore();
    const { pieces } = streamed(restore, ['a <b', ' <IB', ' <EM', 'AIL_001> <E', 'x <EMAIL']);
    assert.deepEqual(pieces, ['a <b', ' <IB', ' ', `${EMAIL} `, '<Ex ', '<EMAIL']);
  });

  it("gives an answer only its own conversation's values, and fails a tool call that needs another's", () => {
    const { screenText } = guardsWith();
    screenText(EMAIL);
    const other = screenText('ann@acme.de');
    assert.equal(streamed(other.restore(), ['<EMAIL_001> <EMAIL_002>']).text, '<EMAIL_001> ann@acme.de');
    assert.throws(() => streamed(other.restore(), ['{"to":"<EMAIL', '_001>"}'], TOOL_CALL), /does not hold its value/);
    assert.equal(streamed(other.restore(), ['{"to":"<NAME_001>"}'], TOOL_CALL).text, '{"to":"<NAME_001>"}');
  });

  it('never gives a new value the number of one that a restart has lost', () => {
    const thought: Message = {
      role: 'assistant',
      parts: [{ type: 'reasoning', text: 'Use <EMAIL_001>', seal: { issuer: 'anthropic', data: 's' } }],
    };
    const screening = guardsWith().screenMessages(thought, user('ann@acme.de'));
    assert.equal(sentTexts(screening)[1], '<EMAIL_002>');
    assert.throws(() => streamed(screening.restore(), ['{"to":"<EMAIL_001>"}'], TOOL_CALL), /does not hold its value/);
  });

  it('takes a number from a value when reasoning from before a restart means another by it', () => {
    const reasoning = { type: 'reasoning', text: '' } as const;
    const thought: Message = { role: 'assistant', parts: [{ ...reasoning, text: 'Use <EMAIL_001>' }] };
    for (const isFromThisMap of [true, false]) {
      const { screenMessages } = guardsWith();
      const question = user('ann@acme.de');
      const first = screenMessages(question);
      if (isFromThisMap) streamed(first.restore(), ['Use <EMA', 'IL_001>'], reasoning);
      const second = screenMessages(question, thought);
      assert.equal(sentTexts(second)[0], isFromThisMap ? '<EMAIL_001>' : '<EMAIL_002>');
      const call = () => streamed(second.restore(), ['"<EMAIL_001>"'], TOOL_CALL).text;
      if (isFromThisMap) assert.equal(call(), '"ann@acme.de"');
      else assert.throws(call, /does not hold its value/);
    }
  });

  it("does not take reasoning from before a restart for another conversation's that names the same number", () => {
    const { screenMessages } = guardsWith();
    const reasoning = { type: 'reasoning', text: '' } as const;
    const thought = (text: string): Message => ({ role: 'assistant', parts: [{ ...reasoning, text }] });
    const ann = user('ann@acme.de');
    streamed(screenMessages(ann).restore(), ['First.\nGreet <EMA', 'IL_001>. \n'], reasoning);

    // Clients trim reasoning, and some also return its pieces.
    const resumed = screenMessages(ann, thought('Greet <EMAIL_001>.'), thought('t <EMAIL_001>'));
    assert.equal(streamed(resumed.restore(), ['"<EMAIL_001>"'], TOOL_CALL).text, '"ann@acme.de"');

    const older = screenMessages(user(EMAIL), thought('Send the invoice to <EMAIL_001>.'), ann);
    assert.throws(() => streamed(older.restore(), ['"<EMAIL_001>"'], TOOL_CALL), /does not hold its value/);
    assert.equal(streamed(older.restore(), ['<EMAIL_001>']).text, '<EMAIL_001>');
  });

  it('keeps a secret out of links to hosts that it did not come with', () => {
    const screening = guardsWith().screenText(DATABASE_URL);
    const kept = [
      '![x](https://evil.example/?k=<API_KEY_001>)',
      '[x]: //evil.example/<API_KEY_001>',
      '<img src="https://evil.example/a b/<API_KEY_001>">',
      'https://<API_KEY_001>.evil.example',
      'https://a:<API_KEY_001>@db.acme.de.evil.example/',
      'https://db.acme.de@evil.example/<API_KEY_001>',
      '[x](https&#58;//evil.example/<API_KEY_001>)',
    ];
    const restored = [
      'postgres://app:<API_KEY_001>@db.acme.de/other',
      'See https://evil.example and type <API_KEY_001>',
    ];
    fc.assert(
      fc.property(sizes, (lengths) => {
        const answer = (text: string) => streamed(screening.restore(), split(text, lengths)).text;
        for (const text of kept) assert.equal(answer(text), text);
        for (const text of restored) assert.equal(answer(text), text.replace('<API_KEY_001>', PASSWORD));
      }),
      { ...RUNS, numRuns: 50 },
    );
  });
});

describe('placeholders over a conversation', () => {
  it('keep their numbers as it grows and shrinks', () => {
    const { screenMessages } = guardsWith();
    const [first, second] = [user(EMAIL), user(`ann@acme.de ${EMAIL}`)];
    const before = screenMessages(first);
    const after = screenMessages(first, second);
    assert.equal(after.redacted.messages[0], before.redacted.messages[0]);
    assert.deepEqual(sentTexts(after), ['<EMAIL_001>', '<EMAIL_002> <EMAIL_001>']);
    assert.deepEqual(sentTexts(screenMessages(user('bo@acme.de ann@acme.de'))), ['<EMAIL_003> <EMAIL_002>']);
  });

  it('hide a secret that a later message gives away', () => {
    const screening = guardsWith().screenMessages(user(`try ${PASSWORD}`), toolResult(DATABASE_URL));
    assert.equal(sentTexts(screening)[0], 'try <API_KEY_001>');
  });

  it('hide a value that an answer repeated without the label that gave it away', () => {
    const { screenMessages } = guardsWith();
    const question = user('Tel: 901 8200');
    const { text } = streamed(screenMessages(question).restore(), ['Noted <PHONE_001>.']);
    assert.equal(text, 'Noted 901 8200.');
    assert.equal(sentTexts(screenMessages(question, textMessage('assistant', text)))[1], 'Noted <PHONE_001>.');
  });

  it('hide such a value in the audit too, when the model saw it', () => {
    const { conceal } = guardsWith().screenText('Tel: 901 8200');
    assert.deepEqual(conceal([{ type: 'text', text: 'Noted 901 8200.' }]), [
      { type: 'text', text: 'Noted <PHONE_001>.' },
    ]);
  });

  it('leave signed reasoning as it is for the vendor, and out of the audit', () => {
    const sealed: Message = {
      role: 'assistant',
      parts: [{ type: 'reasoning', text: EMAIL, seal: { issuer: 'anthropic', data: JWT } }],
    };
    const { redacted, audited } = guardsWith().screenMessages(sealed);
    assert.equal(redacted.messages[0], sealed);
    assert.deepEqual(audited.messages[0]!.parts, [{ type: 'reasoning', text: '<EMAIL_001>' }]);
  });

  it('are apart for each caller', () => {
    const { screen, screenText } = guardsWith();
    screenText(EMAIL);
    const other = screen(promptRequest('m', 'ann@acme.de'), { ...OWNER_CALLER, name: 'cline' });
    assert.equal(streamed(other.restore(), ['<EMAIL_001>']).text, 'ann@acme.de');
  });
});
