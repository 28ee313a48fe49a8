import type { Page } from 'playwright-core';
import { createPanelRequests } from '../../src/extension/views/panel-requests.ts';
import { createClient } from '../../src/host/client.ts';
import type { EditorMessage, PanelMessage } from '../../webview-ui/host-protocol.ts';
import type { TestGateway } from '../support/gateway.ts';

/** Shows the app as a webview does: with no token, and with the extension's own relay making its requests. */
export async function openAsWebview(page: Page, { url, token }: TestGateway) {
  const heard: PanelMessage[] = [];
  const post = (message: EditorMessage) => page.evaluate((data) => postMessage(data), message).catch(() => {});
  const requests = createPanelRequests({ running: async () => ({ client: createClient(url, token) }) } as any, post);

  await page.exposeFunction('toEditor', (message: PanelMessage) => {
    if (message.type === 'ready') void post({ type: 'gateway', url });
    else if (message.type === 'request') void requests.start(message);
    else if (message.type === 'abort') requests.abort(message.id);
    else heard.push(message);
  });
  await page.addInitScript('acquireVsCodeApi = () => ({ postMessage: toEditor, getState() {}, setState() {} })');
  page.on('close', requests.abortAll);
  await page.goto(url);
  return { heard, post };
}
