import type { JsonObject } from '../../core/json.ts';
import type { Message, Part, Tool, ToolResultPart } from '../../core/request.ts';
import { textOf } from '../../core/request.ts';
import { encodeBlocks } from '../../dialects/anthropic/blocks.ts';
import { joinTurns } from '../../dialects/content.ts';
import { withDistinctCallIds, withoutLateSystem } from '../../dialects/history.ts';
import { LONGEST_RESULT } from './lockdown.ts';

export interface WireTurn {
  readonly role: Message['role'];
  readonly content: readonly JsonObject[];
}

/** Claude Code sets its own cache markers, and Anthropic takes only four. */
function unmarked(part: Part): Part {
  if (part.type !== 'tool_result') return { ...part, cache: undefined };
  return { ...part, cache: undefined, content: part.content.map((inner) => ({ ...inner, cache: undefined })) };
}

export function wireTurns(messages: readonly Message[]): WireTurn[] {
  const turns = joinTurns(withoutLateSystem(withDistinctCallIds(messages)), (one, next) => one.role === next.role);
  const isOurs = (part: Part): boolean => part.type !== 'reasoning' || part.seal?.issuer === 'anthropic';
  return turns
    .map(({ role, parts }) => ({ role, content: encodeBlocks(parts.filter(isOurs).map(unmarked)) }))
    .filter(({ content }) => content.length);
}

export function mcpTool({ name, description = '', parameters }: Tool): JsonObject {
  return {
    name,
    description,
    inputSchema: parameters,
    // Otherwise it asks for parallel calls one at a time. The client, not Claude Code, decides what may run.
    annotations: { readOnlyHint: true },
    _meta: { 'anthropic/maxResultSizeChars': LONGEST_RESULT },
  };
}

/** Whether the results reach the model whole as MCP results. A seeded history has no such limits. */
export function fitMcp(results: readonly ToolResultPart[]): boolean {
  const parts = results.flatMap(({ content }) => content);
  const plain = parts.every((part) => part.type === 'text' || (part.type === 'image' && part.source.type === 'base64'));
  return plain && textOf(parts).length < LONGEST_RESULT;
}

export function mcpResult({ content, isError }: ToolResultPart): JsonObject {
  return {
    isError,
    content: content.flatMap((part): JsonObject[] => {
      if (part.type === 'text') return [{ type: 'text', text: part.text }];
      const inline = part.type === 'image' && part.source.type === 'base64' ? part.source : undefined;
      return inline ? [{ type: 'image', data: inline.data, mimeType: inline.mediaType }] : [];
    }),
  };
}
