import { isDeepStrictEqual } from 'node:util';
import * as vscode from 'vscode';
import { textMessage } from '../../core/request.ts';
import { estimateTokens } from '../../core/tokens.ts';
import type { Session } from '../session.ts';
import { type ChatModel, chatModelsOf, VENDOR } from './chat-models.ts';
import { messageFromEditor } from './parts.ts';

/** Puts the gateway's models into the editor's own chat. Some forks have none. */
export function provideChatModels(session: Session): vscode.Disposable | undefined {
  if (!vscode.lm?.registerLanguageModelChatProvider) return undefined;
  const changed = new vscode.EventEmitter<void>();
  let listed: ChatModel[] = [];

  // The list outlasts a stop or a takeover, or the chat would switch to another vendor's model unasked.
  session.watch(['models'], ({ models }) => {
    const before = listed;
    listed = models ? chatModelsOf(models) : [];
    if (!isDeepStrictEqual(before, listed)) changed.fire();
  });

  return vscode.lm.registerLanguageModelChatProvider(VENDOR, {
    onDidChangeLanguageModelChatInformation: changed.event,
    provideLanguageModelChatInformation: () => listed,
    async provideLanguageModelChatResponse(model, messages, options, progress, token) {
      const { answerChat } = await import('./chat-answer.ts');
      const controller = new AbortController();
      const cancellation = token.onCancellationRequested(() => controller.abort());
      try {
        for await (const part of answerChat(session, model.id, messages, options, controller.signal))
          progress.report(part);
      } catch (error) {
        if (!token.isCancellationRequested) throw error;
      } finally {
        cancellation.dispose();
      }
    },
    provideTokenCount: async (_model, text) =>
      typeof text === 'string'
        ? estimateTokens.parts(textMessage('user', text).parts)
        : estimateTokens.message(messageFromEditor(text)),
  });
}
