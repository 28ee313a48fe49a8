import { existsSync } from 'node:fs';
import type { Page } from 'playwright-core';
import { eventually } from '../support/gateway.ts';

export const PATIENCE_MS = 90_000;

/** What a user sees and does in one window. */
export function windowOf(page: Page, hostPid: number) {
  const status = page.locator('[id="adaptive-llm-gateway.adaptive-llm-gateway.llmGateway.model"]');
  const quickInput = page.locator('.quick-input-widget');
  const input = quickInput.locator('.quick-input-box input');
  const row = (hasText: string | RegExp) => quickInput.locator('.monaco-list-row', { hasText }).first();
  const notification = (hasText: string | RegExp) => page.locator('.notification-toast', { hasText }).first();

  async function run(title: string) {
    await page.keyboard.press('F1');
    await input.fill(`>${title}`);
    await quickInput.locator('.label-name').getByText(title, { exact: true }).first().click();
    await quickInput.getByPlaceholder('Type the name of a command').waitFor({ state: 'hidden' });
  }

  /** Types the name first, since a long list draws only the rows in sight. */
  async function choose(name: string) {
    await quickInput.locator('.monaco-list-row').first().waitFor();
    await input.fill(name);
    await row(name).click();
  }

  return {
    page,
    status,
    quickInput,
    row,
    notification,
    run,
    panel: page.frameLocator('iframe.webview.ready').frameLocator('#active-frame'),
    step: (id: string) => page.locator(`.getting-started-step[data-step-id$="#${id}"]`),
    dialog: page.locator('.monaco-dialog-box'),
    command: (title: string) => run(`LLM Gateway: ${title}`),
    statusShows: (hasText: string | RegExp) => status.filter({ hasText }).waitFor(),
    press: (message: string | RegExp, name: string) => notification(message).getByRole('button', { name }).click(),
    /** Types into the input box that asks this question. */
    async answer(question: string | RegExp, text: string) {
      await quickInput.getByText(question).waitFor();
      await input.fill(text);
      await input.press('Enter');
    },
    choose,
    async pickModel(model: string) {
      await status.click();
      await choose(model);
      await status.filter({ hasText: model }).waitFor();
    },
    async tooltip() {
      await page.mouse.move(0, 0);
      await status.hover();
      const hover = page.locator('.monaco-hover', { hasText: 'LLM Gateway' });
      await hover.waitFor();
      return hover;
    },
    /** By the editor's own command, which saves its state first. */
    reload: () => Promise.all([page.waitForEvent('load'), run('Developer: Reload Window').catch(() => undefined)]),
    /** The workbench shuts its extension host down on `pagehide`, but a closed tab might not get the word out. */
    async close() {
      await page.evaluate("dispatchEvent(new Event('pagehide'))");
      await eventually(() => !existsSync(`/proc/${hostPid}`), PATIENCE_MS);
      await page.close();
    },
    /** The workbench is halted first, or it would start another extension host. */
    async crash() {
      const devtools = await page.context().newCDPSession(page);
      await devtools.send('Emulation.setScriptExecutionDisabled', { value: true });
      process.kill(hostPid, 'SIGKILL');
      await page.close();
    },
  };
}

export type Window = ReturnType<typeof windowOf>;
