import assert from 'node:assert/strict';
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { chromium } from 'playwright-core';
import which from 'which';
import { eventually } from '../support/gateway.ts';
import { type Profile, VSIX } from './profile.ts';
import { PATIENCE_MS, windowOf } from './window.ts';

export interface EditorOptions {
  env?: Record<string, string>;
  /** Folders start untrusted, as they do for a user. */
  askForTrust?: boolean;
}

/** A real VS Code with the packaged extension installed. Each window is a browser tab with its own extension host. */
export async function startEditor(profile: Profile, { env: more, askForTrust }: EditorOptions = {}) {
  const prefix = process.env.CODE_SERVER;
  assert.ok(prefix, 'Set CODE_SERVER to the folder into which .ci/install/editor.sh installs code-server.');
  const node = join(prefix, 'bin/node');
  const entry = [join(prefix, 'share/code-server/out/node/entry.js'), ...profile.editorFlags];
  // With no gallery, the editor asks no marketplace about its extensions.
  const env = { PATH: `${dirname(process.execPath)}:/usr/bin:/bin`, EXTENSIONS_GALLERY: '{}', ...profile.env, ...more };
  const install = (vsix: string) => promisify(execFile)(node, [...entry, '--install-extension', vsix], { env });
  // An extension host takes its PATH from the user's login shell.
  await profile.write(join(profile.home, '.profile'), `export PATH='${env.PATH}'\n`);
  await install(VSIX);

  const flags = ['--auth=none', '--bind-addr=127.0.0.1:0', '--disable-telemetry', '--disable-update-check'];
  if (!askForTrust) flags.push('--disable-workspace-trust');
  const server = spawn(node, [...entry, ...flags], { env, detached: true });
  const kill = () => process.kill(-server.pid!, 'SIGKILL');
  process.once('exit', kill);
  let log = '';
  for (const stream of [server.stdout, server.stderr]) stream.on('data', (text) => (log += text));
  const hosts = () => [...log.matchAll(/<(\d+)> Launched Extension Host Process/g)].map(([, pid]) => Number(pid));

  const browser = await chromium.launch({ executablePath: which.sync('chromium') });
  const context = await browser.newContext({
    viewport: { width: 1280, height: 800 },
    permissions: ['clipboard-read', 'clipboard-write'],
  });
  context.setDefaultTimeout(PATIENCE_MS);
  const origin = await eventually(() => /listening on http:\/\/([\d.:]+)/.exec(log)?.[1]);

  return {
    context,
    install,
    /** `paths` are the workbench's own parameters, such as `extensionTestsPath`. */
    async openWindow(name = 'project', paths: Record<string, string> = {}) {
      const folder = join(profile.root, name);
      await mkdir(folder, { recursive: true });
      const payload = Object.entries(paths).map(([key, path]) => [key, `vscode-remote://${origin}${path}`]);
      const known = hosts().length;
      const page = await context.newPage();
      await page.goto(`http://${origin}/?${new URLSearchParams({ folder, payload: JSON.stringify(payload) })}`);
      const pid = await eventually(() => hosts()[known], PATIENCE_MS);
      return windowOf(page, pid);
    },
    async close() {
      await browser.close();
      const closed = once(server, 'exit');
      process.off('exit', kill);
      kill();
      await closed;
    },
  };
}

export type Editor = Awaited<ReturnType<typeof startEditor>>;
