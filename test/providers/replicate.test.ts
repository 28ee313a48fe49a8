import assert from 'node:assert/strict';
import { textMessage } from '../../src/core/request.ts';
import { eventually } from '../support/gateway.ts';
import { ask, contextOf, failureOf, providerOf, vendor } from './support.ts';

const model = 'meta/llama';
const properties = { prompt: {}, system_prompt: {}, max_new_tokens: { maximum: 100 }, temperature: {} };
const version = { openapi_schema: { components: { schemas: { Input: { properties } } } } };
const metrics = { input_token_count: 5, output_token_count: 2 };
const succeeded = { status: 'succeeded', output: ['Hel', 'lo.'], metrics };

describe('Replicate', () => {
  /** Each poll gives the next state, and the last one from then on. */
  async function replicate(states: object[], stream?: string) {
    const { url, requests } = await vendor(({ path }) => {
      if (path === '/v1/collections/language-models') return { models: [{ owner: 'meta', name: 'llama' }] };
      if (path === `/v1/models/${model}`) return { latest_version: version };
      if (path.includes('/versions/')) return version;
      if (path.endsWith('/predictions')) return { id: 'p1', status: 'starting', urls: { stream } };
      return { id: 'p1', ...(states.length > 1 ? states.shift() : states[0]) };
    });
    const provider = providerOf({ kind: 'replicate', baseUrl: `${url}/v1` }, { env: { REPLICATE_API_TOKEN: 'r8' } });
    return { provider, requests, created: () => requests.find(({ path }) => path.endsWith('/predictions'))! };
  }

  it('sends the inputs that the model declares, and polls for the answer', async () => {
    const { provider, created } = await replicate([{ status: 'processing' }, succeeded]);
    assert.deepEqual(
      (await provider.models()).map(({ name }) => name),
      [model],
    );
    const system = [textMessage('system', 'Be brief.')];
    const { text, reason, usage, dropped } = await ask(provider, { model, system, maxTokens: 500, seed: 1 });
    assert.deepEqual([text, reason, usage, dropped], ['Hello.', 'stop', { inputTokens: 5, outputTokens: 2 }, ['seed']]);
    assert.deepEqual(
      [created().path, created().headers.authorization],
      [`/v1/models/${model}/predictions`, 'Bearer r8'],
    );
    assert.deepEqual(created().body, { input: { prompt: 'Hi.', system_prompt: 'Be brief.', max_new_tokens: 100 } });
  });

  it('runs one version, on a conversation, up to its limit', async () => {
    const { provider, created } = await replicate([succeeded]);
    const messages = [textMessage('user', 'A'), textMessage('assistant', 'B'), textMessage('user', 'C')];
    assert.equal((await ask(provider, { model: `${model}:v7`, messages, maxTokens: 2 })).reason, 'length');
    const input = { prompt: 'user: A\n\nassistant: B\n\nuser: C\n\nassistant:', max_new_tokens: 2 };
    assert.deepEqual([created().path, created().body], ['/v1/predictions', { version: 'v7', input }]);
  });

  for (const [ending, end] of [
    ['ends early', 'end'],
    ['breaks', 'destroy'],
  ] as const) {
    it(`completes a stream that ${ending} from the record, and sends its host no key`, async () => {
      const stream = await vendor(
        (_, response) => void response.write('event: output\ndata: Hel\n\n', () => response[end]()),
      );
      const { provider } = await replicate([succeeded], `${stream.url}/s`);
      assert.equal((await ask(provider, { model, stream: true })).text, 'Hello.');
      assert.deepEqual(
        stream.requests.map(({ headers }) => headers.authorization),
        [undefined],
      );
    });
  }

  it('fails with the reason of a failed prediction', async () => {
    const { provider } = await replicate([{ status: 'failed', error: 'Out of memory.' }]);
    assert.equal((await failureOf(ask(provider, { model }))).message, 'work: Out of memory.');
  });

  it('cancels the prediction, which is charged for, when the client leaves', async () => {
    const { provider, requests } = await replicate([{ status: 'processing' }]);
    const controller = new AbortController();
    const failure = failureOf(ask(provider, { model }, contextOf(controller.signal)));
    await eventually(() => requests.some(({ path }) => path === '/v1/predictions/p1'));
    controller.abort();
    assert.equal((await failure).kind, 'cancelled');
    await eventually(() => requests.some(({ path }) => path === '/v1/predictions/p1/cancel'));
  });

  it('refuses tools and a malformed name before anything runs', async () => {
    const { provider, created } = await replicate([succeeded]);
    const tools = [{ name: 'read', parameters: {} }];
    assert.match((await failureOf(ask(provider, { model, tools }))).message, /plain text, not tools/);
    assert.match((await failureOf(ask(provider, { model: 'llama' }))).message, /owner\/name/);
    assert.equal(created(), undefined);
  });
});
