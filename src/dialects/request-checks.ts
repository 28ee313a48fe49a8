// What a request must hold in every dialect.
import type { JsonObject } from '../core/json.ts';
import type { ChatRequest } from '../core/request.ts';
import { atMost, invalid } from './fields.ts';

export function decodeRandomness(body: JsonObject): Pick<ChatRequest, 'temperature' | 'topP'> {
  return { temperature: atMost(2, body, 'temperature', 'number'), topP: atMost(1, body, 'top_p', 'number') };
}

/** A stored prompt and an MCP server bring tools that only the vendor sees. */
export function hasHiddenTools({ extra }: ChatRequest): boolean {
  return Boolean(extra?.prompt || extra?.mcp_servers);
}

/** Fails where a call is forced that no declared tool could answer. */
export function checkToolChoice(request: ChatRequest): ChatRequest {
  const { toolChoice, tools } = request;
  if (hasHiddenTools(request)) return request;
  if (toolChoice === 'required' && !tools.length)
    throw invalid('tool_choice', 'it forces a call, but there are no tools');
  if (typeof toolChoice === 'object' && !tools.some(({ name }) => name === toolChoice.name)) {
    throw invalid('tool_choice', 'it names a tool that is not in tools');
  }
  return request;
}
