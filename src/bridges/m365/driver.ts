import type { CallToolResult, InitializeResult, ListToolsResult } from '@modelcontextprotocol/sdk/types.js';
import { GatewayError } from '../../core/errors.ts';
import { type Message, textOf } from '../../core/request.ts';
import type { Bridge, Cli, Conversation, Driver, Server } from '../bridge.ts';
import { requireVersion, signedOut, tooOld, vendorFailure } from '../failures.ts';
import { connect, jsonRpcLines, type Rpc } from '../process/rpc.ts';
import { requireModel, requireTextOnly } from '../refusals.ts';

const OLDEST = '1.0.0';
const MODELS = [{ name: 'copilot', display: 'Microsoft 365 Copilot', tools: false, images: false }];
const WARNINGS = [
  'Untested: this bridge has never been run with a Microsoft 365 account, and only a real call shows whether you are signed in.',
  'Copilot reads your mail, files and chats to answer, and that cannot be turned off. Every client of the gateway can ask it about them.',
];
const NO_LICENCE = /\bEULA\b/;
const NO_LOGIN = /\b(MSAL|AADSTS)|authenticat|sign(ed)?[ -]in|consent/i;

/** Work IQ takes one question and no roles, so all but a lone prompt is sent as a transcript. */
function questionOf(messages: readonly Message[]): string {
  const turns = messages.map(({ role, parts }) => ({ role, text: textOf(parts) }));
  if (turns.length === 1) return turns[0]?.text ?? '';
  return `Write the assistant's next message in this conversation, and nothing else.\n${JSON.stringify(turns)}`;
}

function failureOf(bridge: Bridge, message: string): GatewayError {
  if (NO_LICENCE.test(message)) {
    return new GatewayError(
      'signed_out',
      `${bridge.display} needs you to accept its licence. Run \`workiq accept-eula\`.`,
    );
  }
  return NO_LOGIN.test(message)
    ? signedOut(bridge, `is not signed in (${message})`)
    : vendorFailure(bridge, { message });
}

/** Only `ask` is ever called: the server's other tools change mail and files, and accept the licence. */
function converse(bridge: Bridge, rpc: Rpc): Conversation {
  let conversationId: unknown;
  return {
    canTake: () => conversationId !== undefined,
    close() {},
    async generate({ request, added, dropped, feed }) {
      const messages = conversationId ? added : [...request.system, ...added];
      if (messages.length > 1) dropped.add('roles');
      const { content, structuredContent, isError } = await rpc.request<CallToolResult>('tools/call', {
        name: 'ask',
        arguments: { question: questionOf(messages), conversationId },
      });
      const text = content.flatMap((block) => (block.type === 'text' ? [block.text] : [])).join('\n');
      if (isError || !text) throw failureOf(bridge, text || 'It gave no answer');
      conversationId = structuredContent?.conversationId;
      feed.write('text', text);
      feed.finish({ reason: 'stop' });
    },
  };
}

/** Over its MCP server, because `workiq ask` takes the question as an argument. */
async function start(cli: Cli): Promise<Server> {
  const { bridge, baseUrl, apiKey } = cli;
  if (baseUrl || apiKey) {
    throw new GatewayError(
      'incompatible',
      `${bridge.display} works only with its own login. Remove the address and the key.`,
    );
  }
  const child = cli.launch(['mcp']);
  const rpc = connect(bridge.display, child, jsonRpcLines, { notification() {}, request: () => undefined });
  const { serverInfo } = await rpc.request<InitializeResult>('initialize', {
    protocolVersion: '2025-06-18',
    capabilities: {},
    clientInfo: { name: 'adaptive-llm-gateway', version: '1' },
  });
  requireVersion(cli, serverInfo.version, OLDEST);
  rpc.notify('notifications/initialized');
  const { tools } = await rpc.request<ListToolsResult>('tools/list');
  if (!tools.some(({ name }) => name === 'ask')) throw tooOld(bridge, 'it has no tool `ask`');
  return {
    child,
    ping: () => rpc.request('ping'),
    account: async () => ({ warnings: WARNINGS }),
    models: async () => MODELS,
    async open(request, dropped) {
      requireModel(bridge, request.model, MODELS);
      requireTextOnly(bridge, request, dropped);
      return converse(bridge, rpc);
    },
  };
}

export const m365: Driver = { conversationsPerProcess: 1000, abilities: [], start };
