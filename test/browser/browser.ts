import { type Browser, chromium } from 'playwright-core';
import which from 'which';

export let browser: Browser;

/** One Chromium for the whole suite: the one that CHROMIUM names, or the one on PATH. */
export const mochaHooks = {
  async beforeAll() {
    browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? (await which('chromium')) });
  },
  afterAll: () => browser?.close(),
};
