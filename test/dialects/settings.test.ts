import assert from 'node:assert/strict';
import { sendJson } from '../support/upstream.ts';
import { SPELLINGS, UPSTREAMS, type UpstreamName } from './frames.ts';
import { CLIENTS, type ClientName, SCHEMA, toolIn, useGateway } from './support.ts';

const PNG = 'iVBORw0K';
const PDF = 'JVBERi0x';
const [PNG_URL, PDF_URL] = [`data:image/png;base64,${PNG}`, `data:application/pdf;base64,${PDF}`];
const said = (block: object) => [{ role: 'user', content: [block] }];
const item = (block: object) => [{ type: 'message', ...said(block)[0] }];

/** One wish in every dialect: as a client says it, and as an upstream must get it. Null: that upstream cannot. */
const WISHES: Record<string, Record<ClientName, object> & { ollama: object | null }> = {
  'a schema for the answer': {
    chat: { response_format: { type: 'json_schema', json_schema: { name: 'output', schema: SCHEMA, strict: true } } },
    responses: { text: { format: { type: 'json_schema', name: 'output', schema: SCHEMA, strict: true } } },
    anthropic: { output_config: { format: { type: 'json_schema', schema: SCHEMA } } },
    ollama: { format: SCHEMA },
  },
  'a call of one tool': {
    chat: { tool_choice: { type: 'function', function: { name: 'read' } } },
    responses: { tool_choice: { type: 'function', name: 'read' } },
    anthropic: { tool_choice: { type: 'tool', name: 'read' } },
    ollama: null,
  },
  'exactly one call of any tool': {
    chat: { tool_choice: 'required', parallel_tool_calls: false },
    responses: { tool_choice: 'required', parallel_tool_calls: false },
    anthropic: { tool_choice: { type: 'any', disable_parallel_tool_use: true } },
    ollama: null,
  },
  'no call': {
    chat: { tool_choice: 'none' },
    responses: { tool_choice: 'none' },
    anthropic: { tool_choice: { type: 'none' } },
    ollama: { tools: undefined },
  },
  'an image': {
    chat: { messages: said({ type: 'image_url', image_url: { url: PNG_URL } }) },
    responses: { input: item({ type: 'input_image', image_url: PNG_URL, detail: 'auto' }) },
    anthropic: { messages: said({ type: 'image', source: { type: 'base64', media_type: 'image/png', data: PNG } }) },
    ollama: { messages: [{ role: 'user', content: '', images: [PNG] }] },
  },
  'a PDF': {
    chat: { messages: said({ type: 'file', file: { file_data: PDF_URL, filename: 'a.pdf' } }) },
    responses: { input: item({ type: 'input_file', file_data: PDF_URL, filename: 'a.pdf' }) },
    anthropic: {
      messages: said({
        type: 'document',
        source: { type: 'base64', media_type: 'application/pdf', data: PDF },
        title: 'a.pdf',
      }),
    },
    ollama: null,
  },
};

/** 100 tokens of prompt, of which 80 came from the vendor's cache. */
const CACHED_USAGE = {
  chat: { prompt_tokens: 100, completion_tokens: 5, prompt_tokens_details: { cached_tokens: 80 } },
  responses: { input_tokens: 100, output_tokens: 5, input_tokens_details: { cached_tokens: 80 } },
  anthropic: { input_tokens: 20, output_tokens: 5, cache_read_input_tokens: 80 },
};

/** Without the cache markers that the gateway adds to a long prompt. */
const unmarked = (body: object) =>
  JSON.parse(JSON.stringify(body, (key, value) => (key === 'cache_control' ? undefined : value)));

function assertHolds(actual: any, expected: object, deep = false) {
  for (const [key, value] of Object.entries(expected)) {
    if (deep && typeof value === 'object') assertHolds(actual[key], value, deep);
    else assert.deepEqual(actual[key], value);
  }
}

