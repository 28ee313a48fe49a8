import type { Answer } from '../core/answer.ts';
import type { GatewayError } from '../core/errors.ts';
import type { StreamEvent } from '../core/events.ts';
import type { JsonObject } from '../core/json.ts';
import type { ModelInfo } from '../core/provider.ts';
import type { ChatRequest, DialectName } from '../core/request.ts';

/** What an encoder needs to know of the call that it answers. */
export interface Reply {
  readonly request: ChatRequest;
  readonly callId: string;
  /** The gateway's id of the model that serves the call. */
  readonly model: string;
  /** An estimate, for a dialect that reports it before the upstream does. */
  readonly inputTokens: number;
}

export interface StreamEncoder {
  push(batch: readonly StreamEvent[]): string;
  /** Ends the stream with this dialect's error event, whether or not anything was pushed. */
  fail(error: GatewayError): string;
}

/** A dialect as the API that a client calls. */
export interface ClientDialect {
  readonly name: DialectName;
  /** Valid at any point of a stream, also before its first event. */
  readonly keepAlive: string;
  /** Fails with a 400 that names the field. */
  decodeRequest(body: unknown, header: (name: string) => string | undefined): ChatRequest;
  encodeAnswer(answer: Answer, reply: Reply): JsonObject;
  streamEncoder(reply: Reply): StreamEncoder;
  encodeError(error: GatewayError): JsonObject;
}

export interface StreamDecoder {
  /** Takes bytes cut anywhere. Throws the upstream's error event. */
  push(bytes: Uint8Array): StreamEvent[];
  /** Throws if the stream was cut short. */
  end(): StreamEvent[];
}

/** One call to an upstream. Its decoders undo what its encoder renamed. */
export interface Exchange {
  /** In pieces, since a copy of each turn's whole history would keep the garbage collector busy. */
  readonly body: readonly Buffer[];
  /** Headers that belong to the dialect, such as its version and betas. */
  readonly headers: Readonly<Record<string, string>>;
  decodeAnswer(body: unknown): Answer;
  streamDecoder(): StreamDecoder;
}

/** How one vendor departs from the dialect that it speaks. */
export interface Quirks {
  readonly maxTokensField?: 'max_tokens' | 'max_completion_tokens';
  /** Wire fields that the vendor rejects. They are left out and reported as dropped. */
  readonly omit?: readonly string[];
  /** Wire fields that the vendor names differently. */
  readonly rename?: Readonly<Record<string, string>>;
  readonly toolIds?: 'nine-alphanumerics';
  readonly toolSchemas?: 'gemini';
  /** The field in which the vendor wants earlier reasoning back. */
  readonly reasoningField?: 'reasoning_content' | 'reasoning';
  readonly thoughtSignatures?: boolean;
  /** Left out: the server gets the role that its client sent. */
  readonly developerRole?: boolean;
  /** It refuses a message with a field that it does not know, such as another vendor's reasoning. */
  readonly strictMessages?: boolean;
  /** It refuses a user's message right after a tool's. */
  readonly turnAfterResults?: boolean;
  /** A chat-completions vendor that takes Anthropic's `cache_control`. */
  readonly cacheMarkers?: boolean;
}

export interface UpstreamOptions {
  readonly quirks: Quirks;
  /** What is known of its limits and abilities. */
  readonly model?: ModelInfo;
  /** The caller and the provider, so that reasoning remembered for one of either never reaches another. */
  readonly scope: string;
  readonly dropped: Set<string>;
}

/** A dialect as an upstream's API. */
export interface UpstreamDialect {
  readonly name: DialectName;
  /** Relative to the base URL as that vendor's SDK takes it. */
  readonly path: string;
  /** Fails with `unsupported` where leaving something out would change the answer's meaning. */
  exchange(request: ChatRequest, options: UpstreamOptions): Exchange;
  decodeError(status: number, body: string): GatewayError;
}
