/** The types that plugin authors import from `adaptive-llm-gateway`. */
import type { Caller } from '../core/caller.ts';
import type { AnswerPart, FinishReason, Usage } from '../core/events.ts';
import type { Operation } from '../core/provider.ts';
import type { ChatRequest } from '../core/request.ts';

export type { Message, Part, Tool } from '../core/request.ts';
export type { AnswerPart, Caller, ChatRequest };

export interface PreContext {
  /** A copy with the real values, before any guard. */
  readonly request: ChatRequest;
  readonly caller: Caller;
  /** The way in, such as `openai-chat` or `mcp`. */
  readonly entry: string;
  readonly operation: Operation;
  /** Aborts at the time limit, and when the call is cancelled. */
  readonly signal: AbortSignal;
}

export interface PostContext extends PreContext {
  /** The model that answered. */
  readonly model: string;
  /** With the real values restored. */
  readonly answer: {
    readonly text: string;
    readonly parts: readonly AnswerPart[];
    readonly finishReason: FinishReason;
    readonly usage?: Usage;
  };
}

export type PreResult = { readonly request: ChatRequest } | { readonly refuse: string } | { readonly answer: string };

/** `text` replaces the answer's text and keeps its tool calls; `parts` replaces everything. */
export type PostResult = { readonly text: string } | { readonly parts: readonly AnswerPart[] };

type Hook<Context, Result> = (context: Context) => Result | undefined | Promise<Result | undefined>;

export type PreHook = Hook<PreContext, PreResult>;
export type PostHook = Hook<PostContext, PostResult>;

/** What a plugin exports, by name or as its default. */
export interface Plugin {
  readonly pre?: PreHook;
  readonly post?: PostHook;
  /** `post` only looks, so a stream reaches the client as it comes. Otherwise it is held until `post` has seen it whole. */
  readonly observeOnly?: boolean;
}