describe("a request's settings", () => {
  const rig = useGateway();

  for (const [wish, spelled] of Object.entries(WISHES)) {
    for (const client of CLIENTS) {
      it(`ask every upstream for ${wish} from a ${client} client, or are refused`, async () => {
        const more = { tools: [toolIn(client)], ...spelled[client] };
        for (const upstream of UPSTREAMS) {
          const expected = spelled[upstream];
          if (expected) assertHolds(unmarked((await rig.call(client, `${upstream}/large`, more)).sent), expected);
          else assert.match((await rig.refused(client, `${upstream}/large`, more)).error.message, /cannot take/);
        }
      });
    }
  }

  it("count cached tokens in each client's own way", async () => {
    for (const upstream of CLIENTS) {
      const whole = { ...SPELLINGS[upstream].whole({ text: 'Hi.' }, 'large'), usage: CACHED_USAGE[upstream] };
      rig.answerWith((_, response) => sendJson(response, 200, whole));
      for (const client of CLIENTS) {
        assertHolds((await rig.call(client, `${upstream}/large`)).answer.usage, CACHED_USAGE[client], true);
      }
    }
  });

  it('ask for any JSON', async () => {
    const sentTo = async (upstream: UpstreamName) =>
      (await rig.call('chat', `${upstream}/large`, { response_format: { type: 'json_object' } })).sent;
    assert.deepEqual((await sentTo('responses')).text, { format: { type: 'json_object' } });
    assert.equal((await sentTo('ollama')).format, 'json');
    assert.match((await sentTo('anthropic')).system, /one JSON object/);
  });

  it('carry stop sequences', async () => {
    assert.deepEqual((await rig.call('chat', 'anthropic/large', { stop: 'END' })).sent.stop_sequences, ['END']);
    assert.deepEqual((await rig.call('chat', 'ollama/large', { stop: 'END' })).sent.options.stop, ['END']);
    assert.deepEqual((await rig.call('anthropic', 'chat/large', { stop_sequences: ['END'] })).sent.stop, ['END']);
  });

  it('have the gateway stop the answer where the vendor would refuse the sequences', async () => {
    rig.answerWith(() => ({ text: ['One E', 'Nd, two E', 'N', 'D\nthree'] }));
    for (const [model, stop_sequences] of [
      ['responses/large', ['END']],
      ['chat/large', ['END', 'q', 'x', 'y', 'z']],
    ] as const) {
      const body = {
        model,
        max_tokens: 99,
        stop_sequences: [...stop_sequences],
        messages: [{ role: 'user' as const, content: 'Hi.' }],
      };
      const { messages } = rig.gateway.anthropic;
      for (const answer of [await messages.create(body), await messages.stream(body).finalMessage()]) {
        assertHolds(answer, {
          content: [{ type: 'text', text: 'One ENd, two ' }],
          stop_reason: 'stop_sequence',
          stop_sequence: 'END',
        });
      }
      assert.equal(rig.sent().stop, undefined);
    }
    const { answer, sent } = await rig.call('chat', 'anthropic/large', { stop: ['\n'] });
    assert.deepEqual([answer.choices[0].message.content, sent.stop_sequences], ['One ENd, two END', undefined]);
  });

  const EFFORTS: [ClientName, object, string, object][] = [
    [
      'chat',
      { reasoning_effort: 'high' },
      'responses/large',
      { reasoning: { effort: 'high' }, include: ['reasoning.encrypted_content'] },
    ],
    ['chat', { reasoning_effort: 'high' }, 'ollama/large', { think: true }],
    ['chat', { reasoning_effort: 'none' }, 'ollama/large', { think: false }],
    ['chat', { reasoning_effort: 'high' }, 'ollama/plain', { think: undefined }],
    ['responses', { reasoning: { effort: 'low' } }, 'chat/large', { reasoning_effort: 'low' }],
    [
      'responses',
      { reasoning: { effort: 'low' } },
      'anthropic/claude-sonnet-4-5',
      { thinking: { type: 'enabled', budget_tokens: 2048 } },
    ],
    [
      'chat',
      { reasoning_effort: 'high', max_tokens: 4000 },
      'anthropic/claude-sonnet-4-5',
      { thinking: { type: 'enabled', budget_tokens: 2000 } },
    ],
    [
      'chat',
      { reasoning_effort: 'high' },
      'anthropic/claude-opus-4-7',
      { thinking: { type: 'adaptive' }, output_config: { effort: 'high' } },
    ],
    ['anthropic', { thinking: { type: 'enabled', budget_tokens: 3000 } }, 'chat/large', { reasoning_effort: 'medium' }],
    ['anthropic', { output_config: { effort: 'max' } }, 'responses/large', { reasoning: { effort: 'high' } }],
  ];
  for (const [client, more, model, expected] of EFFORTS) {
    it(`turn ${JSON.stringify(more)} into ${JSON.stringify(expected)} for ${model}`, async () => {
      assertHolds((await rig.call(client, model, more)).sent, expected);
    });
  }

  it('name and clamp the output limit for each model', async () => {
    const sentTo = async (model: string, max_tokens: number) =>
      (await rig.call('anthropic', model, { max_tokens })).sent;
    assertHolds(await sentTo('chat/gpt-5', 500), { max_tokens: undefined, max_completion_tokens: 500 });
    assertHolds(await sentTo('chat/large', 500), { max_tokens: 500, max_completion_tokens: undefined });
    assertHolds(await sentTo('capped/large', 128_000), { max_completion_tokens: 8192 });
    assertHolds(await sentTo('responses/large', 1), { max_output_tokens: 16 });
  });

  it("clean a schema for Gemini by position, keeping the user's own names", async () => {
    const properties = {
      properties: { type: 'object', propertyNames: { pattern: 'a' } },
      propertyNames: { const: 'b' },
    };
    const tools = [toolIn('chat', 'read', { $schema: 'draft', type: 'object', properties })];
    const { sent, dropped } = await rig.call('chat', 'google/large', { tools });
    assert.deepEqual(sent.tools[0].function.parameters, {
      type: 'object',
      properties: { properties: { type: 'object' }, propertyNames: { enum: ['b'] } },
    });
    assert.deepEqual(dropped, ['schema.propertyNames']);
  });

  it('that an upstream has no place for are named, and stay in their own dialect', async () => {
    const more = { top_k: 5, metadata: { user_id: 'u' } };
    const beta = { 'anthropic-beta': 'one-2027,two-2027' };
    assert.deepEqual((await rig.call('anthropic', 'chat/large', more, beta)).dropped, ['betas', 'metadata', 'top_k']);
    const same = await rig.call('anthropic', 'anthropic/large', more, beta);
    assertHolds(same.sent, more);
    assert.deepEqual([same.dropped, rig.upstream.requests[1]!.headers['anthropic-beta']], [[], beta['anthropic-beta']]);
    assert.deepEqual(
      (await rig.call('chat', 'anthropic/large', { seed: 1, logit_bias: { 7: 1 }, stream: true })).dropped,
      ['logit_bias', 'seed'],
    );
    assert.deepEqual((await rig.call('responses', 'chat/large', { text: { verbosity: 'low' } })).dropped, [
      'text.verbosity',
    ]);
  });

  it('lose a temperature only where the model would refuse it', async () => {
    for (const model of ['anthropic/claude-opus-4-7', 'responses/gpt-5']) {
      const { sent, dropped } = await rig.call('chat', model, { temperature: 0.2 });
      assert.deepEqual([sent.temperature, dropped], [undefined, ['temperature']]);
    }
    assert.equal((await rig.call('chat', 'anthropic/claude-sonnet-4-5', { temperature: 0.2 })).sent.temperature, 0.2);
  });

  it("are refused where leaving one out would change the answer's meaning", async () => {
    const cases: [ClientName, object, RegExp][] = [
      ['chat', { n: 2 }, /several choices/],
      ['chat', { messages: said({ type: 'input_audio', input_audio: { data: 'AAAA', format: 'wav' } }) }, /audio/],
      ['chat', { messages: said({ type: 'file', file: { file_id: 'file-1' } }) }, /"file"/],
      ['responses', { tools: [{ type: 'web_search' }] }, /web_search/],
      ['responses', { conversation: 'conv_1' }, /conversation/],
      ['responses', { input: [{ type: 'compaction', encrypted_content: 'AAAA' }] }, /compaction/],
    ];
    for (const [client, more, reason] of cases) {
      assert.match((await rig.refused(client, 'anthropic/large', more)).error.message, reason);
    }
  });

  it("give the model a document's title, and its image as an image", async () => {
    const image = { type: 'image', source: { type: 'base64', media_type: 'image/png', data: PNG } };
    const sentFor = (source: object) =>
      rig.call('anthropic', 'chat/large', {
        messages: said({ type: 'document', title: 'Plan', citations: { enabled: true }, source }),
      });
    const { sent, dropped } = await sentFor({ type: 'text', media_type: 'text/plain', data: 'Go.' });
    assert.deepEqual([sent.messages[0].content, dropped], ['Plan\n\nGo.', ['citations']]);
    assert.equal(
      (await sentFor({ type: 'content', content: [image] })).sent.messages[0].content[1].image_url.url,
      PNG_URL,
    );
  });

  it('are named exactly where only a part of one is lost', async () => {
    const response_format = { type: 'json_schema', json_schema: { name: 'a', description: 'A path.', schema: SCHEMA } };
    const { dropped } = await rig.call('chat', 'anthropic/large', { response_format });
    assert.deepEqual(dropped, ['response_format.json_schema.description']);
  });

  it('for tools are left out with an empty list of tools', async () => {
    const { sent } = await rig.call('chat', 'chat/large', {
      tools: [],
      tool_choice: 'auto',
      parallel_tool_calls: true,
    });
    assert.deepEqual(Object.keys(sent), ['model', 'messages']);
  });

  it('give a text file to the model as text', async () => {
    const input = said({ type: 'input_file', filename: 'a.csv', file_data: `data:text/csv;base64,${btoa('a,b')}` });
    assert.equal((await rig.call('responses', 'anthropic/large', { input })).sent.messages[0].content, 'a.csv:\na,b');
  });
});
