import * as vscode from 'vscode';
import { notify } from './notify.ts';

const SCHEME = 'llm-gateway';
/** The manifest puts a button on a document of this scheme. */
const REVIEW_SCHEME = 'llm-gateway-review';

export interface Difference {
  readonly title: string;
  readonly fileName: string;
  readonly before: string;
  readonly after: string;
}

/** Read-only documents that live in memory, so that the editor never writes them to a backup. */
export interface Documents extends vscode.Disposable {
  show(fileName: string, text: string): Promise<void>;
  diff(difference: Difference): Promise<void>;
  /**
   * Shows a change and resolves to whether the user agrees. The question is a notification and not a dialog, so that
   * the change can be scrolled. That hides itself after seconds, so the tab has a button too, and closing it declines.
   */
  review(difference: Difference, question: string, verb: string): Promise<boolean>;
  /** What that button does. */
  agree(): void;
}

function keysOf({ input }: vscode.Tab): string[] {
  const sides = input instanceof vscode.TabInputTextDiff ? [input.original, input.modified] : [];
  const uris = input instanceof vscode.TabInputText ? [input.uri] : sides;
  return uris.filter(({ scheme }) => scheme === SCHEME || scheme === REVIEW_SCHEME).map(({ query }) => query);
}

function tabsShowing(key: string): vscode.Tab[] {
  return vscode.window.tabGroups.all.flatMap(({ tabs }) => tabs.filter((tab) => keysOf(tab).includes(key)));
}

export function createDocuments(): Documents {
  const texts = new Map<string, string>();
  let made = 0;
  let reviewed: { readonly key: string; answer(agreed: boolean): void } | undefined;

  function uriOf(fileName: string, text: string, scheme = SCHEME): vscode.Uri {
    const uri = vscode.Uri.from({ scheme, path: `/${fileName}`, query: String(++made) });
    texts.set(uri.query, text);
    return uri;
  }

  /** Not as a preview, which would replace the walkthrough's tab. */
  async function openDiff({ title, fileName, before, after }: Difference, scheme?: string): Promise<string> {
    const [left, right] = [uriOf(fileName, before), uriOf(fileName, after, scheme)];
    await vscode.commands.executeCommand('vscode.diff', left, right, title, { preview: false });
    return right.query;
  }

  const provider: vscode.TextDocumentContentProvider = {
    provideTextDocumentContent: ({ query }) => texts.get(query) ?? '',
  };
  const registration = vscode.Disposable.from(
    ...[SCHEME, REVIEW_SCHEME].map((scheme) => vscode.workspace.registerTextDocumentContentProvider(scheme, provider)),
    vscode.window.tabGroups.onDidChangeTabs(({ closed }) => {
      for (const key of closed.flatMap(keysOf)) if (!tabsShowing(key).length) texts.delete(key);
      if (reviewed && !texts.has(reviewed.key)) reviewed.answer(false);
    }),
  );

  return {
    async show(fileName, text) {
      await vscode.window.showTextDocument(uriOf(fileName, text));
    },
    async diff(difference) {
      await openDiff(difference);
    },
    async review(difference, question, verb) {
      const key = await openDiff(difference, REVIEW_SCHEME);
      // One at a time, so that the button can only mean the change on show.
      reviewed?.answer(false);
      const agreed = await new Promise<boolean>((answer) => {
        reviewed = { key, answer };
        notify('Warning', question, { [verb]: () => answer(true), Cancel: () => answer(false) });
      });
      await vscode.window.tabGroups.close(tabsShowing(key));
      return agreed;
    },
    agree: () => reviewed?.answer(true),
    dispose: () => registration.dispose(),
  };
}
