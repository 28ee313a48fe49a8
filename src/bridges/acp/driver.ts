import type { ContentBlock, InitializeResponse, PromptResponse, SessionUpdate } from '@agentclientprotocol/sdk';
import { GatewayError } from '../../core/errors.ts';
import type { FinishEvent } from '../../core/events.ts';
import type { ChatRequest } from '../../core/request.ts';
import type { Bridge, Cli, Conversation, Driver, Server, Turn } from '../bridge.ts';
import { requireVersion } from '../failures.ts';
import type { Feed } from '../feed.ts';
import type { Child } from '../process/child.ts';
import { type Connection, connectAgent } from './connection.ts';

const PROTOCOL_VERSION = 1;

/**
 * The protocol carries a prompt and streams its answer. It has no word for a system prompt, a history or a lock-down,
 * so each agent's profile supplies those by that agent's own means.
 */
export interface Profile extends Omit<Driver, 'start'> {
  readonly oldest: string;
  launch(cli: Cli): Promise<Launched>;
}

export interface Launched {
  readonly child: Child;
  /** Called once the agent has said who it is. */
  attach(connection: Connection): Promise<Agent>;
}

export interface Agent extends Pick<Server, 'account' | 'models'> {
  open(request: ChatRequest, dropped: Set<string>): Promise<Session>;
}

export interface Session extends Pick<Conversation, 'canTake'> {
  readonly id: string;
  prepare(turn: Turn): Promise<Generation>;
  /** Called once no prompt is under way. */
  discard(): Promise<unknown>;
}

export interface Generation {
  readonly prompt: readonly ContentBlock[];
  /** Sees each update before the client does, and may fail the feed. */
  inspect?(update: SessionUpdate): void;
  extension?(params: unknown): void;
  /** Undefined where the vendor's answer broke off. */
  finish(response: PromptResponse): Omit<FinishEvent, 'type'> | undefined;
}

function pass(update: SessionUpdate, feed: Feed): void {
  const isThought = update.sessionUpdate === 'agent_thought_chunk';
  if ((isThought || update.sessionUpdate === 'agent_message_chunk') && update.content.type === 'text') {
    feed.write(isThought ? 'reasoning' : 'text', update.content.text);
  } else feed.push([]);
}

function converse(bridge: Bridge, connection: Connection, session: Session): Conversation {
  const { id: sessionId, canTake } = session;
  let running: Promise<void> | undefined;

  async function run(turn: Turn): Promise<void> {
    const { feed } = turn;
    const { prompt, inspect, extension, finish } = await session.prepare(turn);
    if (feed.ended()) return;
    connection.listeners.set(sessionId, {
      extension,
      update(update) {
        inspect?.(update);
        pass(update, feed);
      },
    });
    const response = await connection
      .request<PromptResponse>('session/prompt', { sessionId, prompt })
      .finally(() => connection.listeners.delete(sessionId));
    const end = finish(response);
    if (!end) throw new GatewayError('upstream', `${bridge.display} ended without a whole answer.`);
    feed.finish(end);
  }

  return {
    canTake,
    generate: (turn) => (running = run(turn)),
    close() {
      if (connection.listeners.has(sessionId)) connection.notify('session/cancel', { sessionId });
      Promise.allSettled([running])
        .then(session.discard)
        .catch(() => {});
    },
  };
}

/** Drives any agent that speaks the Agent Client Protocol. */
export function acpDriver({ oldest, launch, ...traits }: Profile): Driver {
  return {
    ...traits,
    async start(cli) {
      const { child, attach } = await launch(cli);
      const connection = connectAgent(cli.bridge, child);
      const { agentInfo } = await connection.request<InitializeResponse>('initialize', {
        protocolVersion: PROTOCOL_VERSION,
        clientCapabilities: {},
      });
      requireVersion(cli, agentInfo?.version ?? '0', oldest);
      const { account, models, open } = await attach(connection);
      return {
        child,
        account,
        models,
        ping: () => connection.request('_gateway/ping'),
        open: async (request, dropped) => converse(cli.bridge, connection, await open(request, dropped)),
      };
    },
  };
}
