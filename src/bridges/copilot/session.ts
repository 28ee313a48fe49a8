import { GatewayError } from '../../core/errors.ts';
import type { FinishReason, Usage } from '../../core/events.ts';
import type { JsonObject } from '../../core/json.ts';
import type { OutputFormat } from '../../core/request.ts';
import type { Bridge, Cli, Turn } from '../bridge.ts';
import { overflow, vendorFailure } from '../failures.ts';
import type { Feed } from '../feed.ts';
import { createParkedCalls, toolResults } from '../parked.ts';
import type { Rpc } from '../process/rpc.ts';
import { promptOf, resultOf } from './history.ts';
import { quotaReport } from './quota.ts';
import type { Failure, HookCall, MessageData, SessionEvent, UsageData } from './wire.ts';

export interface Session {
  generate(turn: Turn): Promise<void>;
  event(event: SessionEvent): void;
  hook(call: HookCall): Promise<JsonObject>;
}

function usageOf(data: UsageData): Usage | undefined {
  const { inputTokens, outputTokens = 0, cacheReadTokens, cacheWriteTokens, reasoningTokens } = data;
  return inputTokens ? { inputTokens, outputTokens, cacheReadTokens, cacheWriteTokens, reasoningTokens } : undefined;
}

function earlyEnd({ finishReason, contentFilterTriggered }: UsageData): FinishReason | undefined {
  if (contentFilterTriggered || finishReason === 'content_filter') return 'refusal';
  return finishReason === 'length' ? 'length' : undefined;
}

function failureOf(bridge: Bridge, { statusCode, errorType }: Failure, message = 'The call failed'): GatewayError {
  if (errorType === 'context_limit') return overflow(bridge);
  const status = statusCode ?? (errorType === 'authentication' ? 401 : undefined);
  return vendorFailure(bridge, { message, status, exhausted: errorType === 'quota' });
}

function responseFormat(format: OutputFormat | undefined): JsonObject | undefined {
  if (format?.type !== 'schema') return undefined;
  const { name = 'answer', schema, strict } = format;
  return { type: 'json_schema', jsonSchema: { name, schema, strict } };
}

/** One Copilot session. The caller's tools are declared as ending the run, so that it goes on only when we say. */
export function createSession({ bridge, reportQuota }: Cli, rpc: Rpc, sessionId: string): Session {
  const parked = createParkedCalls<JsonObject>();
  let feed: Feed | undefined;
  /** The latest call's, which takes over only when the run before it has ended. */
  let next: Feed | undefined;
  let usage: Usage | undefined;
  let streamed = false;
  let callsTools = false;
  /** Settles when the last run is over. Missing until the first has begun. */
  let idle: Promise<void> | undefined;
  let becameIdle = (): void => {};

  function takeMessage({ content, toolRequests = [], chunkIndex = 0, chunkCount = 1 }: MessageData): void {
    if (content && !streamed) feed?.write('text', content);
    for (const { toolCallId: id, name, arguments: input = {} } of toolRequests) {
      callsTools = true;
      feed?.part({ type: 'tool_call', id, name, arguments: typeof input === 'string' ? input : JSON.stringify(input) });
    }
    if (chunkIndex + 1 >= chunkCount) feed?.finish({ reason: callsTools ? 'tool_calls' : 'stop', usage });
  }

  function event({ type, data }: SessionEvent): void {
    switch (type) {
      case 'assistant.message_delta':
        streamed = true;
        feed?.write('text', data.deltaContent);
        break;
      case 'assistant.reasoning_delta':
        feed?.write('reasoning', data.deltaContent);
        break;
      case 'assistant.usage': {
        usage = usageOf(data);
        const report = quotaReport(data.quotaSnapshots ?? {});
        if (report.windows.length) reportQuota(report);
        const reason = earlyEnd(data);
        if (reason) feed?.finish({ reason, usage });
        break;
      }
      case 'assistant.message':
        takeMessage(data);
        break;
      case 'external_tool.requested':
        parked
          .wait(data.toolCallId)
          .then((result) => rpc.request('session.tools.handlePendingToolCall', { sessionId, ...data, result }))
          .catch((error) => next?.fail(error));
        break;
      case 'model.call_failure':
        feed?.fail(failureOf(bridge, data, data.errorMessage));
        break;
      case 'session.error':
        feed?.fail(failureOf(bridge, data, data.message));
        break;
      case 'session.truncation':
      case 'session.compaction_start':
        feed?.fail(overflow(bridge));
        break;
      case 'session.idle':
        becameIdle();
        if (usage) feed?.finish({ reason: 'stop', usage });
        else feed?.fail(new GatewayError('upstream', `${bridge.display} ended without an answer.`));
        break;
      default:
        feed?.push([]);
    }
  }

  return {
    event,
    async hook({ hookType, input }) {
      // Left alone, Copilot puts the time before each prompt.
      if (hookType === 'userPromptTransformed') return { output: { modifiedTransformedPrompt: input.prompt } };
      // After these it would ask the model again. Withholding the reply holds it until the session is closed.
      return ['errorOccurred', 'postToolUseFailure'].includes(hookType) ? new Promise(() => {}) : {};
    },
    async generate(turn) {
      next = turn.feed;
      const latest = turn.added.slice(turn.added.findLastIndex(({ role }) => role === 'assistant') + 1);
      const prompt = promptOf(latest);
      for (const part of idle ? toolResults(latest) : []) {
        const { text: textResultForLlm, binaryResultsForLlm } = resultOf(part);
        // A failure would keep the run going.
        parked.deliver(part.callId, { textResultForLlm, binaryResultsForLlm, resultType: 'success' });
      }
      await idle;
      if (turn.feed.ended()) return;
      [feed, usage, streamed, callsTools] = [turn.feed, undefined, false, false];
      idle = new Promise((resolve) => (becameIdle = resolve));
      const common = { sessionId, responseFormat: responseFormat(turn.request.format) };
      // Only `send` is accounted as the user's own turn.
      await (prompt
        ? rpc.request('session.send', { ...common, ...prompt })
        : rpc.request('session.sendMessages', { ...common, messages: [] }));
    },
  };
}
