import * as vscode from 'vscode';
import type { LentModel } from '../../bridges/editor/protocol.ts';
import { GatewayError } from '../../core/errors.ts';
import type { ChatRequest } from '../../core/request.ts';
import type { AnswerPiece, WindowModels } from '../lender.ts';
import { VENDOR } from './chat-models.ts';
import { DataPart, messageToEditor, toolCallFromEditor } from './parts.ts';

/** Editors give these, though their typings do not say so. */
type DescribedModel = vscode.LanguageModelChat & {
  readonly capabilities?: { readonly supportsToolCalling?: boolean; readonly supportsImageToText?: boolean };
};

function describe({ vendor, id, name, maxInputTokens, capabilities }: DescribedModel): LentModel {
  return {
    vendor,
    name: id,
    display: name,
    contextTokens: maxInputTokens,
    tools: capabilities?.supportsToolCalling,
    images: DataPart ? capabilities?.supportsImageToText : false,
  };
}

function optionsOf({ tools, toolChoice, temperature, maxTokens }: ChatRequest): vscode.LanguageModelChatRequestOptions {
  const named = typeof toolChoice === 'object' ? toolChoice.name : undefined;
  const offered = toolChoice === 'none' ? [] : tools.filter(({ name }) => !named || name === named);
  const { Auto, Required } = vscode.LanguageModelChatToolMode;
  return {
    justification: 'To answer a client of your LLM Gateway.',
    tools: offered.map(({ name, description = '', parameters }) => ({ name, description, inputSchema: parameters })),
    toolMode: named || toolChoice === 'required' ? Required : Auto,
    modelOptions: { temperature, max_tokens: maxTokens },
  };
}

async function* ask(vendor: string, request: ChatRequest, signal: AbortSignal): AsyncIterable<AnswerPiece> {
  const [model] = await vscode.lm.selectChatModels({ vendor, id: request.model });
  if (!model) throw vscode.LanguageModelError.NotFound(`The editor no longer has the model ${request.model}.`);
  signal.throwIfAborted();
  const cancellation = new vscode.CancellationTokenSource();
  const cancel = (): void => cancellation.cancel();
  signal.addEventListener('abort', cancel);
  try {
    const messages = [...request.system, ...request.messages].map(messageToEditor);
    const { stream } = await model.sendRequest(messages, optionsOf(request), cancellation.token);
    for await (const part of stream) {
      if (part instanceof vscode.LanguageModelTextPart) yield { type: 'text', text: part.value };
      if (part instanceof vscode.LanguageModelToolCallPart) yield toolCallFromEditor(part);
    }
  } finally {
    signal.removeEventListener('abort', cancel);
    cancellation.dispose();
  }
}

const ERROR_KINDS = { NoPermissions: 'refused', Blocked: 'rate_limited', NotFound: 'not_found' } as const;

/** The models of `vscode.lm`, without the gateway's own: calling those would go round in a circle. */
export const editorModels: WindowModels = {
  async list() {
    const models = (await vscode.lm?.selectChatModels?.()) ?? [];
    return models.filter(({ vendor }) => vendor !== VENDOR).map(describe);
  },
  ask,
  errorKind(error) {
    if (error instanceof GatewayError) return 'unsupported';
    const code = error instanceof vscode.LanguageModelError ? error.code : '';
    return ERROR_KINDS[code as keyof typeof ERROR_KINDS] ?? 'upstream';
  },
};
