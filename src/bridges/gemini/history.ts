import { hash, randomUUID } from 'node:crypto';
import type { ContentBlock } from '@agentclientprotocol/sdk';
import type { JsonObject } from '../../core/json.ts';
import type { Message, Part } from '../../core/request.ts';
import type { Bridge } from '../bridge.ts';
import { inlineMedia, isMedia } from '../refusals.ts';

/** A history that opens with this id gets no block of date, platform and folders put before it. */
const CONTEXT_ID = hash('sha256', 'environment-context').slice(0, 32);
/** Never sent. Without it, a saved message that begins with `/` or `?` would be left out as a command. */
const GUARD = { text: '', thought: true };
const COMMAND_MARK = /^\s*[/$][\s/$]*(?=[^\s/$])/;

function blocksOf(bridge: Bridge, parts: readonly Part[]): ContentBlock[] {
  return parts.flatMap((part): ContentBlock[] => {
    if (part.type === 'text') return part.text ? [{ type: 'text', text: part.text }] : [];
    if (!isMedia(part)) return [];
    // It passes on the data of an image block whatever its type.
    const { mediaType: mimeType, data } = inlineMedia(bridge, part);
    return [{ type: 'image', mimeType, data }];
  });
}

function savedPart(block: ContentBlock): JsonObject {
  if (block.type === 'image') return { inlineData: { mimeType: block.mimeType, data: block.data } };
  return { text: block.type === 'text' ? block.text : '' };
}

function savedMessage(role: Message['role'], blocks: readonly ContentBlock[], id: string = randomUUID()): JsonObject {
  return { id, type: role === 'assistant' ? 'gemini' : 'user', content: [GUARD, ...blocks.map(savedPart)] };
}

/** A prompt such as `/help` would run as a command, so its mark goes ahead in the history, which joins the two again. */
function splitPrompt(blocks: readonly ContentBlock[]): { ahead: ContentBlock[]; prompt: ContentBlock[] } {
  const [ahead, last] = [blocks.slice(0, -1), blocks.at(-1)];
  const mark = last?.type === 'text' && COMMAND_MARK.exec(last.text)?.[0];
  if (!mark) return { ahead, prompt: blocks.slice(-1) };
  return {
    ahead: [...ahead, { type: 'text', text: mark }],
    prompt: [{ type: 'text', text: last.text.slice(mark.length) }],
  };
}

/** The conversation as Gemini CLI saves one, and the prompt that completes it. */
export function savedSession(
  bridge: Bridge,
  sessionId: string,
  messages: readonly Message[],
): { lines: string; prompt: ContentBlock[] } {
  const { ahead, prompt } = splitPrompt(blocksOf(bridge, messages.at(-1)?.parts ?? []));
  const now = new Date().toISOString();
  const records = [
    { sessionId, projectHash: 'gateway', startTime: now, lastUpdated: now, kind: 'main' },
    savedMessage('user', [], CONTEXT_ID),
    ...messages.slice(0, -1).map(({ role, parts }) => savedMessage(role, blocksOf(bridge, parts))),
    savedMessage('user', ahead),
  ];
  return { lines: records.map((record) => `${JSON.stringify(record)}\n`).join(''), prompt };
}
