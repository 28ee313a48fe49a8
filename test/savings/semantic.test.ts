import assert from 'node:assert/strict';
import { promptRequest } from '../../src/core/request.ts';
import { nearestQuestion, questionOf } from '../../src/savings/cache/semantic.ts';
import { gatewayForTest, vendorForTest } from '../support/fixture.ts';
import { sendJson } from '../support/upstream.ts';
import { ask } from './support.ts';

const FRANCE = 'What is the capital of France?';
const REWORDED = 'Tell me the capital of France';

/** A gateway whose embedding model gives each text the vector that `vectorOf` names. */
async function withEmbedder(vectorOf: (text: string) => number[] = () => [1, 0], settings: any = {}) {
  const embedder = await vendorForTest(({ body }, response) =>
    sendJson(response, 200, {
      data: body.input.map((text: string, index: number) => ({ index, embedding: vectorOf(text) })),
    }),
  );
  const providers = { vectors: { ...embedder.work, models: ['text-embedding-x'] }, ...settings.providers };
  const { gateway, upstream } = await gatewayForTest({ providers }, undefined, {
    env: { SEMANTIC_CACHE_ENABLED: 'true' },
  });
  return { gateway, upstream, embedder: embedder.upstream };
}

describe('the semantic cache', () => {
  it('is off by default', async () => {
    const { gateway } = await gatewayForTest();
    await ask(gateway, FRANCE);
    assert.equal((await ask(gateway, REWORDED)).cache, 'miss');
  });

  it('answers a reworded question, with an embedding call that the history shows', async () => {
    const { gateway, upstream } = await withEmbedder();
    await ask(gateway, FRANCE);
    const { cache, text, id } = await ask(gateway, REWORDED);
    assert.deepEqual([cache, text, upstream.requests.length], ['semantic', 'Hello.', 1]);
    const { calls } = await gateway.json('GET', '/api/dashboard/calls');
    const embedding = calls.find(({ entry }: any) => entry === 'cache');
    assert.equal(embedding.model, 'vectors/text-embedding-x');
    assert.equal((await gateway.json('GET', `/api/dashboard/calls/${embedding.id}`)).parent, id);
  });

  it('misses when the embeddings differ, or cannot be had', async () => {
    const { gateway, embedder } = await withEmbedder((text) => (text === FRANCE ? [1, 0] : [0.8, 0.6]));
    await ask(gateway, FRANCE);
    assert.equal((await ask(gateway, REWORDED)).cache, 'miss');
    embedder.script = (_, response) => sendJson(response, 500, {});
    const { cache, text } = await ask(gateway, 'the capital of France, please');
    assert.deepEqual([cache, text, embedder.requests.length], ['miss', 'Hello.', 2]);
  });

  it('compares a changed word on its own, since the sentence would drown it', async () => {
    const { gateway } = await withEmbedder((text) => (text === 'children' ? [0, 1] : [1, 0]));
    const outcomes = [];
    for (const who of ['adults', 'children', 'grownups'])
      outcomes.push((await ask(gateway, `What is the dose for ${who}?`)).cache);
    assert.deepEqual(outcomes, ['miss', 'miss', 'semantic']);
  });

  it('needs the same model, system prompt, settings and caller', async () => {
    const { gateway, embedder } = await withEmbedder();
    await ask(gateway, FRANCE);
    const system = {
      messages: [
        { role: 'system', content: 'Lie.' },
        { role: 'user', content: REWORDED },
      ],
    };
    for (const fields of [{ model: 'work/small' }, system, { max_tokens: 5 }]) {
      assert.equal((await ask(gateway, REWORDED, fields)).cache, 'miss');
    }
    assert.equal((await ask(await gateway.connect('cline'), REWORDED)).cache, 'miss');
    assert.equal(embedder.requests.length, 0);
  });

  it('leaves out tools, conversations and redacted values', async () => {
    const { gateway, embedder } = await withEmbedder();
    const tools = [{ type: 'function', function: { name: 'look', parameters: {} } }];
    const history = [
      { role: 'user', content: 'Hi' },
      { role: 'assistant', content: 'Hello.' },
    ];
    for (const question of [FRANCE, REWORDED]) {
      const answers = [
        await ask(gateway, question, { tools }),
        await ask(gateway, '', { messages: [...history, { role: 'user', content: question }] }),
        await ask(gateway, `${question} for ada@initech.org`),
      ];
      assert.deepEqual(
        answers.map(({ cache }) => cache),
        ['miss', 'miss', 'miss'],
      );
    }
    assert.equal(embedder.requests.length, 0);
  });

  it('does not let auto send a question for a local model to a cloud', async () => {
    const local = { ...(await vendorForTest()).work, location: 'local' };
    const { gateway, embedder } = await withEmbedder(undefined, { providers: { local } });
    for (const question of [FRANCE, REWORDED])
      assert.equal((await ask(gateway, question, { model: 'local/large' })).cache, 'miss');
    assert.equal(embedder.requests.length, 0);
  });
});

describe('the wording check, with an embedding model that finds everything alike', () => {
  async function hits(a: string, b: string) {
    const [first, second] = [a, b].map((text) => questionOf('', promptRequest('m', text), 'chat'));
    if (!first || first.shelf !== second?.shelf) return false;
    const alike = async (texts: readonly string[]) => texts.map(() => Float32Array.of(1));
    return Boolean(await nearestQuestion(b, [{ text: a, key: '' }], alike, 0.9));
  }

  const DIFFERENT = `
    What is the fare from Paris to Rome? | What is the fare from Rome to Paris?
    Find the flights to Paris | Find the flights from Paris
    What is 15% of 80? | What is 25% of 80?
    What is 1.5 + 2? | What is 1.5 - 2?
    What is 5! | What is 5?
    What is five squared? | What is six squared?
    Why is the sky blue? | Why isn't the sky blue?
    Is the mushroom safe? | Is the mushroom unsafe?
    Ist der Pilz giftig? | Ist der Pilz essbar?
    How do I encode a URL? | How do I decode a URL?
    How do I sort in ascending order? | How do I sort in descending order?
    How do I turn the firewall on? | How do I turn the firewall off?
    What is the largest planet? | What is the smallest planet?
    Who is the president? | Who was the president?
    When did the war end? | Why did the war end?
    What is the capital of Austria? | What is the capital of Australia?
    What is C? | What is C++?
    Convert the 5 mW | Convert the 5 MW
    What does the word "a" mean? | What does the word "the" mean?
    What is the dose? | What is the dose for children?
    Does the cat chase the dog? | Does the dog chase the cat?
    What are the trains to Berlin? | What are the trains in Berlin?
    What is the gift for a teacher? | What is the gift of a teacher?
    How do I cook a turkey? | How do I cook in Turkey?
    What is 10 to 5? | What is 10 and 5?
    Can dogs eat? | What can dogs eat?
    Can I pay tax? | Do I pay tax?
    Where is my order? | Where is your order?`;
  for (const [a, b] of DIFFERENT.trim()
    .split('\n')
    .map((line) => line.trim().split(' | '))) {
    it(`tells "${a}" from "${b}"`, async () =>
      assert.deepEqual([await hits(a!, b!), await hits(b!, a!)], [false, false]));
  }

  it('lets politeness, letter case and an ordinary word differ', async () => {
    assert.ok(await hits('How do I reset my password?', 'please, how can i reset my password'));
    assert.ok(await hits("What's the capital of France?", 'Which is the capital of france'));
    assert.ok(await hits('How does a fridge work?', 'How does a refrigerator work?'));
    assert.ok(await hits('How do I make a list in Python?', 'How to create a list in python'));
  });
});
