/** The editor's chat messages, to and from the gateway's. */
import * as vscode from 'vscode';
import { GatewayError } from '../../core/errors.ts';
import { isObject, tryParseJson } from '../../core/json.ts';
import type { MediaPart, Message, Part, TextPart, ToolCallPart } from '../../core/request.ts';

interface Data {
  readonly data: Uint8Array;
  readonly mimeType: string;
}

/** Newer than the oldest editor that is supported, and so than the typings. */
export const { LanguageModelDataPart: DataPart } = vscode as {
  LanguageModelDataPart?: new (data: Uint8Array, mimeType: string) => Data;
};

/** The editor's own chat sends this role, which other extensions may not use. */
const SYSTEM_ROLE: number = 3;

function contentFromEditor(part: unknown): (TextPart | MediaPart)[] {
  if (part instanceof vscode.LanguageModelTextPart) return part.value ? [{ type: 'text', text: part.value }] : [];
  if (part instanceof vscode.LanguageModelPromptTsxPart) return [{ type: 'text', text: JSON.stringify(part.value) }];
  if (!DataPart || !(part instanceof DataPart)) return [];
  const { mimeType: mediaType } = part;
  const bytes = Buffer.from(part.data);
  if (/^text\/|json$/.test(mediaType)) return [{ type: 'text', text: bytes.toString() }];
  // The chat passes markers of its own as data, under names such as `cache_control`.
  if (!mediaType.includes('/')) return [];
  const type = mediaType.startsWith('image/') ? 'image' : 'file';
  return [{ type, source: { type: 'base64', mediaType, data: bytes.toString('base64') } }];
}

export function toolCallFromEditor({ callId, name, input }: vscode.LanguageModelToolCallPart): ToolCallPart {
  return { type: 'tool_call', id: callId, name, arguments: JSON.stringify(input) };
}

function partsFromEditor(part: unknown): Part[] {
  if (part instanceof vscode.LanguageModelToolCallPart) return [toolCallFromEditor(part)];
  if (!(part instanceof vscode.LanguageModelToolResultPart)) return contentFromEditor(part);
  return [{ type: 'tool_result', callId: part.callId, content: part.content.flatMap(contentFromEditor) }];
}

export function messageFromEditor({ role, content }: vscode.LanguageModelChatRequestMessage): Message {
  const speaker = role === vscode.LanguageModelChatMessageRole.Assistant ? 'assistant' : 'user';
  return { role: role === SYSTEM_ROLE ? 'system' : speaker, parts: content.flatMap(partsFromEditor) };
}

export function toolCallToEditor({ id, name, arguments: text }: ToolCallPart): vscode.LanguageModelToolCallPart {
  const input = tryParseJson(text || '{}');
  if (!isObject(input))
    throw new GatewayError('unsupported', `The arguments of a call to ${name} are not a JSON object.`);
  return new vscode.LanguageModelToolCallPart(id, name, input);
}

function partsToEditor(part: Part): unknown[] {
  switch (part.type) {
    case 'text':
      return [new vscode.LanguageModelTextPart(part.text)];
    case 'tool_call':
      return [toolCallToEditor(part)];
    case 'tool_result':
      return [new vscode.LanguageModelToolResultPart(part.callId, part.content.flatMap(partsToEditor))];
    case 'reasoning':
    case 'native':
      return [];
    default:
      if (!DataPart || part.type !== 'image' || part.source.type !== 'base64') {
        throw new GatewayError('unsupported', `The editor's models take no ${part.type} in this form.`);
      }
      return [new DataPart(Buffer.from(part.source.data, 'base64'), part.source.mediaType)];
  }
}

/** Instructions go as a user's message, which is what the editor's API offers for them. */
export function messageToEditor({ role, parts }: Message): vscode.LanguageModelChatMessage {
  const { User, Assistant } = vscode.LanguageModelChatMessageRole;
  const content = parts.flatMap(partsToEditor) as vscode.LanguageModelInputPart[];
  return new vscode.LanguageModelChatMessage(role === 'assistant' ? Assistant : User, content);
}
