import assert from 'node:assert/strict';
import { failureOf, lastCall } from '../providers/support.ts';
import { startTestGateway, type TestGateway } from '../support/gateway.ts';
import { CHAT_MODEL, EMBEDDING_MODEL, startOllama } from './local-model-server.ts';

const model = `ollama/${CHAT_MODEL}`;
const compatible = `compatible/${CHAT_MODEL}:latest`;
const question = 'What is the capital of France?';
const chat = { model, temperature: 0, max_tokens: 12, messages: [{ role: 'user' as const, content: question }] };

describe('a real model in a real Ollama', function () {
  this.timeout(180_000);
  let ollama: Awaited<ReturnType<typeof startOllama>>;
  let gateway: TestGateway;

  before(async () => {
    // A small default window, since a prompt beyond the usual 4,096 tokens takes long to read.
    ollama = await startOllama({ OLLAMA_CONTEXT_LENGTH: '128' });
    const providers = { compatible: { kind: 'openai', baseUrl: `${ollama.url}/v1` } };
    const env = { OLLAMA_URL: ollama.url, LMSTUDIO_URL: ollama.url };
    gateway = await startTestGateway({ discovery: true, providers }, { env });
  });

  after(async () => {
    await gateway?.close();
    await ollama?.close();
  });

  it('is found, and not mistaken for LM Studio', async () => {
    const { findings } = await gateway.json('GET', '/api/dashboard/discover');
    const found = findings.filter(({ found }: any) => found).map(({ name, detail }: any) => [name, detail]);
    assert.deepEqual(found, [['ollama', `${ollama.url}, with 2 models`]]);
  });

  it('answers a chat, with its own token counts and at no cost', async () => {
    const { choices, usage } = await gateway.openai.chat.completions.create(chat);
    assert.match(choices[0]!.message.content!, /Paris/);
    const call = await lastCall(gateway);
    assert.deepEqual(
      [call.model, call.cost, call.usageEstimated, call.inputTokens],
      [model, 0, undefined, usage!.prompt_tokens],
    );
  });

  for (const [api, name] of [
    ['its native API', model],
    ['its OpenAI-compatible API', compatible],
  ] as const) {
    it(`streams to each SDK over ${api}`, async () => {
      const pieces: string[] = [];
      await gateway.openai.chat.completions
        .stream({ ...chat, model: name })
        .on('content', (piece) => pieces.push(piece))
        .done();
      assert.ok(pieces.length > 1);
      assert.match(pieces.join(''), /Paris/);
      assert.match(await gateway.anthropic.messages.stream({ ...chat, model: name }).finalText(), /Paris/);
      const response = gateway.openai.responses.stream({
        model: name,
        input: question,
        temperature: 0,
        max_output_tokens: 16,
      });
      assert.match((await response.finalResponse()).output_text, /Paris/);
    });
  }

  it('completes code, whole and streamed', async () => {
    const request = { model, prompt: 'def add(a, b):\n    return', temperature: 0, max_tokens: 8, stop: ['\n'] };
    assert.equal((await gateway.openai.completions.create(request)).choices[0]!.text, ' a + b');
    let streamed = '';
    for await (const { choices } of await gateway.openai.completions.create({ ...request, stream: true })) {
      streamed += choices[0]?.text ?? '';
    }
    assert.equal(streamed, ' a + b');
  });

  it('refuses a suffix, which this model cannot take, and does not ignore it', async () => {
    const error = await failureOf(gateway.openai.completions.create({ model, prompt: 'def add(', suffix: '):' }));
    assert.match(error.message, /^400 .*does not support insert/);
  });

  it("reads a prompt beyond Ollama's default window whole, and refuses one beyond the model", async () => {
    const counting = (words: number) => ({
      ...chat,
      max_tokens: 1,
      messages: [{ role: 'user' as const, content: 'one two '.repeat(words / 2) }],
    });
    const { usage } = await gateway.openai.chat.completions.create(counting(200));
    assert.ok(usage!.prompt_tokens > 200, String(usage!.prompt_tokens));
    await failureOf(gateway.openai.chat.completions.create(counting(9000)));
    assert.equal((await lastCall(gateway)).errorKind, 'context_overflow');
    const cut = await gateway.openai.chat.completions.create({ ...counting(200), model: compatible });
    assert.ok(cut.usage!.prompt_tokens <= 128, 'The compatible API no longer cuts, so this test shows nothing.');
  });

  it('embeds by meaning, the same in both encodings, and refuses a text that it would cut', async () => {
    const input = ['A cat sleeps on the sofa.', 'The kitten naps on a couch.', 'Interest rates rose again.'];
    const request = { model: `ollama/${EMBEDDING_MODEL}`, input };
    const embed = async (fields = {}) =>
      (await gateway.openai.embeddings.create({ ...request, ...fields })).data.map(({ embedding }) => embedding);
    const [cat, kitten, rates] = (await embed()) as [number[], number[], number[]];
    const likeness = (other: number[]) => cat.reduce((sum, value, at) => sum + value * other[at]!, 0);
    assert.equal(cat.length, 384);
    assert.ok(likeness(kitten) > 0.5 && likeness(rates) < 0.2, `${likeness(kitten)} and ${likeness(rates)}`);
    assert.ok(likeness((await embed({ encoding_format: 'float' }))[0]!) > 0.9999);
    assert.match((await failureOf(embed({ input: 'one two '.repeat(400) }))).message, /^400 .*context length/);
  });
});
