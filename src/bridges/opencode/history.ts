import type { JsonObject } from '../../core/json.ts';
import {
  type ChatRequest,
  type MediaPart,
  type Part,
  systemText,
  type ToolResultPart,
  textOf,
} from '../../core/request.ts';
import { argumentsObject, resultContent, urlOf } from '../../dialects/content.ts';
import type { Bridge } from '../bridge.ts';
import { toolResults } from '../parked.ts';
import { inlineMedia, isMedia } from '../refusals.ts';

const INPUT_KINDS = { image: 'image', audio: 'audio', file: 'pdf' };

/** A whole request in opencode's own form, for the plugin. There a tool's result is part of its call. */
export function turnFile(bridge: Bridge, request: ChatRequest): string {
  const inputs = new Set<string>();

  function file(part: MediaPart): JsonObject {
    inputs.add(INPUT_KINDS[part.type]);
    return { type: 'file', mime: inlineMedia(bridge, part).mediaType, url: urlOf(part.source), filename: part.name };
  }

  function converted(part: Part, results: readonly ToolResultPart[]): JsonObject[] {
    if (part.type === 'text') return [{ type: 'text', text: part.text }];
    if (isMedia(part)) return [file(part)];
    if (part.type !== 'tool_call') return [];
    const content = results.filter(({ callId }) => callId === part.id).flatMap(resultContent);
    const outcome = { output: textOf(content), attachments: content.filter(isMedia).map(file) };
    const state = { status: 'completed', input: argumentsObject(part.arguments), ...outcome, time: {} };
    return [{ type: 'tool', tool: part.name, callID: part.id, state }];
  }

  const messages = request.messages.map(({ role, parts }, at) => {
    const results = toolResults(request.messages.slice(at + 1, at + 2));
    return {
      info: { id: `msg_${at}`, role: role === 'assistant' ? role : 'user' },
      parts: parts.flatMap((part) => converted(part, results)),
    };
  });
  return JSON.stringify({ system: systemText(request), messages, inputs: [...inputs] });
}
