import type * as vscode from 'vscode';
import { defaultModelOf } from '../../core/caller.ts';
import { canChat, type ModelInfo } from '../../core/provider.ts';
import type { ModelsView } from '../../server/api.ts';
import { EDITOR_CLIENT } from '../editor-client.ts';
import { findModel, modelFacts } from '../format.ts';

export const VENDOR = 'llm-gateway';

/** The editor needs figures, also where the model behind a name is not known beforehand. */
const ASSUMED_CONTEXT_TOKENS = 128_000;
const ASSUMED_OUTPUT_TOKENS = 16_000;

/** Without `isUserSelectable`, which the typings lack, the picker hides a model until the user turns it on. */
export type ChatModel = vscode.LanguageModelChatInformation & { readonly isUserSelectable: true };

function chatModel(id: string, name: string, tooltip: string, model: Omit<ModelInfo, 'name'> = {}): ChatModel {
  const { contextTokens = ASSUMED_CONTEXT_TOKENS, maxOutputTokens: longest = ASSUMED_OUTPUT_TOKENS } = model;
  const maxOutputTokens = Math.min(longest, Math.floor(contextTokens / 4));
  return {
    id,
    name,
    family: id,
    version: '1',
    detail: 'LLM Gateway',
    tooltip,
    maxInputTokens: contextTokens - maxOutputTokens,
    maxOutputTokens,
    capabilities: { toolCalling: model.tools ?? true, imageInput: model.images ?? true },
    isUserSelectable: true,
  };
}

/** What the editor's chat model picker lists. It has the `editor` bridge's models already. */
export function chatModelsOf(view: ModelsView): ChatModel[] {
  const providers = view.providers.filter(({ kind }) => kind !== 'editor');
  const picked = defaultModelOf(view, EDITOR_CLIENT);
  return [
    chatModel('default', 'Gateway default', `The status bar's choice: ${picked}`, findModel(view, picked)),
    chatModel('auto', 'Gateway auto', 'The router chooses for each conversation'),
    ...providers.flatMap((provider) =>
      provider.models.filter(canChat).map((model) => chatModel(model.id, model.id, modelFacts(provider, model), model)),
    ),
  ];
}
