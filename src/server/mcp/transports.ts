import { randomUUID } from 'node:crypto';
import { RESPONSE_ALREADY_SENT } from '@hono/node-server/utils/response';
import { SSEServerTransport } from '@modelcontextprotocol/sdk/server/sse.js';
import { WebStandardStreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/webStandardStreamableHttp.js';
import { ErrorCode } from '@modelcontextprotocol/sdk/types.js';
import { type Caller, callerKey } from '../../core/caller.ts';
import { GatewayError, toGatewayError } from '../../core/errors.ts';
import { readJson } from '../body.ts';
import { headerReader } from '../serve-call.ts';
import type { Ctx, Services } from '../services.ts';
import { mcpServers, type Session } from './server.ts';
import { gatewayTools } from './tools.ts';

type Handler = (c: Ctx, caller: Caller) => Promise<Response>;

export interface McpTransports {
  readonly streamable: Handler;
  readonly openSse: Handler;
  readonly postSse: Handler;
}

const MAX_SSE_SESSIONS = 256;
const KEEP_ALIVE_MS = 15_000;

export function createMcpTransports(services: Services): McpTransports {
  const serverFor = mcpServers();
  const allTools = gatewayTools(services);
  const sessionOf = (id: string, caller: Caller): Session => ({
    id,
    caller,
    tools: allTools.filter((tool) => tool.allows?.(caller) ?? true),
  });
  const streams = new Map<string, SSEServerTransport>();

  return {
    async streamable(c, caller) {
      const parsedBody = await readJson(c).catch(toGatewayError);
      if (parsedBody instanceof GatewayError) {
        return Response.json(
          { jsonrpc: '2.0', id: null, error: { code: ErrorCode.ParseError, message: parsedBody.message } },
          { status: parsedBody.status },
        );
      }
      const header = headerReader(c);
      const id = header('mcp-session-id') ?? c.req.query('session') ?? randomUUID();
      // A page's bare `fetch` names no event stream, which the SDK would refuse; it gets plain JSON.
      const enableJsonResponse = !header('accept')?.includes('text/event-stream');
      const headers = new Headers({
        accept: 'application/json, text/event-stream',
        'content-type': 'application/json',
      });
      const version = header('mcp-protocol-version');
      if (version) headers.set('mcp-protocol-version', version);

      const transport = new WebStandardStreamableHTTPServerTransport({ enableJsonResponse });
      const server = serverFor(sessionOf(id, caller));
      c.env.outgoing.on('close', () => void server.close());
      await server.connect(transport);
      const response = await transport.handleRequest(new Request(c.req.url, { method: 'POST', headers }), {
        parsedBody,
      });
      response.headers.set('mcp-session-id', id);
      return response;
    },

    async openSse({ env: { outgoing } }, caller) {
      if (streams.size >= MAX_SSE_SESSIONS)
        throw new GatewayError('rate_limited', `${MAX_SSE_SESSIONS} MCP streams are already open.`);
      const transport = new SSEServerTransport('/mcp/sse', outgoing);
      const key = `${callerKey(caller)} ${transport.sessionId}`;
      const keepAlive = setInterval(() => outgoing.write(':\n\n'), KEEP_ALIVE_MS);
      streams.set(key, transport);
      outgoing.on('close', () => {
        clearInterval(keepAlive);
        streams.delete(key);
      });
      await serverFor(sessionOf(transport.sessionId, caller)).connect(transport);
      return RESPONSE_ALREADY_SENT;
    },

    async postSse(c, caller) {
      const transport = streams.get(`${callerKey(caller)} ${c.req.query('sessionId')}`);
      if (!transport)
        throw new GatewayError('not_found', 'sessionId: there is no such stream. Open one with GET /mcp/sse.');
      await transport.handlePostMessage(c.env.incoming, c.env.outgoing, await readJson(c));
      return RESPONSE_ALREADY_SENT;
    },
  };
}
