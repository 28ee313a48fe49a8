import { answerEvents, createCollector } from '../../src/core/answer.ts';
import { OWNER_CALLER } from '../../src/core/caller.ts';
import type { AnswerPart, EventFilter, StreamEvent } from '../../src/core/events.ts';
import { type ChatRequest, type Message, promptRequest, textOf } from '../../src/core/request.ts';
import type { Screening } from '../../src/guards/contract.ts';
import { createGuards } from '../../src/guards/index.ts';
import { guardSettings } from '../../src/guards/settings.ts';

export function guardsWith(written: object = {}) {
  const settings = guardSettings.parse(written);
  const guards = createGuards(() => settings);
  const screenRequest = (request: Partial<ChatRequest>) =>
    guards.screen({ model: 'm', system: [], messages: [], tools: [], ...request }, OWNER_CALLER);
  return {
    ...guards,
    screenRequest,
    screenMessages: (...messages: Message[]) => screenRequest({ messages }),
    screenText: (text: string, system?: string) => screenRequest(promptRequest('m', text, system)),
  };
}

export const sentTexts = ({ redacted }: Screening) => redacted.messages.map(({ parts }) => textOf(parts));

export const toolResult = (text: string): Message => ({
  role: 'user',
  parts: [{ type: 'tool_result', callId: 'c1', content: [{ type: 'text', text }] }],
});

export const TEXT: AnswerPart = { type: 'text', text: '' };
export const TOOL_CALL: AnswerPart = { type: 'tool_call', id: 'c1', name: 'write', arguments: '' };

/** Streams one part through a filter, a chunk to a batch. */
export function streamed(filter: EventFilter, chunks: readonly string[], part = TEXT) {
  const [start, finish] = answerEvents({
    start: { type: 'start' },
    parts: [],
    finish: { type: 'finish', reason: 'stop' },
  });
  const deltas = chunks.map((text): StreamEvent => ({ type: 'delta', text }));
  const events = [start!, { type: 'open', part } as const, ...deltas, { type: 'close' } as const, finish!];
  const output = events.flatMap((event) => filter([event]));
  const collector = createCollector();
  collector.push(output);
  const pieces = output.flatMap((event) => (event.type === 'delta' ? [event.text] : []));
  return { ...collector.answer(), pieces, text: pieces.join('') };
}

/** Made up, and put together here so that no scanner takes this file for a leak. */
const mixed = (length: number) => 'q7Zk2Wm9Xr4Tb8Nc3Vd6Hf1Jg5Lp0Ys'.repeat(9).slice(0, length);
export const tokenOf = (prefix: string, length = 40) => prefix + mixed(length);
export const API_KEY = tokenOf('sk-proj-', 48);
export const AWS_KEY = `AKIA${mixed(16).toUpperCase()}`;
export const JWT = [{ alg: 'HS256' }, { sub: '42' }, 'signed']
  .map((piece) => Buffer.from(JSON.stringify(piece)).toString('base64url'))
  .join('.');
export const PEM_LINES = [`MIIE${mixed(60)}`, `b3Bl${mixed(60)}`, `${mixed(18)}==`];
export const PEM = ['-----BEGIN PRIVATE KEY-----', ...PEM_LINES, '-----END PRIVATE KEY-----'].join('\n');
export const EMAIL = 'klaus.mueller@acme.de';
export const IBAN = 'DE89370400440532013000';
export const PASSWORD = 'Xk9mq2Lw7z';
export const DATABASE_URL = `postgres://app:${PASSWORD}@db.acme.de:5432/shop`;
