import type { JsonObject } from '../core/json.ts';
import type { ModelInfo } from '../core/provider.ts';
import type { ChatRequest, DialectName, Message, ReasoningPart, Tool, ToolCallPart } from '../core/request.ts';
import type { Quirks } from './dialect.ts';
import type { Framing } from './framing.ts';
import type { Sequencer } from './sequencer.ts';

/** All that an encoded message or tool may depend on, beside itself. */
export interface Destination {
  /** The dialect that the request arrived in. */
  readonly from: DialectName | undefined;
  /** The upstream speaks that dialect too. */
  readonly same: boolean;
  readonly quirks: Quirks;
  readonly dropped: Set<string>;
}

export type Limits = Pick<ModelInfo, 'maxOutputTokens' | 'contextTokens'>;

/** Writes one answer to a sequencer, from a whole body or from the events of a stream. */
export interface AnswerReader {
  whole(body: JsonObject): void;
  event(payload: JsonObject): void;
  /** The stream is over: it said so, or else the connection closed. */
  end?(saidDone: boolean): void;
}

/** What is particular to one dialect as an upstream. `upstreamDialect` adds what they share. */
export interface UpstreamCodec {
  readonly name: DialectName;
  readonly path: string;
  readonly framing: Framing;
  /** Left out by a dialect that continues raw text. */
  readonly conversation?: ConversationCodec;
  /** Whether the vendors would refuse these stop sequences, which the gateway then applies itself. */
  refusesStop?(sequences: readonly string[]): boolean;
  readonly severalChoices?: boolean;
  /** Every field but the history and the tools. */
  parameters(request: ChatRequest, to: Destination, limits: Limits): JsonObject;
  headers?(request: ChatRequest): Record<string, string>;
  reader(out: Sequencer): AnswerReader;
}

export interface ConversationCodec {
  readonly field: string;
  /** Rewrites the request as a whole, keeping the identity of each message that needs no change. */
  prepare?(request: ChatRequest, to: Destination): ChatRequest;
  /** The messages that go into `field`. */
  history(request: ChatRequest, to: Destination): readonly Message[];
  /** Whether the upstream takes this reasoning, or this call's seal, from a client. */
  accepts(part: ReasoningPart | ToolCallPart, to: Destination): boolean;
  message(message: Message, to: Destination): readonly JsonObject[];
  tools(tools: readonly Tool[], to: Destination): readonly JsonObject[];
}
