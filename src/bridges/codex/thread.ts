import { GatewayError } from '../../core/errors.ts';
import type { JsonObject } from '../../core/json.ts';
import type { QuotaReport } from '../../core/provider.ts';
import type { Effort, Message, ToolResultPart } from '../../core/request.ts';
import { resultContent, urlOf } from '../../dialects/content.ts';
import { withDistinctCallIds } from '../../dialects/history.ts';
import { encodeMessage } from '../../dialects/openai-responses/encode-items.ts';
import type { Bridge, Conversation, Turn } from '../bridge.ts';
import { notLockable, overflow, vendorFailure } from '../failures.ts';
import type { Feed } from '../feed.ts';
import { besideResults, createParkedCalls, toolResults } from '../parked.ts';
import type { Rpc } from '../process/rpc.ts';
import type { RawItem, ThreadEvent, TokenUsage, TurnError } from './wire.ts';

/** What a plain model produces. Any other item means that Codex ran something of its own. */
const HARMLESS_ITEMS = ['userMessage', 'agentMessage', 'reasoning', 'dynamicToolCall', 'functionCallOutput'];

const END_PATIENCE_MS = 5000;

const STATUS_OF: Readonly<Record<string, number>> = {
  unauthorized: 401,
  cyberPolicy: 403,
  bioPolicy: 403,
  misalignmentPolicyViolation: 403,
  modelNotFound: 404,
  rateLimitExceeded: 429,
  badRequest: 400,
};

export interface ThreadContext {
  readonly bridge: Bridge;
  readonly rpc: Rpc;
  readonly threadId: string;
  readonly effort?: Effort;
  /** Tells which limit was hit and when it resets, which Codex's own error gives only in prose. */
  quota(): QuotaReport | undefined;
}

function toolReply(result: ToolResultPart): JsonObject {
  const contentItems = resultContent(result).flatMap((part): JsonObject[] => {
    if (part.type === 'text') return [{ type: 'inputText', text: part.text }];
    return part.type === 'image' ? [{ type: 'inputImage', imageUrl: urlOf(part.source) }] : [];
  });
  return { success: true, contentItems };
}

function itemsOf(messages: readonly Message[], dropped: Set<string>): JsonObject[] {
  const to = { from: undefined, same: false, quirks: { developerRole: true }, dropped };
  return messages.flatMap((message) => {
    const parts = message.parts.filter((part) => part.type !== 'reasoning' || part.seal?.issuer === 'openai');
    return encodeMessage({ ...message, parts }, to);
  });
}

function failureOf({ bridge, quota }: ThreadContext, { message, codexErrorInfo: info }: TurnError): GatewayError {
  if (info === 'contextWindowExceeded') return overflow(bridge);
  const known = typeof info === 'string' ? STATUS_OF[info] : Object.values(info ?? {})[0]?.httpStatusCode;
  // Codex passes on the body of a 400 as it came.
  const status = known ?? (message.startsWith('{') ? 400 : undefined);
  const windows = quota()?.windows;
  const full = windows?.findLast(({ used }) => used >= 1);
  const limit = { exhausted: info === 'usageLimitExceeded', modelOnly: windows && !full, resetsAt: full?.resetsAt };
  return vendorFailure(bridge, { message, status, ...limit });
}

export class Thread implements Conversation {
  private readonly parked = createParkedCalls<JsonObject>();
  private current?: Turn;
  /** The id of the turn that is under way. */
  private running?: Promise<string>;
  /** Settles when the last turn is over. Missing until the first has begun. */
  private idle?: Promise<void>;
  /** The same id, from the moment that the turn's events begin. */
  private turnId?: string;
  private becameIdle = (): void => {};
  /** The ids of the tool calls in the current answer. */
  private calls: string[] = [];
  private silence?: NodeJS.Timeout;
  /** It holds results that are not the client's, and must not go on. */
  private spoiled = false;
  private streamed = false;
  private summaryIndex = 0;

  constructor(
    private readonly context: ThreadContext,
    private readonly onClose: () => void,
  ) {}

  private get feed(): Feed | undefined {
    return this.current?.feed;
  }

  canTake: Conversation['canTake'] = (added) =>
    !this.spoiled &&
    toolResults(added).every(({ content }) => content.every(({ type }) => type === 'text' || type === 'image'));

