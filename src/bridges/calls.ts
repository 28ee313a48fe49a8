import { createCollector } from '../core/answer.ts';
import { callerKey } from '../core/caller.ts';
import { GatewayError } from '../core/errors.ts';
import { type AnswerPart, type EventStream, type FinishEvent, filterStream } from '../core/events.ts';
import { isObject, tryParseJson } from '../core/json.ts';
import type { CallContext } from '../core/provider.ts';
import type { ChatRequest, Message, ToolCallPart } from '../core/request.ts';
import { reasoningRecorder, withOwnReasoning } from '../dialects/reasoning-memory.ts';
import { stopFilter } from '../dialects/stop-sequences.ts';
import { withAliases } from './aliases.ts';
import type { Bridge, Conversation, Driver, Server } from './bridge.ts';
import { capFilter } from './cap.ts';
import { createFeed, type Feed } from './feed.ts';
import { fitRequest } from './fit.ts';
import { createGate } from './gate.ts';
import type { Lease, Supervisor } from './process/supervisor.ts';
import type { BridgeSettings } from './settings.ts';
import { createWaitingRoom } from './waiting.ts';

/** A conversation, with its hold on the process that it lives in. */
interface Live {
  readonly conversation: Conversation;
  readonly lease: Lease<Server>;
  close(): void;
}

/** The user will sign in or update, which only a new process is sure to notice. */
export function retireIfStale(lease: Lease<Server>, error: unknown): void {
  if (error instanceof GatewayError && ['signed_out', 'incompatible'].includes(error.kind)) lease.retire();
}

function limited(stream: EventStream, { stop, maxTokens }: ChatRequest, { abilities }: Driver): EventStream {
  const stopped = stop?.length ? filterStream(stream, stopFilter(stop)) : stream;
  return maxTokens && !abilities.includes('maxTokens') ? filterStream(stopped, capFilter(maxTokens)) : stopped;
}

/** A CLI answers any other call by itself, and would never pass on the client's result. */
function reachesClient({ tools }: ChatRequest, call: ToolCallPart): boolean {
  return tools.some(({ name }) => name === call.name) && isObject(tryParseJson(call.arguments || '{}'));
}

/** A lone prompt is seldom followed up, and keeping it would hold a process for nothing. */
function mayGoOn(request: ChatRequest, parts: readonly AnswerPart[], { reason }: FinishEvent): boolean {
  if (reason === 'tool_calls') return parts.every((part) => part.type !== 'tool_call' || reachesClient(request, part));
  const isConversation = request.tools.length > 0 || request.messages.some(({ role }) => role === 'assistant');
  return reason === 'stop' && isConversation && parts.some(({ type }) => type === 'text');
}

function reasoningScope(bridge: Bridge, { caller }: CallContext, { model }: ChatRequest): string {
  return [callerKey(caller), bridge.kind, model].join('\n');
}

/** With the reasoning that the client did not send back, a new conversation begins as the lost one did. */
function wholeHistory({ messages }: ChatRequest, scope: string): Message[] {
  return messages.map((message) =>
    message.role === 'assistant' ? withOwnReasoning(message, scope, () => true) : message,
  );
}

/** Serves calls over a CLI: each in its turn, in the conversation that it continues or in a new one. */
export function createCalls(
  bridge: Bridge,
  supervisor: Supervisor<Server>,
  settings: () => BridgeSettings,
): (request: ChatRequest, context: CallContext) => EventStream {
  const enter = createGate(bridge.display, settings);
  const waiting = createWaitingRoom<Live>(settings);

  async function open(driver: Driver, request: ChatRequest, dropped: Set<string>): Promise<Live> {
    const lease = await supervisor.lease({ usesPerProcess: driver.conversationsPerProcess });
    const { ended } = lease.server.child;
    const conversation = await lease.server.open(request, dropped).catch((error) => {
      // A CLI that fails to set one up may be past helping, for instance because its folder has been cleared out.
      if (error instanceof GatewayError && error.kind === 'upstream') lease.retire();
      retireIfStale(lease, error);
      lease.release();
      throw error;
    });
    let closed = false;
    function close(): void {
      if (closed) return;
      closed = true;
      ended.removeEventListener('abort', close);
      waiting.forget(live);
      conversation.close();
      lease.release();
    }
    const live = { conversation, lease, close };
    ended.addEventListener('abort', close);
    return live;
  }

  async function generate(driver: Driver, request: ChatRequest, context: CallContext, feed: Feed): Promise<Live> {
    const { caller, dropped } = context;
    let resumed = waiting.take(caller, request);
    if (resumed?.live.conversation.canTake?.(resumed.added) === false) {
      resumed.live.close();
      resumed = undefined;
    }
    const live = resumed?.live ?? (await open(driver, request, dropped));
    const { ended } = live.lease.server.child;
    const crashed = (): void => feed.fail(ended.reason);
    ended.addEventListener('abort', crashed);
    feed.onEnd(({ reason, error }) => {
      ended.removeEventListener('abort', crashed);
      retireIfStale(live.lease, error);
      // At once, not when the reader gets here: left alone, a CLI would retry or continue.
      if (reason !== 'stop' && reason !== 'tool_calls') live.close();
      if (reason) setImmediate(() => live.lease.server.restock?.());
    });
    const added = resumed?.added ?? wholeHistory(request, reasoningScope(bridge, context, request));
    if (!feed.ended()) live.conversation.generate({ request, added, dropped, feed }).catch(feed.fail);
    return live;
  }

  return async function* chat(asked, context) {
    const { signal, caller, dropped } = context;
    const driver = await bridge.driver();
    const { request, restore } = withAliases(fitRequest(driver.abilities, asked, dropped), driver.reservedNames);
    const leave = await enter(signal);
    const feed = createFeed();
    const cancel = (): void => feed.fail(signal.reason);
    signal.addEventListener('abort', cancel);
    feed.onEnd(leave);
    if (signal.aborted) cancel();
    let live: Live | undefined;
    generate(driver, request, context, feed).then((started) => {
      live = started;
    }, feed.fail);

    const collector = createCollector();
    const record = reasoningRecorder(reasoningScope(bridge, context, request));
    try {
      for await (const batch of limited(feed.stream, request, driver)) {
        collector.push(record(batch));
        const last = batch.at(-1);
        // Before the client has the finish, since its next call can follow at once.
        if (live && last?.type === 'finish' && !last.stopSequence && mayGoOn(request, collector.parts(), last)) {
          if (!live.lease.server.child.ended.aborted) waiting.keep(caller, request, collector.parts(), live);
          live = undefined;
        }
        yield restore(batch);
      }
    } finally {
      signal.removeEventListener('abort', cancel);
      feed.fail(new GatewayError('cancelled', 'The call was cancelled.'));
      live?.close();
    }
  };
}
