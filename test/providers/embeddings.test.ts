import assert from 'node:assert/strict';
import { encode } from 'gpt-tokenizer/encoding/cl100k_base';
import { everythingOnDisk } from '../support/gateway.ts';
import { sendJson } from '../support/upstream.ts';
import { failureOf, gateway, type Handler, lastCall, type Received, vendor } from './support.ts';

const model = 'work/text-embedding-3-small';
const vectorOf = (text: string) => [text.length, 0.5, -0.25, 1];

/** Answers out of order, which the API allows. */
function embedder({ body }: Received) {
  const encoded = (vector: number[]) =>
    body.encoding_format === 'base64' ? Buffer.from(Float32Array.from(vector).buffer).toString('base64') : vector;
  const data = body.input.map((text: string, index: number) => ({ index, embedding: encoded(vectorOf(text)) }));
  return { data: data.reverse(), usage: { prompt_tokens: 3 * data.length } };
}

describe('POST /v1/embeddings', () => {
  async function start(entry = {}, handler: Handler = embedder) {
    const { url, requests } = await vendor(handler);
    const work = { kind: 'openai', baseUrl: url, models: ['text-embedding-3-small', 'other-embed'], ...entry };
    const started = await gateway({ providers: { work }, routing: { fallbacks: { [model]: ['work/other-embed'] } } });
    return { ...started, requests, embeddings: started.openai.embeddings };
  }

  for (const [upstream, kind] of [
    ['floats', 'openai'],
    ['base64', 'gateway'],
  ]) {
    it(`gives the encoding that was asked for when the upstream sends ${upstream}`, async () => {
      const { embeddings } = await start({ kind });
      const first = async (options = {}) =>
        (await embeddings.create({ model, input: 'abc', ...options })).data[0]!.embedding;
      // Left to itself, the SDK asks for base64 and decodes it.
      assert.deepEqual(await first(), vectorOf('abc'));
      assert.deepEqual(await first({ encoding_format: 'float' }), vectorOf('abc'));
      assert.equal(await first({ encoding_format: 'base64' }), 'AABAQAAAAD8AAIC+AACAPw==');
    });
  }

  it('gives floats with the digits that the upstream gave, and the same 32 bits', async () => {
    const short = [0.1, -0.0069292835, 0.3, 1e-7, 0, 12.5];
    const long = Array.from({ length: 500 }, (_, at) => Math.sin(at) / 10 ** (at % 12));
    const { embeddings } = await start({}, () => ({ data: [{ embedding: short }, { embedding: long }] }));
    const { data } = await embeddings.create({ model, input: ['a', 'b'], encoding_format: 'float' });
    assert.deepEqual(data[0]!.embedding, short);
    assert.deepEqual(Float32Array.from(data[1]!.embedding), Float32Array.from(long));
  });

  it('sends no half of a character, which a splitter may leave', async () => {
    const { embeddings, requests } = await start();
    await embeddings.create({ model, input: 'a🙂'.slice(0, 2) });
    assert.deepEqual(requests.at(-1)!.body.input, ['a\ufffd']);
  });

  it("cuts a batch to the vendor's size, and keeps its order", async () => {
    const { embeddings, requests } = await start({ kind: 'nvidia' });
    const input = Array.from({ length: 120 }, (_, at) => 'x'.repeat(at + 1));
    const { data, usage } = await embeddings.create({ model, input, ...{ input_type: 'passage' } });
    assert.deepEqual(
      data,
      input.map((text, index) => ({ object: 'embedding', index, embedding: vectorOf(text) })),
    );
    assert.deepEqual(
      requests.map(({ body }) => `${body.input.length} ${body.input_type}`),
      ['50 passage', '50 passage', '20 passage'],
    );
    assert.deepEqual(usage, { prompt_tokens: 360, total_tokens: 360 });
  });

  it('redacts each input, also one sent as tokens, and audits the call without the values', async () => {
    const started = await start();
    await started.embeddings.create({ model, input: [encode('Ask ada@lovelace.org')] });
    const input = ['Ask ada@lovelace.org', 'plain', 'Ask alan@turing.org'];
    const { response } = await started.embeddings.create({ model, input }).withResponse();
    assert.deepEqual(
      started.requests.map(({ body }) => body.input),
      [['Ask <EMAIL_001>'], ['Ask <EMAIL_001>', 'plain', 'Ask <EMAIL_002>']],
    );
    assert.equal(response.headers.get('x-gateway-redacted'), '2');

    const call = await lastCall(started);
    assert.deepEqual([call.operation, call.model, call.status, call.inputTokens], ['embedding', model, 'ok', 9]);
    assert.equal(call.cost, (9 * 0.02) / 1e6);
    assert.doesNotMatch(JSON.stringify(call) + (await everythingOnDisk(started.dataDir)), /lovelace|turing/);
  });

  it('gives a local model the values', async () => {
    const { embeddings, requests } = await start({ location: 'local' });
    await embeddings.create({ model, input: 'Ask ada@lovelace.org' });
    assert.deepEqual(requests[0]!.body.input, ['Ask ada@lovelace.org']);
  });

  it("never falls back, since another model's vectors match nothing", async () => {
    const { embeddings, requests } = await start({}, (_, response) => sendJson(response, 402, { error: 'No credit.' }));
    assert.match((await failureOf(embeddings.create({ model, input: 'a' }))).message, /No credit/);
    assert.deepEqual(
      requests.map(({ body }) => body.model),
      ['text-embedding-3-small'],
    );
  });

  it('fails where the upstream ignores the dimensions or loses an input', async () => {
    const { embeddings } = await start({}, () => ({ data: [{ embedding: [1, 2, 3] }] }));
    assert.match(
      (await failureOf(embeddings.create({ model, input: 'a', dimensions: 2 }))).message,
      /3 dimensions, not 2/,
    );
    assert.match((await failureOf(embeddings.create({ model, input: ['a', 'b'] }))).message, /1 vectors for 2 inputs/);
  });

  it('refuses bad input by name, and a model that makes no embeddings', async () => {
    const { embeddings, requests } = await start();
    for (const input of ['', [], ['a', ''], [[]], [999_999], { text: 'a' }, Array(2049).fill('a')] as any[]) {
      const { status, message } = await failureOf(embeddings.create({ model, input }));
      assert.deepEqual([status, /^400 input/.test(message)], [400, true], message);
    }
    assert.match((await failureOf(embeddings.create({ model: 'echo', input: 'a' }))).message, /cannot make embeddings/);
    assert.equal(requests.length, 0);
  });
});
