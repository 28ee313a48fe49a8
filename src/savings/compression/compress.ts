import type { Caller } from '../../core/caller.ts';
import { GatewayError } from '../../core/errors.ts';
import type { ModelInfo } from '../../core/provider.ts';
import type { ChatRequest, Message } from '../../core/request.ts';
import { loadTokenizer, type TokenCounter } from '../../core/tokens.ts';
import { COMPRESSION_MODES, type CompressionMode, type CompressionSettings } from '../settings.ts';
import { fitBudget } from './budget.ts';
import { dedupe } from './dedupe.ts';
import { outline } from './outline.ts';
import { compactJson, quieten } from './output.ts';
import { answeredCalls, rememberRewrites, runsCommand, showsFile } from './texts.ts';

export interface Compressed {
  readonly request: ChatRequest;
  readonly savedTokens: number;
}

/** The rest is for the answer, and for a tokeniser that counts more than ours. */
const SHARE_OF_CONTEXT = 0.75;

/** The call's own wish beats its caller's mode, which beats the mode for all. */
export function modeOf(
  wish: string | undefined,
  { name }: Caller,
  { mode, callers }: CompressionSettings,
): CompressionMode {
  if (!wish) return (Object.hasOwn(callers, name) && callers[name]) || mode;
  const wished = COMPRESSION_MODES.find((each) => each === wish.trim().toLowerCase());
  if (wished) return wished;
  const message = `compression: The modes are ${COMPRESSION_MODES.join(', ')}.`;
  throw new GatewayError('invalid_request', message, { param: 'compression' });
}

const remembered = rememberRewrites();

function quietenResults(messages: readonly Message[], from: number): Message[] {
  const calls = answeredCalls(messages);
  return messages.map((message, at) => {
    if (at < from) return message;
    const noisy = (calls[at] ?? []).filter((call) => !showsFile(call));
    const variant = noisy.map((call) => `${call.id} ${runsCommand(call)}`).join();
    return remembered(message, variant, (text, result) => {
      const call = noisy.find(({ id }) => id === result?.callId);
      return call ? (compactJson(text) ?? (runsCommand(call) ? quieten(text) : text)) : text;
    });
  });
}

/** The messages before this one were once sent whole, as too short to compress, and must stay as they were sent. */
function firstPastMinimum(request: ChatRequest, minTokens: number, counter: TokenCounter): number {
  let tokens = counter.request({ ...request, messages: [] });
  return request.messages.findIndex((message) => {
    tokens += counter.message(message);
    return tokens > minTokens;
  });
}

/** The user's last message. Agents add notes of their own to tool results, so the last without results counts too. */
function promptsIn(messages: readonly Message[]): Message[] {
  const spoken = messages.filter(({ role, parts }) => role === 'user' && parts.some(({ type }) => type === 'text'));
  const typed = spoken.findLast(({ parts }) => parts.every(({ type }) => type !== 'tool_result'));
  return [...new Set([typed, spoken.at(-1)])].filter((message) => message !== undefined);
}

export async function compress(
  request: ChatRequest,
  mode: Exclude<CompressionMode, 'off'>,
  { minTokens, budgetTokens }: Pick<CompressionSettings, 'minTokens' | 'budgetTokens'>,
  { contextTokens = Infinity }: Pick<ModelInfo, 'contextTokens'>,
): Promise<Compressed> {
  const counter = await loadTokenizer();
  const from = firstPastMinimum(request, minTokens, counter);
  if (from === -1) return { request, savedTokens: 0 };
  const includes = (other: CompressionMode): boolean =>
    COMPRESSION_MODES.indexOf(mode) >= COMPRESSION_MODES.indexOf(other);
  const typed = new Set(
    promptsIn(request.messages).flatMap(({ parts }) => parts.filter(({ type }) => type === 'text')),
  );

  /** Whatever the user typed was once the last message, so the modes that keep the prefix never change it. */
  function changeable(messages: readonly Message[]): (at: number, inResult: boolean) => boolean {
    const isOld = (at: number): boolean => !messages[at]?.parts.some((part) => typed.has(part));
    return (at, inResult) => at >= from && (inResult || (includes('outline') && isOld(at)));
  }

  // References come last, so that none points at something that was outlined or dropped.
  const finish = (messages: readonly Message[]): readonly Message[] => dedupe(messages, changeable(messages));
  let { messages } = request;
  if (includes('output')) messages = quietenResults(messages, from);
  if (includes('outline')) messages = outline(messages, promptsIn(messages), changeable(messages));
  const limit = includes('budget') ? Math.min(budgetTokens ?? Infinity, contextTokens * SHARE_OF_CONTEXT) : Infinity;
  const tokens = limit - counter.request({ ...request, messages: [] });
  messages = fitBudget(messages, { tokens, counter, prompts: promptsIn(messages) }, finish);

  const compressed = { ...request, messages };
  return { request: compressed, savedTokens: Math.max(0, counter.request(request) - counter.request(compressed)) };
}
