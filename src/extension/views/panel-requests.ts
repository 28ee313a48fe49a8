import type { EditorMessage, PanelMessage } from '../../../webview-ui/host-protocol.ts';
import { messageOf } from '../../core/errors.ts';
import type { Session } from '../session.ts';

/** Makes a webview's HTTP calls for it, so that it needs neither the token nor a route to the gateway's machine. */
export interface PanelRequests {
  start(request: Extract<PanelMessage, { type: 'request' }>): Promise<void>;
  abort(id: number): void;
  abortAll(): void;
}

export function createPanelRequests(session: Session, post: (message: EditorMessage) => void): PanelRequests {
  const open = new Map<number, AbortController>();

  function abort(id: number): void {
    open.get(id)?.abort();
    open.delete(id);
  }

  return {
    async start({ id, method, path, body }) {
      const controller = new AbortController();
      const { signal } = controller;
      open.set(id, controller);
      // A page that was reloaded numbers its requests afresh, and must hear nothing of the old ones.
      const reply = (message: EditorMessage): unknown => signal.aborted || post(message);
      try {
        const response = await (await session.running()).client.request(method, path, body, signal);
        reply({ type: 'response', id, status: response.status });
        const texts = response.body?.pipeThrough(new TextDecoderStream()) ?? [];
        for await (const text of texts) reply({ type: 'chunk', id, text });
        reply({ type: 'end', id });
      } catch (error) {
        reply({ type: 'end', id, error: messageOf(error) });
      }
      if (!signal.aborted) open.delete(id);
    },
    abort,
    abortAll: () => [...open.keys()].forEach(abort),
  };
}
