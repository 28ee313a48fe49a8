import { type Framing, jsonLines, type RpcMessage } from './rpc.ts';

/** For peers that insist on the protocol's version in each message. */
export const jsonRpcLines: Framing = (child, receive) => {
  const send = jsonLines<RpcMessage>(child, receive);
  return (message) => send({ jsonrpc: '2.0', ...message });
};
