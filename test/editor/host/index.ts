import { appendFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { format } from 'node:util';
import * as vscode from 'vscode';
import { EXTENSION_ID, globalState } from './globals.ts';

/** `*` comes before `onStartupFinished`, so this sees the host as it was without the gateway. */
export function activate() {
  return { globals: vscode.extensions.getExtension(EXTENSION_ID)?.isActive ? undefined : globalState() };
}

/** What the editor calls. Its console does not reach a terminal under code-server, so the report goes to a file. */
export async function run() {
  const { default: Mocha } = await import('mocha');
  Mocha.reporters.Base.consoleLog = (...line) => appendFileSync(process.env.TEST_REPORT!, `${format(...line)}\n`);
  const mocha = new Mocha({ timeout: 60_000, slow: 10_000, failZero: true });
  for (const file of readdirSync(__dirname)) if (file.endsWith('.test.js')) mocha.addFile(join(__dirname, file));
  const failures = await new Promise((resolve) => mocha.run(resolve));
  if (failures) throw new Error(`${failures} tests failed in the extension host.`);
}
