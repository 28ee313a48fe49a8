import { randomUUID } from 'node:crypto';
import type { JsonObject } from '../../core/json.ts';
import type { Tool } from '../../core/request.ts';
import type { Cli, Conversation, Turn } from '../bridge.ts';
import { notLockable, requireTools } from '../failures.ts';
import type { Feed } from '../feed.ts';
import { besideResults, createParkedCalls, toolResults } from '../parked.ts';
import type { Rpc } from '../process/rpc.ts';
import { answerReader } from './answer.ts';
import { gate, isStoppedByGate, setVariables, TOOL_SERVER } from './lockdown.ts';
import { fitMcp, mcpResult, mcpTool, type WireTurn, wireTurns } from './messages.ts';
import { limitsReport } from './quota.ts';
import type { ControlRequest, McpMessage, Output } from './wire.ts';

/** Claude Code waits for the reply to each, which lets us hold it at the points where it could run ahead. */
export const HOOKS = ['MessageDisplay', 'PreToolUse', 'PostToolBatch'];

/** The one conversation of a Claude Code process. */
export class Session implements Conversation {
  /** The model's full name. Claude Code drops the seeded reasoning of any other. */
  model = '';
  private readonly parked = createParkedCalls<JsonObject>();
  private feed?: Feed;
  private read?: (output: Output) => void;
  /** Settles when the last frame that we sent has had its `result`. Missing until the first is sent. */
  private idle?: Promise<void>;
  private becameIdle = (): void => {};
  private gateShut?: Promise<unknown>;

  constructor(
    private readonly cli: Cli,
    private readonly rpc: Rpc,
    private readonly tools: readonly Tool[],
  ) {}

  canTake: Conversation['canTake'] = (added) => fitMcp(toolResults(added));

  close(): void {
    // A signal alone would let it finish the generation first.
    this.rpc.request('interrupt').catch(() => {});
  }

  async generate({ request, added, feed }: Turn): Promise<void> {
    this.feed = feed;
    this.read = undefined;
    const results = this.idle ? toolResults(added) : [];
    const turns = wireTurns(this.idle ? besideResults(added) : added);
    const last = turns.pop();
    const deliver = (): void => {
      for (const result of results) this.parked.deliver(result.callId, mcpResult(result));
    };

    if (last) {
      // With the gate shut, the results and the history are only recorded.
      deliver();
      await this.idle;
      for (const turn of turns) await this.seed(turn);
    }
    await this.configure({ ...gate('open'), CLAUDE_CODE_MAX_OUTPUT_TOKENS: String(request.maxTokens ?? '') });
    this.gateShut = undefined;
    this.read = answerReader(this.cli.bridge, feed);
    if (last) this.sendUser(last);
    else deliver();
  }

  output(output: Output): void {
    const { bridge, reportQuota } = this.cli;
    if (output.type === 'rate_limit_event') reportQuota(limitsReport(output.rate_limit_info));
    if (output.type === 'result') this.becameIdle();
    if (output.type === 'system' && output.subtype === 'init') this.checkTools(output.tools ?? []);
    if (output.type === 'stream_event') {
      if (!this.read) this.feed?.fail(notLockable(bridge, 'it generates without being asked'));
      this.gateShut ??= this.configure(gate('shut')).catch(() => {});
    }
    this.read?.(output);
  }

  async control(request: ControlRequest): Promise<JsonObject | undefined> {
    if (request.subtype === 'mcp_message') {
      const { message } = request;
      return { mcp_response: { jsonrpc: '2.0', id: message.id, result: await this.serveTools(message) } };
    }
    if (request.subtype !== 'hook_callback') return undefined;
    const { callback_id: hook, input } = request;
    if (hook === 'PreToolUse' && !this.tools.some(({ name }) => name === input.tool_name)) return new Promise(() => {});
    await this.gateShut;
    return {};
  }

  private async serveTools({ method, params }: McpMessage): Promise<JsonObject> {
    switch (method) {
      case 'initialize':
        return {
          protocolVersion: params.protocolVersion,
          capabilities: { tools: {} },
          serverInfo: { name: TOOL_SERVER, version: '1' },
        };
      case 'tools/list':
        return { tools: this.tools.map(mcpTool) };
      case 'tools/call':
        return this.parked.wait(String(params._meta?.['claudecode/toolUseId']));
      default:
        return {};
    }
  }

  private checkTools(offered: readonly string[]): void {
    try {
      requireTools(this.cli.bridge, offered, this.tools);
    } catch (error) {
      this.feed?.fail(error);
    }
  }

  private configure(env: Record<string, string>): Promise<unknown> {
    return setVariables(this.cli, this.rpc, env);
  }

  private sendUser(message: WireTurn, shouldQuery = true): void {
    this.idle = new Promise((resolve) => (this.becameIdle = resolve));
    // `client_composed` keeps `@file` and `/command` plain text.
    this.rpc.notify('user', { message, shouldQuery, parent_tool_use_id: null, client_composed: true });
  }

  private async seed(turn: WireTurn): Promise<void> {
    if (turn.role === 'user') {
      // Claude Code attaches its own context to the first query. Making that the first message, as it was in the
      // conversation that this one repeats, keeps the vendor's prompt cache.
      this.sendUser(turn, this.idle === undefined && isStoppedByGate(turn.content));
      // Frames sent in a burst are reordered.
      return this.idle;
    }
    const uuid = randomUUID();
    const stop_reason = turn.content.some(({ type }) => type === 'tool_use') ? 'tool_use' : 'end_turn';
    const usage = { input_tokens: 0, output_tokens: 0 };
    const message = { ...turn, id: `msg_${uuid}`, type: 'message', model: this.model, stop_reason, usage };
    this.rpc.notify('assistant', { message, uuid, parent_tool_use_id: null });
  }
}
