import * as vscode from 'vscode';

const SCHEME = 'llm-gateway';

/** Read-only documents that live in memory, so that the editor never writes them to a backup. */
export interface Documents extends vscode.Disposable {
  show(fileName: string, text: string): Promise<void>;
  diff(title: string, fileName: string, before: string, after: string): Promise<void>;
}

export function createDocuments(): Documents {
  const texts = new Map<string, string>();
  let made = 0;

  function uriOf(fileName: string, text: string): vscode.Uri {
    const uri = vscode.Uri.from({ scheme: SCHEME, path: `/${fileName}`, query: String(++made) });
    texts.set(uri.query, text);
    return uri;
  }

  const registration = vscode.Disposable.from(
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
      provideTextDocumentContent: ({ query }) => texts.get(query) ?? '',
    }),
    // A change of language closes and reopens a document, but the editor has its text by then.
    vscode.workspace.onDidCloseTextDocument(({ uri }) => uri.scheme === SCHEME && texts.delete(uri.query)),
  );

  return {
    async show(fileName, text) {
      await vscode.window.showTextDocument(uriOf(fileName, text));
    },
    async diff(title, fileName, before, after) {
      await vscode.commands.executeCommand('vscode.diff', uriOf(fileName, before), uriOf(fileName, after), title);
    },
    dispose: () => registration.dispose(),
  };
}
