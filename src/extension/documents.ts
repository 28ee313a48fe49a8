import * as vscode from 'vscode';

const SCHEME = 'llm-gateway';

/** Read-only documents that live in memory, so that the editor never writes them to a backup. */
export interface Documents extends vscode.Disposable {
  show(fileName: string, text: string): Promise<void>;
  diff(title: string, fileName: string, before: string, after: string): Promise<void>;
}

function keysOf({ input }: vscode.Tab): string[] {
  const sides = input instanceof vscode.TabInputTextDiff ? [input.original, input.modified] : [];
  const uris = input instanceof vscode.TabInputText ? [input.uri] : sides;
  return uris.filter(({ scheme }) => scheme === SCHEME).map(({ query }) => query);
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
    vscode.window.tabGroups.onDidChangeTabs(({ closed }) => {
      const shown = vscode.window.tabGroups.all.flatMap(({ tabs }) => tabs.flatMap(keysOf));
      for (const key of closed.flatMap(keysOf)) if (!shown.includes(key)) texts.delete(key);
    }),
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
