// Stands in for `workiq mcp`, with the same tool. It answers with what it was asked.
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import * as z from 'zod';

const server = new McpServer({ name: 'WorkIQ', version: '1.0.0' });
const inputSchema = { question: z.string(), conversationId: z.string().nullish() };
server.registerTool('ask', { inputSchema }, (input) => ({
  content: [{ type: 'text', text: JSON.stringify({ ...input, args: process.argv.slice(2) }) }],
  structuredContent: { conversationId: 'the-conversation' },
  isError: input.question.startsWith('Fail'),
}));
await server.connect(new StdioServerTransport());
