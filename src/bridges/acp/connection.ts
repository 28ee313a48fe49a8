import type { RequestPermissionResponse, SessionUpdate } from '@agentclientprotocol/sdk';
import type { GatewayError } from '../../core/errors.ts';
import type { Bridge } from '../bridge.ts';
import { signedOut, vendorFailure } from '../failures.ts';
import type { Child } from '../process/child.ts';
import { connect, type Framing, jsonRpcLines, type Rpc, type RpcMessage } from '../process/rpc.ts';

const AUTH_REQUIRED = -32000;
const DENIED: RequestPermissionResponse = { outcome: { outcome: 'cancelled' } };

export interface Listener {
  update(update: SessionUpdate): void;
  /** A notification of the agent's own, which the protocol marks with a leading underscore. */
  extension?(params: unknown): void;
}

export interface Connection extends Rpc {
  /** By session. */
  readonly listeners: Map<string, Listener>;
}

type Reply<Result> = { readonly result: Result; readonly error?: RpcMessage['error'] };

/** Hands a reply on whole, since an error's code tells its kind. */
const wholeReplies: Framing = (child, receive) =>
  jsonRpcLines(child, (message) => receive(message.method ? message : { id: message.id, result: message }));

function failureOf(bridge: Bridge, { code = 0, message }: NonNullable<RpcMessage['error']>): GatewayError {
  if (code === AUTH_REQUIRED) return signedOut(bridge, `is not signed in (${message.replace(/\.$/, '')})`);
  return vendorFailure(bridge, { message, status: code > 0 ? code : undefined });
}

/** A client that offers the agent no files and no terminal, and permits it nothing. */
export function connectAgent(bridge: Bridge, child: Child): Connection {
  const listeners = new Map<string, Listener>();
  const rpc = connect(bridge.display, child, wholeReplies, {
    notification(method, params) {
      const { sessionId, update } = params as { sessionId: string; update: SessionUpdate };
      if (method === 'session/update') listeners.get(sessionId)?.update(update);
      else if (method.startsWith('_')) listeners.get(sessionId)?.extension?.(params);
    },
    request: (method) => (method === 'session/request_permission' ? DENIED : undefined),
  });
  return {
    listeners,
    notify: rpc.notify,
    async request<Result>(method: string, params?: object): Promise<Result> {
      const { result, error } = await rpc.request<Reply<Result>>(method, params);
      if (error) throw failureOf(bridge, error);
      return result;
    },
  };
}
