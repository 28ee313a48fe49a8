import { once } from 'node:events';
import { mkdir, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { stringify } from 'yaml';
import { clientsOf } from '../support/gateway.ts';

export const BUILT = resolve('.cache/editor');
export const VSIX = join(BUILT, 'extension.vsix');

/** Nothing that pops up, moves or phones home by itself. */
const QUIET_EDITOR = {
  'workbench.startupEditor': 'none',
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'workbench.tips.enabled': false,
  'workbench.welcomePage.walkthroughs.openOnInstall': false,
  'workbench.reduceMotion': 'on',
  'window.autoDetectColorScheme': false,
  'extensions.autoCheckUpdates': false,
  'extensions.ignoreRecommendations': true,
  'telemetry.telemetryLevel': 'off',
  'remote.autoForwardPorts': false,
  'git.enabled': false,
};

export async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

/** A user who has never run the editor or the gateway. `settings` is the gateway's workspace.yaml. */
export async function createProfile(settings: object = {}) {
  const root = await mkdtemp(join(tmpdir(), 'editor-'));
  const port = await freePort();
  const [home, userData, dataDir] = [join(root, 'home'), join(root, 'editor'), join(root, 'gateway')];

  async function write(path: string, text: string) {
    const file = resolve(root, path);
    await mkdir(dirname(file), { recursive: true });
    await writeFile(file, text);
    return file;
  }

  await mkdir(home);
  await write(join(userData, 'User/settings.json'), JSON.stringify(QUIET_EDITOR));
  const settingsFile = await write(
    join(dataDir, 'workspace.yaml'),
    stringify({ discovery: false, server: { port }, ...settings }),
  );
  return {
    root,
    home,
    dataDir,
    settingsFile,
    port,
    editorFlags: ['--user-data-dir', userData, '--extensions-dir', join(root, 'extensions')],
    env: { HOME: home, LLM_GATEWAY_DATA_DIR: dataDir },
    write,
    /** The owner's clients, once the gateway has run. */
    async gateway(at = port) {
      const [url, token] = [`http://127.0.0.1:${at}`, (await readFile(join(dataDir, 'token'), 'utf8')).trim()];
      return { url, token, ...clientsOf(url, token) };
    },
    remove: () => rm(root, { recursive: true, force: true, maxRetries: 5 }),
  };
}

export type Profile = Awaited<ReturnType<typeof createProfile>>;
export type Gateway = Awaited<ReturnType<Profile['gateway']>>;
