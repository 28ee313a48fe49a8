/** What translation alone costs, in CPU time. Run with `npm run bench -- dialects`. */
import { promptRequest } from '../../src/core/request.ts';
import { createInterner } from '../../src/pipeline/intern.ts';
import { DIALECTS, exchangeWith, noHeaders, replyTo } from '../dialects/codecs.ts';
import { SPELLINGS, UPSTREAMS } from '../dialects/frames.ts';
import { agentHistory, freshText } from './workload.ts';

const CLIENTS = ['chat', 'responses', 'anthropic'] as const;
const ROUNDS = 300;

function microseconds(work: () => unknown) {
  for (let round = 0; round < ROUNDS; round++) work();
  const before = process.cpuUsage();
  for (let round = 0; round < ROUNDS; round++) work();
  const { user, system } = process.cpuUsage(before);
  return Math.round((user + system) / ROUNDS);
}

function table(
  title: string,
  workFor: (client: (typeof CLIENTS)[number], upstream: (typeof UPSTREAMS)[number]) => () => unknown,
) {
  const row = (client: (typeof CLIENTS)[number]) =>
    Object.fromEntries(UPSTREAMS.map((upstream) => [upstream, microseconds(workFor(client, upstream))]));
  console.log(`${title}, in microseconds, from a client (rows) to an upstream (columns)`);
  console.table(Object.fromEntries(CLIENTS.map((client) => [client, row(client)])));
}

const history = DIALECTS.chat.decodeRequest({ model: 'large', ...agentHistory() }, noHeaders);

table('An agent turn of 216 KB with one new message, from parsed JSON to bytes', (client, upstream) => {
  const raw = String(Buffer.concat(exchangeWith(DIALECTS[client], history).body));
  const intern = createInterner();
  intern(DIALECTS[client].decodeRequest(JSON.parse(raw), noHeaders));
  const body = JSON.parse(raw);
  const turns = body.messages ?? body.input;
  const last = turns.length;
  return () => {
    turns[last] = { role: 'user', content: freshText(4000) };
    return exchangeWith(DIALECTS[upstream], intern(DIALECTS[client].decodeRequest(body, noHeaders)));
  };
});

table('A stream of 300 chunks, each in a read of its own', (client, upstream) => {
  const frames = SPELLINGS[upstream]
    .frames({ text: Array(300).fill(' word') }, 'large')
    .map((frame) => Buffer.from(frame));
  const request = { ...promptRequest('large', 'Hello.'), stream: true };
  return () => {
    const decoder = exchangeWith(DIALECTS[upstream], request).streamDecoder();
    const encoder = DIALECTS[client].streamEncoder(replyTo(request));
    for (const frame of frames) encoder.push(decoder.push(frame));
  };
});
