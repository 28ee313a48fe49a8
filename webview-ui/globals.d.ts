declare module '*.css';

interface EditorApi {
  postMessage(message: import('./host-protocol.ts').PanelMessage): void;
  getState(): string | undefined;
  setState(state: string): void;
}

/** Exists only in a webview, and may be called only once. */
declare const acquireVsCodeApi: (() => EditorApi) | undefined;
