import type { JsonObject } from './json.ts';

export type DialectName = 'openai-chat' | 'openai-responses' | 'anthropic' | 'ollama';

export interface Extensible {
  /** Fields that the neutral model has no name for. They are in the dialect of the request or answer around them. */
  readonly extra?: JsonObject;
}

export interface Cacheable extends Extensible {
  /** Marks the end of a prefix that the provider should keep in its prompt cache. */
  readonly cache?: { readonly ttl?: string };
}

export type MediaSource =
  | { readonly type: 'base64'; readonly mediaType: string; readonly data: string }
  | { readonly type: 'url'; readonly url: string };

/** A vendor's proof of its own reasoning. It goes back to that kind of vendor byte for byte, and to no other. */
export interface Seal {
  readonly issuer: 'anthropic' | 'openai' | 'google';
  readonly data: string;
  /** The vendor sent the reasoning only in encrypted form. */
  readonly encrypted?: boolean;
}

export interface TextPart extends Cacheable {
  readonly type: 'text';
  readonly text: string;
}

export interface MediaPart extends Cacheable {
  readonly type: 'image' | 'file' | 'audio';
  readonly source: MediaSource;
  readonly name?: string;
}

export interface ReasoningPart extends Cacheable {
  readonly type: 'reasoning';
  readonly text: string;
  /** Sealed reasoning is never redacted, restored or compressed. */
  readonly seal?: Seal;
}

export interface ToolCallPart extends Cacheable {
  readonly type: 'tool_call';
  readonly id: string;
  readonly name: string;
  /** JSON text, kept as written so that the upstream's prefix stays the same from turn to turn. */
  readonly arguments: string;
  readonly seal?: Seal;
}

export interface ToolResultPart extends Cacheable {
  readonly type: 'tool_result';
  readonly callId: string;
  readonly content: readonly (TextPart | MediaPart | NativePart)[];
  readonly isError?: boolean;
}

/** A whole block of a type that only its own dialect knows. */
export interface NativePart extends Cacheable {
  readonly type: 'native';
  readonly block: JsonObject;
}

export type Part = TextPart | MediaPart | ReasoningPart | ToolCallPart | ToolResultPart | NativePart;

/** Tool results are parts of a user message. `system` is for instructions given in the middle of a conversation. */
export interface Message extends Extensible {
  readonly role: 'system' | 'user' | 'assistant';
  readonly parts: readonly Part[];
}

export interface Tool extends Cacheable {
  readonly name: string;
  readonly description?: string;
  readonly parameters: JsonObject;
  readonly strict?: boolean;
  /** The whole declaration of a tool that the vendor runs or defines, such as web search. */
  readonly native?: JsonObject;
}

export type ToolChoice = 'auto' | 'none' | 'required' | { readonly name: string };

export type OutputFormat =
  | { readonly type: 'json' }
  | { readonly type: 'schema'; readonly schema: JsonObject; readonly name?: string; readonly strict?: boolean };

export type Effort = 'none' | 'minimal' | 'low' | 'medium' | 'high' | 'xhigh' | 'max';

/** Never changed in place: results are remembered by the identity of its messages and its tool list. */
export interface ChatRequest extends Extensible {
  /** As the client named it until the call is routed; from then on the provider's own name. */
  readonly model: string;
  /** The dialect that it arrived in, which is the dialect of every `extra` and native block inside it. */
  readonly dialect?: DialectName;
  /** The instructions that open the conversation, as messages with the role `system`. */
  readonly system: readonly Message[];
  readonly messages: readonly Message[];
  readonly tools: readonly Tool[];
  readonly toolChoice?: ToolChoice;
  readonly parallelToolCalls?: boolean;
  readonly format?: OutputFormat;
  readonly reasoning?: { readonly effort?: Effort; readonly budgetTokens?: number };
  readonly maxTokens?: number;
  readonly temperature?: number;
  readonly topP?: number;
  readonly stop?: readonly string[];
  readonly seed?: number;
  /** How many alternative answers to give. */
  readonly choices?: number;
  readonly stream?: boolean;
  /** The client's beta headers. */
  readonly betas?: readonly string[];
}

export function textMessage(role: Message['role'], text: string): Message {
  return { role, parts: [{ type: 'text', text }] };
}

export function promptRequest(model: string, prompt: string, system?: string): ChatRequest {
  return {
    model,
    system: system ? [textMessage('system', system)] : [],
    messages: [textMessage('user', prompt)],
    tools: [],
  };
}

/** The plain text among some parts, without reasoning or tool traffic. */
export function textOf(parts: readonly Part[], separator = '\n'): string {
  return parts.flatMap((part) => (part.type === 'text' ? [part.text] : [])).join(separator);
}

export function systemText(request: ChatRequest): string {
  return request.system.map((message) => textOf(message.parts)).join('\n');
}

/** The last thing that the user typed, passing over turns that hold only tool results. */
export function lastPrompt(request: ChatRequest): Message | undefined {
  return request.messages.findLast(({ role, parts }) => role === 'user' && parts.some(({ type }) => type === 'text'));
}
