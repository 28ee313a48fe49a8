import { createInterface } from 'node:readline';
import { GatewayError, messageOf } from '../../core/errors.ts';
import type { Child } from './child.ts';

export interface RpcMessage {
  readonly id?: string | number;
  readonly method?: string;
  readonly params?: unknown;
  readonly result?: unknown;
  readonly error?: { readonly code?: number; readonly message: string };
}

/** Connects to a child's pipes, and returns the function that sends. */
export type Framing = (child: Child, receive: (message: RpcMessage) => void) => (message: RpcMessage) => void;

export interface Handlers {
  notification(method: string, params: unknown): void;
  /** The reply may be withheld for as long as a client takes to run a tool. Undefined refuses the request. */
  request(method: string, params: unknown): object | undefined | Promise<object | undefined>;
}

export interface Rpc {
  /** Fails with the CLI's own message, or with why it exited. */
  request<Result = unknown>(method: string, params?: object): Promise<Result>;
  notify(method: string, params?: object): void;
}

/** One JSON value a line. Launchers and version managers print other lines too. */
export function jsonLines<Frame>(child: Child, receive: (frame: Frame) => void): (frame: object) => void {
  createInterface({ input: child.stdout }).on('line', (line) => {
    let frame: Frame;
    try {
      frame = JSON.parse(line);
    } catch {
      return;
    }
    receive(frame);
  });
  return (frame) => void child.stdin.write(`${JSON.stringify(frame)}\n`);
}

/** For peers that insist on the protocol's version in each message. */
export const jsonRpcLines: Framing = (child, receive) => {
  const send = jsonLines<RpcMessage>(child, receive);
  return (message) => send({ jsonrpc: '2.0', ...message });
};

const METHOD_NOT_FOUND = { code: -32601, message: 'The gateway does not offer this.' };

export function connect(display: string, child: Child, framing: Framing, handlers: Handlers): Rpc {
  const pending = new Map<string, { resolve(result: unknown): void; reject(error: unknown): void }>();
  let lastId = 0;

  async function dispatch({ id, method, params, result, error }: RpcMessage): Promise<void> {
    if (method === undefined) {
      const asker = pending.get(String(id));
      pending.delete(String(id));
      if (error) asker?.reject(new GatewayError('upstream', `${display}: ${error.message}`));
      else asker?.resolve(result);
    } else if (id === undefined) handlers.notification(method, params);
    else {
      const reply = await handlers.request(method, params);
      send(reply ? { id, result: reply } : { id, error: METHOD_NOT_FOUND });
    }
  }

  const send = framing(child, (message) =>
    dispatch(message).catch((error) => {
      const problem = `${display} sent something that the gateway does not understand (${messageOf(error)}). Update both.`;
      child.stop(new GatewayError('incompatible', problem));
    }),
  );
  child.ended.addEventListener('abort', () => {
    for (const { reject } of pending.values()) reject(child.ended.reason);
    pending.clear();
  });

  return {
    notify: (method, params) => send({ method, params }),
    request: <Result>(method: string, params: object = {}) =>
      new Promise<Result>((resolve, reject) => {
        child.ended.throwIfAborted();
        pending.set(String(++lastId), { resolve, reject });
        send({ id: lastId, method, params });
      }),
  };
}
