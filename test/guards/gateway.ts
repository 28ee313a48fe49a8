import { type clientsOf, startTestGateway, type TestGateway } from '../support/gateway.ts';
import { type Script, sendJson, startUpstream, type Upstream } from '../support/upstream.ts';

type Clients = ReturnType<typeof clientsOf>;

/** Gives each test a `start` for a gateway before one scripted vendor, which it reaches under several names. */
export function useGateway() {
  const open: { close(): Promise<void> }[] = [];
  afterEach(() => Promise.all(open.splice(0).map((each) => each.close())));

  return async (script: Script, guards: object = {}, more: object = {}): Promise<[TestGateway, Upstream]> => {
    const upstream = await startUpstream((request, response) => {
      if (request.path.endsWith('/speech')) return void response.end('sound');
      if (request.path.endsWith('/v1/completions')) {
        return sendJson(response, 200, { choices: [{ index: 0, text: request.body.prompt, finish_reason: 'stop' }] });
      }
      if (!request.path.endsWith('/embeddings')) return script(request, response);
      return sendJson(response, 200, { data: [{ index: 0, embedding: [1, 0] }] });
    });
    const provider = (kind: string, path: string, location = 'cloud') => ({
      kind,
      baseUrl: upstream.url + path,
      apiKey: 'test',
      location,
      models: ['large', 'small', 'tts-1', 'text-embedding-3-small'],
    });
    const providers = {
      cloud: provider('openai', '/v1'),
      home: provider('openai', '/home/v1', 'local'),
      messages: provider('anthropic', ''),
      responses: provider('responses', '/v1'),
    };
    open.push(upstream);
    const gateway = await startTestGateway({ providers, guards, ...more });
    open.push(gateway);
    return [gateway, upstream];
  };
}

export function chat({ openai }: Clients, content: string, model = 'cloud/large') {
  return openai.chat.completions.create({ model, messages: [{ role: 'user', content }] }).withResponse();
}

export const recordOf = (gateway: TestGateway, { response }: { response: Response }) =>
  gateway.json('GET', `/api/dashboard/calls/${response.headers.get('x-gateway-call-id')}`);

const tool = { name: 'write', schema: { type: 'object' as const } };

/** One streamed turn through each official SDK, which checks the stream's form as it reads. */
export const STREAMS = {
  async chat({ openai }: Clients, model: string, content: string) {
    const tools = [{ type: 'function' as const, function: { name: tool.name, parameters: tool.schema } }];
    const stream = openai.chat.completions.stream({ model, messages: [{ role: 'user', content }], tools });
    const { message, finish_reason } = (await stream.finalChatCompletion()).choices[0]!;
    const call: any = message.tool_calls?.[0];
    return { text: message.content, input: call && JSON.parse(call.function.arguments), end: finish_reason };
  },
  async messages({ anthropic }: Clients, model: string, content: string) {
    const tools = [{ name: tool.name, input_schema: tool.schema }];
    const stream = anthropic.messages.stream({ model, max_tokens: 99, messages: [{ role: 'user', content }], tools });
    const message = await stream.finalMessage();
    const blocks: any[] = message.content;
    return {
      text: blocks.find(({ text }) => text)?.text,
      input: blocks.find(({ input }) => input)?.input,
      end: message.stop_reason,
    };
  },
  async responses({ openai }: Clients, model: string, input: string) {
    const tools = [{ type: 'function' as const, name: tool.name, parameters: tool.schema, strict: false }];
    const response = await openai.responses.stream({ model, input, tools }).finalResponse();
    const items: any[] = response.output;
    const call = items.find(({ type }) => type === 'function_call');
    return {
      text: items.find(({ type }) => type === 'message')?.content[0].text,
      input: call && JSON.parse(call.arguments),
      end: response.incomplete_details?.reason,
    };
  },
};