  async generate(turn: Turn): Promise<void> {
    const { request, added, dropped, feed } = turn;
    const { rpc, threadId, effort } = this.context;
    const results = this.calls.length ? toolResults(added) : [];
    const unseen = this.idle ? besideResults(added) : [...request.system, ...withDistinctCallIds(added)];
    if (!results.length) await this.idle;
    // As items, not as the turn's input, in which Codex would expand `$skill`.
    const items = itemsOf(unseen, dropped);
    if (items.length) await rpc.request('thread/inject_items', { threadId, items });
    if (feed.ended()) return;
    [this.current, this.calls] = [turn, []];
    feed.onEnd(() => clearTimeout(this.silence));
    for (const result of results) this.parked.deliver(result.callId, toolReply(result));
    if (results.length) return;

    this.idle = new Promise((resolve) => (this.becameIdle = resolve));
    const outputSchema = request.format?.type === 'schema' ? request.format.schema : undefined;
    const started = rpc.request<{ turn: { id: string } }>('turn/start', {
      threadId,
      input: [],
      effort,
      summary: 'auto',
      outputSchema,
    });
    this.running = started.then(({ turn }) => turn.id);
    await this.running;
  }

  close(): void {
    const { rpc, threadId } = this.context;
    this.onClose();
    const interrupted = this.running?.then((turnId) => rpc.request('turn/interrupt', { threadId, turnId }));
    Promise.allSettled([interrupted, rpc.request('thread/unsubscribe', { threadId })]);
  }

  toolCall(callId: string): Promise<JsonObject> {
    return this.parked.wait(callId);
  }

  event({ method, params }: ThreadEvent): void {
    const { feed } = this;
    switch (method) {
      case 'item/agentMessage/delta':
        this.streamed = true;
        feed?.write('text', params.delta);
        break;
      case 'item/reasoning/summaryTextDelta':
        feed?.write('reasoning', (params.summaryIndex > this.summaryIndex ? '\n\n' : '') + params.delta);
        this.summaryIndex = params.summaryIndex;
        break;
      case 'item/started':
        this.checkItem(params.item.type);
        break;
      case 'item/completed':
        if (params.item.type === 'agentMessage' && !this.streamed) feed?.write('text', params.item.text ?? '');
        this.streamed = false;
        break;
      case 'rawResponseItem/completed':
        // The items of a seeded history are announced too, outside any turn, and may come late.
        if (params.turnId === this.turnId) this.takeItem(params.item);
        break;
      case 'rawResponse/completed':
        this.finish(params.usage);
        break;
      case 'error':
        this.fail(params.error);
        break;
      case 'turn/started':
        this.turnId = params.turn.id;
        break;
      case 'turn/completed':
        this.running = undefined;
        this.becameIdle();
        feed?.fail(new GatewayError('upstream', `${this.context.bridge.display} ended without an answer.`));
        break;
      default:
        feed?.push([]);
    }
  }

  private checkItem(type: string): void {
    const { bridge } = this.context;
    if (type === 'contextCompaction') this.feed?.fail(overflow(bridge));
    if (!HARMLESS_ITEMS.includes(type)) this.feed?.fail(notLockable(bridge, `it began a step of its own (${type})`));
  }

  private takeItem({ type, call_id: id, name, arguments: json, encrypted_content: data }: RawItem): void {
    if (type === 'reasoning') {
      this.summaryIndex = 0;
      if (data) this.feed?.write('reasoning', '');
      this.feed?.closePart(data ? { issuer: 'openai', data } : undefined);
    } else if (type === 'function_call') {
      this.calls.push(id);
      clearTimeout(this.silence);
      this.silence = setTimeout(() => this.releaseCalls(), END_PATIENCE_MS).unref();
      this.feed?.part({ type: 'tool_call', id, name, arguments: json });
      // Codex answers this one itself and asks again, so there is no waiting for the end.
      if (!this.current?.request.tools.some((tool) => tool.name === name)) this.finish(null);
    } else if (type.endsWith('_call')) {
      const problem = `The model asked for a tool of Codex's own (${name ?? type}), which the gateway does not run.`;
      this.feed?.fail(new GatewayError('upstream', problem));
    }
  }

  /** Codex reports a stream that broke after a tool call only once the call has a result. A slow stream just goes on. */
  private releaseCalls(): void {
    this.spoiled = true;
    for (const id of this.calls) this.parked.deliver(id, { success: false, contentItems: [] });
  }

  private finish(tokens: TokenUsage | null): void {
    const usage = tokens && {
      inputTokens: tokens.inputTokens,
      outputTokens: tokens.outputTokens,
      cacheReadTokens: tokens.cachedInputTokens,
      reasoningTokens: tokens.reasoningOutputTokens,
    };
    this.feed?.finish({ reason: this.calls.length ? 'tool_calls' : 'stop', usage: usage ?? undefined });
    if (this.spoiled) this.close();
  }

  private fail(error: TurnError): void {
    const incomplete = /^Incomplete response.*(max_output_tokens|content_filter)/.exec(error.message)?.[1];
    if (incomplete) this.feed?.finish({ reason: incomplete === 'content_filter' ? 'refusal' : 'length' });
    else this.feed?.fail(failureOf(this.context, error));
  }
}
