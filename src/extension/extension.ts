import type * as vscode from 'vscode';
import type { Documents } from './documents.ts';
import type { KeyStore } from './key-store.ts';
import type { Lender } from './lender.ts';
import type { Session } from './session.ts';

/** What every command may use. */
export interface Extension {
  readonly context: vscode.ExtensionContext;
  readonly output: vscode.LogOutputChannel;
  readonly session: Session;
  readonly keys: KeyStore;
  readonly lender: Lender;
  readonly documents: Documents;
}
