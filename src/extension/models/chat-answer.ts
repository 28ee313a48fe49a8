import * as vscode from 'vscode';
import type { AnswerPart, EventStream } from '../../core/events.ts';
import type { JsonObject } from '../../core/json.ts';
import type { ChatRequest } from '../../core/request.ts';
import type { StreamDecoder } from '../../dialects/dialect.ts';
import { openaiChat } from '../../dialects/openai-chat/index.ts';
import { editorClient } from '../editor-client.ts';
import type { Session } from '../session.ts';
import { messageFromEditor, toolCallToEditor } from './parts.ts';

function requestOf(
  model: string,
  editorMessages: readonly vscode.LanguageModelChatRequestMessage[],
  { tools = [], toolMode, modelOptions }: vscode.ProvideLanguageModelChatResponseOptions,
): ChatRequest {
  const messages = editorMessages.map(messageFromEditor).filter(({ parts }) => parts.length);
  const opening = messages.findIndex(({ role }) => role !== 'system');
  return {
    model,
    system: messages.slice(0, opening),
    messages: messages.slice(opening),
    tools: tools.map(({ name, description, inputSchema = { type: 'object', properties: {} } }) => ({
      name,
      description,
      parameters: inputSchema as JsonObject,
    })),
    toolChoice: tools.length && toolMode === vscode.LanguageModelChatToolMode.Required ? 'required' : undefined,
    temperature: modelOptions?.temperature,
    maxTokens: modelOptions?.max_tokens,
    stream: true,
  };
}

/** Asks the gateway as any other client does, so the editor's chat passes the same guards and audit. */
export async function* answerChat(
  session: Session,
  model: string,
  messages: readonly vscode.LanguageModelChatRequestMessage[],
  options: vscode.ProvideLanguageModelChatResponseOptions,
  signal: AbortSignal,
): AsyncIterable<vscode.LanguageModelResponsePart> {
  const exchange = openaiChat.exchange(requestOf(model, messages, options), {
    quirks: {},
    scope: '',
    dropped: new Set(),
  });
  const client = await editorClient(session);
  const body: unknown = JSON.parse(Buffer.concat(exchange.body).toString());
  const response = await client.request('POST', `/v1${openaiChat.path}`, body, signal);
  if (!response.ok || !response.body) throw openaiChat.decodeError(response.status, await response.text());

  const decoder = exchange.streamDecoder();
  let part: AnswerPart | undefined;
  let content = '';
  for await (const events of decoded(response.body, decoder)) {
    for (const event of events) {
      if (event.type === 'open') [part, content] = [event.part, ''];
      else if (event.type === 'delta' && part?.type === 'text') yield new vscode.LanguageModelTextPart(event.text);
      else if (event.type === 'delta') content += event.text;
      else if (event.type === 'close' && part?.type === 'tool_call')
        yield toolCallToEditor({ ...part, arguments: content });
    }
  }
}

async function* decoded(body: AsyncIterable<Uint8Array>, decoder: StreamDecoder): EventStream {
  for await (const bytes of body) yield decoder.push(bytes);
  yield decoder.end();
}
