import type { JsonObject } from '../../core/json.ts';
import { type Framing, jsonLines } from '../process/rpc.ts';

interface Frame {
  readonly type: string;
  readonly request_id?: string;
  readonly request?: { readonly subtype: string };
  readonly response?: { request_id: string; subtype: string; response?: unknown; error?: string };
}

/** Claude Code's control protocol is JSON-RPC under other names. Its other frames become notifications, by type. */
export const controlFraming: Framing = (child, receive) => {
  const send = jsonLines<Frame>(child, (frame) => {
    const { type, request_id: id, request, response } = frame;
    if (type === 'control_request') receive({ id, method: request?.subtype, params: request });
    else if (type !== 'control_response') receive({ method: type, params: frame });
    else if (response?.subtype === 'success') receive({ id: response.request_id, result: response.response });
    else receive({ id: response?.request_id, error: { message: String(response?.error) } });
  });
  return ({ id, method, params, result, error }) => {
    const request_id = String(id);
    if (id === undefined) return send({ type: method, ...(params as object) });
    if (method)
      return send({ type: 'control_request', request_id, request: { subtype: method, ...(params as object) } });
    const outcome = error ? { subtype: 'error', error: error.message } : { subtype: 'success', response: result };
    send({ type: 'control_response', response: { request_id, ...outcome } });
  };
};

export interface Model {
  readonly value: string;
  readonly resolvedModel?: string;
  readonly displayName: string;
  readonly supportedEffortLevels?: readonly string[];
}

export interface Initialized {
  readonly models: readonly Model[];
  readonly account: {
    readonly email?: string;
    readonly subscriptionType?: string;
    readonly tokenSource?: string;
    readonly apiKeySource?: string;
    readonly apiProvider?: string;
  };
}

export interface RateLimits {
  readonly status: string;
  readonly resetsAt?: number;
  readonly rateLimitType?: string;
  readonly utilization?: number;
  readonly overageStatus?: string;
  readonly isUsingOverage?: boolean;
  readonly unifiedWindows?: Record<string, { utilization: number; resetsAt?: number }>;
}

export interface PlanUsage {
  readonly subscription_type: string | null;
  readonly rate_limits: Record<
    string,
    { utilization?: number; resets_at?: string; is_enabled?: boolean } | null
  > | null;
}

export interface Result {
  readonly type: 'result';
  readonly is_error: boolean;
  readonly result?: string;
  readonly errors?: readonly string[];
  readonly api_error_status?: number | null;
}

/** The frames that the gateway acts on. */
export type Output =
  | Result
  | { readonly type: 'stream_event'; readonly event: JsonObject }
  | { readonly type: 'system'; readonly subtype: string; readonly tools?: readonly string[] }
  | { readonly type: 'rate_limit_event'; readonly rate_limit_info: RateLimits };

export interface McpMessage {
  readonly id?: number;
  readonly method: string;
  readonly params: { readonly protocolVersion?: string; readonly _meta?: Record<string, string> };
}

export type ControlRequest =
  | { readonly subtype: 'mcp_message'; readonly message: McpMessage }
  | {
      readonly subtype: 'hook_callback';
      readonly callback_id: string;
      readonly input: { readonly tool_name?: string };
    };
