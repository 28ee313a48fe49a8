import { randomUUID } from 'node:crypto';
import type { JsonObject } from '../../core/json.ts';
import { type Message, type Part, type ToolResultPart, textOf } from '../../core/request.ts';

import { argumentsObject, resultContent, unsupported } from '../../dialects/content.ts';
import { toolResults } from '../parked.ts';

type Entry = readonly [type: string, data: JsonObject];

export interface Prompt {
  readonly prompt: string;
  readonly attachments: readonly JsonObject[];
}

function images(parts: readonly Part[], type: 'blob' | 'image'): JsonObject[] {
  return parts.flatMap((part) => {
    if (!('source' in part)) return [];
    if (part.type === 'image' && part.source.type === 'base64') {
      return [{ type, mimeType: part.source.mediaType, data: part.source.data }];
    }
    throw unsupported(part.type === 'image' ? 'an image by URL' : `content of the type "${part.type}"`);
  });
}

export function resultOf(part: ToolResultPart): { text: string; binaryResultsForLlm: JsonObject[] } {
  return { text: textOf(resultContent(part)), binaryResultsForLlm: images(part.content, 'image') };
}

/** What the user said between two answers. Copilot takes it as one message. */
export function promptOf(messages: readonly Message[]): Prompt | undefined {
  const parts = messages.flatMap((message) => message.parts);
  const [prompt, attachments] = [textOf(parts, '\n\n'), images(parts, 'blob')];
  return prompt || attachments.length ? { prompt, attachments } : undefined;
}

function resultEntries(messages: readonly Message[]): Entry[] {
  return toolResults(messages).map((part) => {
    const { text: content, binaryResultsForLlm } = resultOf(part);
    return [
      'tool.execution_complete',
      { toolCallId: part.callId, success: true, result: { content, binaryResultsForLlm } },
    ];
  });
}

function answerEntry({ parts }: Message): Entry {
  const toolRequests = parts
    .filter((part) => part.type === 'tool_call')
    .map(({ id, name, arguments: json }) => ({ toolCallId: id, name, arguments: argumentsObject(json) }));
  return ['assistant.message', { messageId: randomUUID(), content: textOf(parts, ''), toolRequests }];
}

/** Everything but the last prompt, in the format of Copilot's own session log. Empty for a first prompt. */
export function sessionLog(sessionId: string, copilotVersion: string, messages: readonly Message[]): string {
  const entries: Entry[] = [];
  let between: Message[] = [];
  for (const message of messages) {
    if (message.role !== 'assistant') {
      between.push(message);
      continue;
    }
    const said = promptOf(between);
    entries.push(...resultEntries(between));
    if (said) entries.push(['user.message', { content: said.prompt, attachments: said.attachments }]);
    entries.push(answerEntry(message));
    between = [];
  }
  if (!entries.length) return '';

  const timestamp = new Date().toISOString();
  const start = { sessionId, version: 1, producer: 'llm-gateway', copilotVersion, startTime: timestamp };
  let id: string | null = null;
  return [['session.start', start], ...entries, ...resultEntries(between)]
    .map(([type, data]) => {
      const parentId = id;
      id = randomUUID();
      return `${JSON.stringify({ type, data, id, timestamp, parentId })}\n`;
    })
    .join('');
}
