/** Requests that never repeat, and a vendor whose every answer can be checked. */
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { WIRES } from '../support/wires.ts';

/** Somebody else's code and comments, as an agent would read them. */
const CORPUS = ['hono/dist', 'yaml/dist', 'openai/resources']
  .map((folder) => join('node_modules', folder))
  .flatMap((folder) => readdirSync(folder, { recursive: true }).map((name) => join(folder, String(name))))
  .filter((file) => /\.(js|d\.ts)$/.test(file))
  .map((file) => readFileSync(file, 'utf8'))
  .join('\n');

let position = 0;
export function freshText(length: number) {
  position = (position + length + 7) % (CORPUS.length - length);
  return CORPUS.slice(position, position + length).toWellFormed();
}

let serial = 0;
/** Opens a request's last message, and so its answer. */
export const newTag = () => `#${(serial++).toString(36).padStart(7, 'q')}#`;
const TAG_LENGTH = 9;
const BLANK_TAG = '#'.repeat(TAG_LENGTH);

const WORDS =
  'The function reads each entry once, so the cost grows with the input and the result stays the same.'.split(' ');
const piecesOf = (chunks: number) => [
  BLANK_TAG,
  ...Array.from({ length: chunks - 1 }, (_, at) => ` ${WORDS[at % WORDS.length]}`),
];
const [WHOLE, STREAMED] = [piecesOf(40), piecesOf(300)];
const [WHOLE_TAIL, STREAMED_TAIL] = [WHOLE, STREAMED].map((pieces) => pieces.slice(1).join(''));

export const expectedAnswer = (tag: string, stream: boolean) => tag + (stream ? STREAMED_TAIL : WHOLE_TAIL);

/** An agent's 74 earlier messages and 20 tools, which with one more message are 216 KB times `scale`. */
export function agentHistory(scale = 1) {
  const tools = Array.from({ length: 20 }, (_, n) => ({
    type: 'function',
    function: {
      name: `tool_${n}`,
      description: freshText(400),
      parameters: { type: 'object', properties: { path: { type: 'string', description: freshText(120) } } },
    },
  }));
  const turns = Array.from({ length: 36 * scale }, (_, n) => [
    {
      role: 'assistant',
      content: freshText(200),
      tool_calls: [
        {
          id: `call_${n}`,
          type: 'function',
          function: { name: `tool_${n % 20}`, arguments: `{"path":"src/${n}.ts"}` },
        },
      ],
    },
    { role: 'tool', tool_call_id: `call_${n}`, content: freshText(4650) },
  ]);
  return {
    tools,
    messages: [
      { role: 'system', content: freshText(8000) },
      { role: 'user', content: freshText(300) },
      ...turns.flat(),
    ],
  };
}

/** Gives the body for a tag. Only the last message is written anew, to spare the driver's core. */
export function bodyMaker(
  { messages = [], ...fields }: { messages?: object[]; [field: string]: unknown },
  newCharacters: number,
) {
  const head = Buffer.from(JSON.stringify({ ...fields, messages: [...messages, 0] }).slice(0, -3));
  return (tag: string) =>
    Buffer.concat([
      head,
      Buffer.from(`${JSON.stringify({ role: 'user', content: `${tag} ${freshText(newCharacters)}` })}]}`),
    ]);
}

/** It finds the tag without parsing, and writes a stream's chunks one by one: at once or, if `paced`, a turn of the event loop apart. */
export async function startVendor() {
  const answers = Object.entries(WIRES).map(([ending, wire]) => ({
    ending,
    whole: JSON.stringify(wire.whole({ text: WHOLE }, 'large')),
    frames: [...wire.frames({ text: STREAMED }, 'large')] as string[],
  }));
  const vendor = { paced: false, port: 0, close: () => server.close().closeAllConnections() };
  const server = createServer({ keepAliveTimeout: 0 }, async (incoming, response) => {
    const body = (await buffer(incoming).catch(() => '')).toString('latin1');
    const at = body.lastIndexOf('"#q') + 1;
    const tagged = (text: string) => text.replace(BLANK_TAG, body.slice(at, at + TAG_LENGTH));
    const answer = answers.find(({ ending }) => incoming.url!.split('?')[0]!.endsWith(ending));
    if (!answer) return response.writeHead(404).end();
    if (!body.includes('"stream":true'))
      return response.writeHead(200, { 'content-type': 'application/json' }).end(tagged(answer.whole));
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    for (const frame of answer.frames) {
      response.write(tagged(frame));
      if (vendor.paced) await new Promise(setImmediate);
    }
    response.end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  vendor.port = (server.address() as AddressInfo).port;
  return vendor;
}

/** The settings that connect the vendor in each dialect. */
export function vendorProviders(port: number) {
  const entry = (kind: string, path: string) => ({
    kind,
    baseUrl: `http://127.0.0.1:${port}${path}`,
    apiKey: 'fake-key',
    models: ['large', 'small'],
  });
  return { openai: entry('openai', '/v1'), anthropic: entry('anthropic', ''), responses: entry('responses', '/v1') };
}
