import { StreamMessageReader, StreamMessageWriter } from 'vscode-jsonrpc/node';
import type { Framing, RpcMessage } from '../process/rpc.ts';

/** JSON-RPC with Content-Length headers. */
export const headerFraming: Framing = (child, receive) => {
  const reader = new StreamMessageReader(child.stdout);
  const writer = new StreamMessageWriter(child.stdin);
  // Its warning timer would outlive a child that dies in mid-message.
  reader.partialMessageTimeout = 0;
  reader.listen((message) => receive(message as RpcMessage));
  // A write fails only when the child is gone, which fails every request.
  return (message) => void writer.write({ jsonrpc: '2.0', ...message }).catch(() => {});
};

export interface Failure {
  readonly statusCode?: number;
  readonly errorType?: string;
}

export interface UsageData {
  readonly inputTokens?: number;
  readonly outputTokens?: number;
  readonly cacheReadTokens?: number;
  readonly cacheWriteTokens?: number;
  readonly reasoningTokens?: number;
  readonly finishReason?: string;
  readonly contentFilterTriggered?: boolean;
  readonly quotaSnapshots?: QuotaSnapshots;
}

export interface MessageData {
  readonly content: string;
  readonly chunkIndex?: number;
  readonly chunkCount?: number;
  readonly toolRequests?: readonly { toolCallId: string; name: string; arguments?: unknown }[];
}

/** The events that the gateway acts on. */
export type SessionEvent =
  | { type: 'assistant.message_delta' | 'assistant.reasoning_delta'; data: { deltaContent: string } }
  | { type: 'assistant.usage'; data: UsageData }
  | { type: 'assistant.message'; data: MessageData }
  | { type: 'external_tool.requested'; data: { requestId: string; toolCallId: string } }
  | { type: 'model.call_failure'; data: Failure & { errorMessage?: string } }
  | { type: 'session.error'; data: Failure & { message: string } }
  | { type: 'session.idle' | 'session.truncation' | 'session.compaction_start'; data: unknown };

export interface HookCall {
  readonly sessionId: string;
  readonly hookType: string;
  readonly input: { readonly prompt?: string };
}

export interface Model {
  readonly id: string;
  readonly name?: string;
  readonly policy?: { readonly state: string };
  readonly capabilities?: {
    readonly supports?: { readonly vision?: boolean; readonly reasoningEffort?: boolean };
    readonly limits?: { readonly max_prompt_tokens?: number; readonly max_output_tokens?: number };
  };
  readonly supportedReasoningEfforts?: readonly string[];
}

export type QuotaSnapshots = Readonly<Record<string, QuotaSnapshot>>;

interface QuotaSnapshot {
  readonly isUnlimitedEntitlement: boolean;
  readonly entitlementRequests: number;
  readonly remainingPercentage: number;
  readonly overageAllowedWithExhaustedQuota: boolean;
}
