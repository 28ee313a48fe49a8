import type { PanelMessage } from '../host-protocol.ts';
import type { Store } from '../store.ts';

/** Stands for the token in an example, until the example is copied. */
export const TOKEN_VARIABLE = '$GATEWAY_TOKEN';

/** What differs between an editor's webview and a browser's tab. */
export interface Host {
  /** There is no `url` while the gateway is not running, and no value until the editor has said. */
  readonly gateway: Store<{ readonly url?: string; readonly problem?: string } | undefined>;
  /** What is on show, such as `audit/ID`. It survives a reload. */
  readonly route: Store<string>;
  fetch(method: string, path: string, body?: unknown, signal?: AbortSignal): Promise<Response>;
  /** Saves the response to a GET of `path`. */
  save(path: string, fileName: string): Promise<void>;
  copyWithToken(text: string): Promise<void>;
  /** Missing in a browser. */
  readonly tellEditor?: (message: Extract<PanelMessage, { type: 'diff' | 'command' }>) => void;
}
