import { type ChatRequest, type Tool, textMessage } from '../core/request.ts';
import { unsupported } from '../dialects/content.ts';
import { repairHistory } from '../dialects/history.ts';
import { portableRequest } from '../dialects/portable.ts';
import { fitsStrictMode } from '../dialects/schemas.ts';
import type { Ability } from './bridge.ts';

const NEVER_CARRIED = { temperature: 'temperature', topP: 'top_p', seed: 'seed' } as const;

function instructed(request: ChatRequest, instruction: string): ChatRequest {
  return { ...request, system: [...request.system, textMessage('system', instruction)] };
}

/** Claude Code and Copilot leave out a tool whose schema does not say that it takes an object. */
function withObjectSchemas(tools: readonly Tool[]): readonly Tool[] {
  if (tools.every(({ parameters }) => parameters.type)) return tools;
  return tools.map((tool) => ({ ...tool, parameters: { type: 'object', ...tool.parameters } }));
}

/** No CLI can force a tool call, so the choice is narrowed and asked for in words. */
function fitToolChoice(request: ChatRequest, dropped: Set<string>): ChatRequest {
  const { toolChoice = 'auto', tools } = request;
  if (toolChoice === 'auto') return request;
  if (toolChoice === 'none') return { ...request, tools: [] };
  dropped.add('tool_choice');
  const allowed = toolChoice === 'required' ? tools : tools.filter(({ name }) => name === toolChoice.name);
  return instructed({ ...request, tools: allowed }, 'Answer by calling a tool.');
}

function fitFormat(request: ChatRequest, abilities: readonly Ability[], dropped: Set<string>): ChatRequest {
  const { format, ...rest } = request;
  if (!format) return request;
  const schema = format.type === 'schema' ? format : undefined;
  const strict = schema && abilities.includes('strictSchema') && fitsStrictMode(schema.schema);
  if (strict || (schema && abilities.includes('schema'))) return request;
  dropped.add('response_format');
  const shape = schema ? ` that matches this JSON Schema: ${JSON.stringify(schema.schema)}` : '.';
  return instructed(rest, `Answer with nothing but JSON${shape}`);
}

/** Brings a request within what a CLI can do: it refuses what would change the answer's meaning, and reports the rest. */
export function fitRequest(abilities: readonly Ability[], asked: ChatRequest, dropped: Set<string>): ChatRequest {
  const request = portableRequest(asked, dropped);
  const messages = repairHistory(request.messages);
  if ((request.choices ?? 1) > 1) throw unsupported('a request for several choices ("n")');
  if (!messages.length) throw unsupported('an empty conversation');
  if (messages.at(-1)?.role === 'assistant') throw unsupported("a conversation that ends with the assistant's turn");

  for (const [field, name] of Object.entries(NEVER_CARRIED)) {
    if (request[field as keyof typeof NEVER_CARRIED] !== undefined) dropped.add(name);
  }
  if (request.parallelToolCalls === false && !abilities.includes('parallelToolCalls')) {
    dropped.add('parallel_tool_calls');
  }
  const tools = withObjectSchemas(request.tools);
  return fitFormat(fitToolChoice({ ...request, messages, tools }, dropped), abilities, dropped);
}
