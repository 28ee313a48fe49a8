import type { GatewayError } from '../../core/errors.ts';
import type { FinishReason, Usage } from '../../core/events.ts';
import type { ToolCallPart } from '../../core/request.ts';
import type { Generation } from '../acp/driver.ts';
import type { Bridge } from '../bridge.ts';
import { notLockable, overflow, vendorFailure } from '../failures.ts';
import type { Feed } from '../feed.ts';
import { cannotTake } from '../refusals.ts';

interface Step {
  readonly type: 'step-finish';
  readonly reason: string;
  readonly tokens: { input: number; output: number; reasoning: number; cache: { read: number; write: number } };
}

interface ToolPart {
  readonly type: 'tool';
  readonly tool: string;
  readonly callID: string;
  readonly state: { readonly input: unknown };
}

/** What the plugin passes on. */
interface Event {
  readonly type: string;
  readonly properties: {
    readonly part?: Step | ToolPart;
    readonly status?: { readonly type: string; readonly message: string };
    readonly error?: { readonly name: string; readonly data: { message?: string; statusCode?: number } };
    readonly input?: string;
  };
}

const REASONS: Readonly<Record<string, FinishReason>> = {
  stop: 'stop',
  'tool-calls': 'stop',
  length: 'length',
  'content-filter': 'refusal',
};
const RATE_LIMIT = /rate.?limit|too many requests/i;

function usageOf({ tokens: { input, output, reasoning, cache } }: Step): Usage {
  return {
    inputTokens: input + cache.read + cache.write,
    outputTokens: output + reasoning,
    cacheReadTokens: cache.read,
    cacheWriteTokens: cache.write,
    reasoningTokens: reasoning,
  };
}

function failureIn(bridge: Bridge, { type, properties: { status, error, input } }: Event): GatewayError | undefined {
  if (type === 'gateway.unlocked') return notLockable(bridge, 'it would send a prompt of its own');
  if (type === 'gateway.unsupported') return cannotTake(bridge, `${input} input with this model`);
  // Of a failure that it means to retry, it gives only the words.
  if (status?.type === 'retry') {
    return vendorFailure(bridge, { message: status.message, status: RATE_LIMIT.test(status.message) ? 429 : 503 });
  }
  if (error?.name === 'ContextOverflowError') return overflow(bridge);
  if (error?.name !== 'APIError') return undefined;
  return vendorFailure(bridge, { message: error.data.message ?? error.name, status: error.data.statusCode });
}

/** The prompt only sets opencode going: the plugin replaces it, so that no command or mention in the real one is seen. */
export function generation(bridge: Bridge, feed: Feed): Generation {
  const calls = new Map<string, ToolCallPart>();
  let step: Step | undefined;
  return {
    prompt: [{ type: 'text', text: '.' }],
    extension(params) {
      const { event } = params as { event: Event };
      const { part } = event.properties;
      const failure = failureIn(bridge, event);
      if (failure) feed.fail(failure);
      if (part?.type === 'step-finish') step = part;
      if (part?.type !== 'tool') return;
      const { callID: id, tool: name, state } = part;
      calls.set(id, { type: 'tool_call', id, name, arguments: JSON.stringify(state.input) });
    },
    finish() {
      const reason = step && REASONS[step.reason];
      if (!step || !reason) return undefined;
      if (reason !== 'stop') return { reason, usage: usageOf(step) };
      for (const call of calls.values()) feed.part(call);
      return { reason: calls.size ? 'tool_calls' : reason, usage: usageOf(step) };
    },
  };
}
