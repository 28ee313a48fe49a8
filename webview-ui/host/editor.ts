import type { EditorMessage } from '../host-protocol.ts';
import { createStore } from '../store.ts';
import type { Host } from './host.ts';

type Reply = Extract<EditorMessage, { id: number }>;

export function editorHost(editor: EditorApi): Host {
  const gateway: Host['gateway'] = createStore<{ url?: string; problem?: string } | undefined>(undefined);
  const route = createStore(editor.getState() ?? '');
  route.subscribe((value) => editor.setState(value));

  addEventListener('message', ({ data }: MessageEvent<EditorMessage>) => {
    if (data.type === 'gateway') gateway.set(data);
    if (data.type === 'show') route.set(data.callId ? `${data.panel}/${data.callId}` : data.panel);
  });
  editor.postMessage({ type: 'ready' });

  return {
    gateway,
    route,
    fetch: fetchThrough(editor),
    save: async (path, fileName) => editor.postMessage({ type: 'save', path, fileName }),
    copyWithToken: async (text) => editor.postMessage({ type: 'copy', text }),
    tellEditor: (message) => editor.postMessage(message),
  };
}

/** Turns the editor's messages back into a streaming Response, so that the panels need not know where they run. */
function fetchThrough(editor: EditorApi): Host['fetch'] {
  const pending = new Map<number, (reply: Reply) => void>();
  const encoder = new TextEncoder();
  let lastId = 0;
  addEventListener('message', ({ data }: MessageEvent<EditorMessage>) => {
    if ('id' in data) pending.get(data.id)?.(data);
  });

  return (method, path, body, signal) =>
    new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      const id = ++lastId;
      let chunks: ReadableStreamDefaultController<Uint8Array>;
      const stream = new ReadableStream<Uint8Array>({
        start(controller) {
          chunks = controller;
        },
        cancel: abort,
      });

      function end(error?: unknown): void {
        pending.delete(id);
        signal?.removeEventListener('abort', abort);
        if (error) {
          reject(error);
          chunks.error(error);
        } else chunks.close();
      }
      function abort(): void {
        editor.postMessage({ type: 'abort', id });
        end(new DOMException('The request was cancelled.', 'AbortError'));
      }

      signal?.addEventListener('abort', abort);
      pending.set(id, (reply) => {
        if (reply.type === 'response') resolve(new Response(reply.status === 204 ? null : stream, reply));
        else if (reply.type === 'chunk') chunks.enqueue(encoder.encode(reply.text));
        else end(reply.error && new Error(reply.error));
      });
      editor.postMessage({ type: 'request', id, method, path, body });
    });
}
