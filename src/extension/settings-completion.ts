import * as vscode from 'vscode';

/** Completes a `workspace.yaml` from the schema, with no YAML extension needed. */
export function provideCompletion(): vscode.Disposable {
  return vscode.languages.registerCompletionItemProvider(
    { pattern: '**/workspace.yaml' },
    {
      async provideCompletionItems(document, position) {
        const { completionsAfter } = await import('./completions.ts');
        const { Property, EnumMember } = vscode.CompletionItemKind;
        const before = document.getText(new vscode.Range(new vscode.Position(0, 0), position));
        return completionsAfter(before).map(({ kind, label, text, description }) => ({
          label,
          kind: kind === 'key' ? Property : EnumMember,
          insertText: new vscode.SnippetString(text),
          documentation: description && new vscode.MarkdownString(description),
        }));
      },
    },
  );
}
