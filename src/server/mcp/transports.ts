import { randomUUID } from 'node:crypto';
import { RESPONSE_ALREADY_SENT } from '@hono/node-server/utils/response';
import { SSEServerTransport } from '@modelcontextprotocol/sdk/server/sse.js';
import { WebStandardStreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/webStandardStreamableHttp.js';
import { ErrorCode } from '@modelcontextprotocol/sdk/types.js';
import { type Caller, callerKey } from '../../core/caller.ts';
import { GatewayError, toGatewayError } from '../../core/errors.ts';
import { isObject } from '../../core/json.ts';
import { missingToken } from '../access.ts';
import { readJson } from '../body.ts';
import { headerReader } from '../serve-call.ts';
import type { Ctx, Services } from '../services.ts';
import { loginTool } from './login-tool.ts';
import { memoryTools } from './memory-tools.ts';
import { mcpServers, type Session } from './server.ts';
import { gatewayTools } from './tools.ts';

type Handler = (c: Ctx, caller: Caller) => Promise<Response>;

export interface McpTransports {
  readonly streamable: Handler;
  /** The same for a request with no token, which can only log in. */
  anonymous(c: Ctx): Promise<Response>;
  readonly openSse: Handler;
  readonly postSse: Handler;
}

const MAX_SSE_SESSIONS = 256;
const KEEP_ALIVE_MS = 15_000;
const MAX_ANONYMOUS_BYTES = 16 << 10;
const NOBODY: Caller = { user: '', name: '', role: 'client' };

export function createMcpTransports(services: Services): McpTransports {
  const serverFor = mcpServers();
  const login = loginTool(services.users);
  const allTools = [...gatewayTools(services), ...memoryTools(services.memory.facts)];
  const streams = new Map<string, SSEServerTransport>();

  async function sessionOf({ env: { incoming } }: Ctx, id: string, caller: Caller): Promise<Session> {
    const allowed = caller === NOBODY ? [] : allTools.filter((tool) => tool.allows?.(caller) ?? true);
    const tools = (await services.users.list()).length ? [...allowed, login] : allowed;
    return { id, caller, tools, address: incoming.socket.remoteAddress ?? '' };
  }

  async function answer(c: Ctx, caller: Caller, parsedBody: unknown): Promise<Response> {
    if (parsedBody instanceof GatewayError) {
      return Response.json(
        { jsonrpc: '2.0', id: null, error: { code: ErrorCode.ParseError, message: parsedBody.message } },
        { status: parsedBody.status },
      );
    }
    const header = headerReader(c);
    const id = header('mcp-session-id') ?? encodeURIComponent(c.req.query('session') ?? randomUUID());
    // A page's bare `fetch` names no event stream, which the SDK would refuse; it gets plain JSON.
    const enableJsonResponse = !header('accept')?.includes('text/event-stream');
    const headers = new Headers({
      accept: 'application/json, text/event-stream',
      'content-type': 'application/json',
    });
    const version = header('mcp-protocol-version');
    if (version) headers.set('mcp-protocol-version', version);

    const transport = new WebStandardStreamableHTTPServerTransport({ enableJsonResponse });
    const server = serverFor(await sessionOf(c, id, caller));
    c.env.outgoing.on('close', () => void server.close());
    await server.connect(transport);
    const response = await transport.handleRequest(new Request(c.req.url, { method: 'POST', headers }), {
      parsedBody,
    });
    response.headers.set('mcp-session-id', id);
    return response;
  }

  return {
    streamable: async (c, caller) => answer(c, caller, await readJson(c).catch(toGatewayError)),

    async anonymous(c) {
      const body = await readJson(c, MAX_ANONYMOUS_BYTES).catch(toGatewayError);
      const callsAnother = (message: unknown): boolean =>
        isObject(message) &&
        message.method === 'tools/call' &&
        !(isObject(message.params) && message.params.name === login.name);
      if ([body].flat().some(callsAnother)) throw missingToken();
      return answer(c, NOBODY, body);
    },

    async openSse(c, caller) {
      const { outgoing } = c.env;
      if (streams.size >= MAX_SSE_SESSIONS)
        throw new GatewayError('rate_limited', `${MAX_SSE_SESSIONS} MCP streams are already open.`);
      const transport = new SSEServerTransport('/mcp/sse', outgoing);
      const key = `${callerKey(caller)} ${transport.sessionId}`;
      const session = await sessionOf(c, transport.sessionId, caller);
      if (outgoing.destroyed) return RESPONSE_ALREADY_SENT;
      const keepAlive = setInterval(() => outgoing.write(':\n\n'), KEEP_ALIVE_MS);
      streams.set(key, transport);
      outgoing.on('close', () => {
        clearInterval(keepAlive);
        streams.delete(key);
      });
      await serverFor(session).connect(transport);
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
