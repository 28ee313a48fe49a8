/** What a panel and the editor say to each other. A webview never sees the token: the editor makes its HTTP calls. */

export type PanelName =
  'overview' | 'subscriptions' | 'wallet' | 'audit' | 'replay' | 'races' | 'routing' | 'memory' | 'api';

export type PanelMessage =
  | { readonly type: 'ready' }
  | {
      readonly type: 'request';
      readonly id: number;
      readonly method: string;
      readonly path: string;
      readonly body?: unknown;
    }
  | { readonly type: 'abort'; readonly id: number }
  | { readonly type: 'diff'; readonly title: string; readonly original: string; readonly replay: string }
  /** Asks where to save the response to a GET of `path`. */
  | { readonly type: 'save'; readonly path: string; readonly fileName: string }
  /** Copies text, with the token in place of `$GATEWAY_TOKEN`. */
  | { readonly type: 'copy'; readonly text: string }
  | { readonly type: 'command'; readonly command: 'start' | 'connectClient' | 'addKey' | 'pickModel' };

export type EditorMessage =
  /** Sent after `ready` and on each change. There is no `url` while the gateway is not running. */
  | { readonly type: 'gateway'; readonly url?: string; readonly problem?: string }
  | { readonly type: 'show'; readonly panel: PanelName; readonly callId?: string }
  | { readonly type: 'response'; readonly id: number; readonly status: number }
  | { readonly type: 'chunk'; readonly id: number; readonly text: string }
  | { readonly type: 'end'; readonly id: number; readonly error?: string };
