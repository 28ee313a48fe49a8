import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import {
  CallToolRequestSchema,
  type CallToolResult,
  CancelledNotificationSchema,
  ErrorCode,
  type Tool as ListedTool,
  ListToolsRequestSchema,
  McpError,
  type RequestId,
} from '@modelcontextprotocol/sdk/types.js';
import { AjvJsonSchemaValidator } from '@modelcontextprotocol/sdk/validation/ajv';
import * as z from 'zod';
import manifest from '../../../package.json' with { type: 'json' };
import { type Caller, callerKey } from '../../core/caller.ts';
import { messageOf, validate } from '../../core/errors.ts';
import type { JsonObject } from '../../core/json.ts';
import { memoize } from '../../core/memo.ts';
import type { Tool } from './tool.ts';

export interface Session {
  readonly id: string;
  readonly caller: Caller;
  readonly address: string;
  readonly tools: readonly Tool[];
}

/** Making one costs more than the rest of a request. */
const jsonSchemaValidator = new AjvJsonSchemaValidator();

const listed = memoize(
  ({ name, title, description, input, output, effect }: Tool): ListedTool => ({
    name,
    title,
    description,
    inputSchema: z.toJSONSchema(input, { io: 'input', target: 'draft-7' }) as ListedTool['inputSchema'],
    outputSchema: z.toJSONSchema(output, { target: 'draft-7' }) as ListedTool['outputSchema'],
    annotations: {
      title,
      readOnlyHint: effect === 'read' || effect === 'model',
      destructiveHint: effect === 'delete',
      idempotentHint: effect !== 'model',
      openWorldHint: effect === 'model',
    },
  }),
);

/**
 * Gives a maker of servers. Each HTTP request gets its own and no session is stored, so a client carries on through a
 * restart or a takeover. They share only the calls under way, since a cancellation arrives in a request of its own.
 */
export function mcpServers(): (session: Session) => Server {
  const underWay = new Map<string, () => void>();

  return ({ id, caller, address, tools }) => {
    const info = { name: 'llm-gateway', title: manifest.displayName, version: manifest.version };
    const server = new Server(info, { capabilities: { tools: {}, logging: {} }, jsonSchemaValidator });
    const keyOf = (request?: RequestId): string => JSON.stringify([callerKey(caller), id, request]);

    server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: tools.map(listed) }));
    server.setNotificationHandler(CancelledNotificationSchema, ({ params }) =>
      underWay.get(keyOf(params.requestId))?.(),
    );
    server.setRequestHandler(
      CallToolRequestSchema,
      async ({ params }, { requestId, signal, sendNotification }): Promise<CallToolResult> => {
        const tool = tools.find(({ name }) => name === params.name);
        if (!tool) throw new McpError(ErrorCode.InvalidParams, `There is no tool ${params.name}.`);
        const progressToken = params._meta?.progressToken;
        const progress = async (progress: number, message: string): Promise<void> => {
          if (progressToken !== undefined)
            await sendNotification({ method: 'notifications/progress', params: { progressToken, progress, message } });
        };
        const cancelled = new AbortController();
        signal.addEventListener('abort', () => cancelled.abort());
        underWay.set(keyOf(requestId), () => cancelled.abort());
        try {
          const result = (await tool.run(validate(tool.input, params.arguments ?? {}), {
            caller,
            address,
            signal: cancelled.signal,
            progress,
          })) as JsonObject;
          return {
            content: [{ type: 'text', text: tool.text?.(result) ?? JSON.stringify(result) }],
            structuredContent: result,
          };
        } catch (error) {
          return { content: [{ type: 'text', text: messageOf(error) }], isError: true };
        } finally {
          underWay.delete(keyOf(requestId));
        }
      },
    );
    return server;
  };
}
