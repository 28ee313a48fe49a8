import type { Effort } from '../../core/request.ts';

export interface Model {
  readonly slug: string;
  readonly display_name: string;
  readonly visibility: string;
  readonly context_window?: number;
  readonly input_modalities?: readonly string[];
  readonly default_reasoning_level?: Effort;
  readonly supported_reasoning_levels?: readonly { readonly effort: string }[];
}

export interface RateWindow {
  readonly usedPercent: number;
  readonly windowDurationMins: number | null;
  readonly resetsAt: number | null;
}

export interface RateLimits {
  readonly limitId: string | null;
  readonly planType: string | null;
  readonly primary: RateWindow | null;
  readonly secondary: RateWindow | null;
  readonly credits: { readonly hasCredits: boolean } | null;
}

export interface TurnError {
  readonly message: string;
  readonly codexErrorInfo: string | Record<string, { httpStatusCode?: number | null }> | null;
}

export interface TokenUsage {
  readonly inputTokens: number;
  readonly outputTokens: number;
  readonly cachedInputTokens: number;
  readonly reasoningOutputTokens: number;
}

/** An item of the Responses API, as the model sent it. */
export interface RawItem {
  readonly type: string;
  readonly call_id: string;
  readonly name: string;
  readonly arguments: string;
  readonly encrypted_content?: string | null;
}

/** The notifications of a thread that the gateway acts on. */
export type ThreadEvent =
  | { method: 'item/agentMessage/delta'; params: { delta: string } }
  | { method: 'item/reasoning/summaryTextDelta'; params: { delta: string; summaryIndex: number } }
  | { method: 'item/started' | 'item/completed'; params: { item: { type: string; text?: string } } }
  | { method: 'rawResponseItem/completed'; params: { turnId: string; item: RawItem } }
  | { method: 'rawResponse/completed'; params: { usage: TokenUsage | null } }
  | { method: 'error'; params: { error: TurnError } }
  | { method: 'turn/started' | 'turn/completed'; params: { turn: { id: string } } };
