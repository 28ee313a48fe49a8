import { post } from '../../data/api.ts';
import { callTool, type McpResult, type McpTool } from '../../data/mcp.ts';
import { describeError } from '../../data/response.ts';

export const MAX_ROUNDS = 10;

interface ToolUse {
  readonly type: 'tool_use';
  readonly id: string;
  readonly name: string;
  readonly input: unknown;
}

export type Block =
  | { readonly type: 'text'; readonly text: string }
  | ToolUse
  | {
      readonly type: 'tool_result';
      readonly tool_use_id: string;
      readonly content: McpResult['content'];
      readonly is_error?: boolean;
    };

export interface ChatMessage {
  readonly role: 'user' | 'assistant';
  readonly content: readonly Block[];
}

interface Run {
  readonly provider?: string;
  readonly model?: string;
  readonly tools: readonly McpTool[];
  readonly signal: AbortSignal;
  /** Hears the whole conversation each time that it grows. */
  onMessages(messages: readonly ChatMessage[]): void;
}

const toolUsesOf = (blocks: readonly Block[]): ToolUse[] => blocks.filter((block) => block.type === 'tool_use');

/** A run that was stopped may end in tool calls with no results, which no provider accepts. */
export function withPrompt(history: readonly ChatMessage[], text: string): ChatMessage[] {
  const settled = toolUsesOf(history.at(-1)?.content ?? []).length ? history.slice(0, -1) : history;
  return [...settled, { role: 'user', content: [{ type: 'text', text }] }];
}

/** Asks the model and runs the tools that it requests, until it requests none. Resolves to whether that point came. */
export async function runAgent(start: readonly ChatMessage[], run: Run): Promise<boolean> {
  const { provider, model, signal, onMessages } = run;
  const tools = run.tools.map(({ name, description, inputSchema }) => ({ name, description, inputSchema }));
  let messages = start;
  function add(role: ChatMessage['role'], content: readonly Block[]): void {
    signal.throwIfAborted();
    messages = [...messages, { role, content }];
    onMessages(messages);
  }

  for (let round = 0; round < MAX_ROUNDS; round++) {
    const { content } = await post<{ content: Block[] }>('/api/llm/chat', { provider, model, messages, tools }, signal);
    if (content.length) add('assistant', content);
    const uses = toolUsesOf(content);
    if (!uses.length) return true;
    add('user', await Promise.all(uses.map((use) => runTool(use, run))));
  }
  return false;
}

/** A tool's failure goes back to the model, which may try another way. */
async function runTool({ id, name, input }: ToolUse, { tools, signal }: Run): Promise<Block> {
  const failure = (text: string): McpResult => ({ content: [{ type: 'text', text }], isError: true });
  const { content, isError } = tools.some((tool) => tool.name === name)
    ? await callTool(name, input, signal).catch((error) => failure(describeError(error)))
    : failure(`The tool ${name} was not offered.`);
  return { type: 'tool_result', tool_use_id: id, content, is_error: isError };
}
