import { randomUUID } from 'node:crypto';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { JsonObject } from '../../core/json.ts';
import type { Cli } from '../bridge.ts';
import type { Child } from '../process/child.ts';
import { PLUGIN } from './plugin.ts';

const CONFIG = {
  permission: { '*': 'deny' },
  agent: { title: { disable: true } },
  compaction: { auto: false, prune: false },
  share: 'disabled',
  snapshot: false,
  autoupdate: false,
  lsp: false,
  formatter: false,
};

const DISABLED = ['PROJECT_CONFIG', 'CLAUDE_CODE', 'EXTERNAL_SKILLS', 'LSP_DOWNLOAD', 'AUTOUPDATE', 'FFF'];

/** Says that its plugin library is installed, or opencode would download it first. Our plugin does not use it. */
const LOCK_FILE = { packages: { '': { dependencies: { '@opencode-ai/plugin': '*' } } } };

/** An address stands in for OpenAI's. A key alone is one for opencode's own service. */
function soleProvider({ baseUrl, apiKey }: Cli): JsonObject | undefined {
  if (!baseUrl && !apiKey) return undefined;
  const id = baseUrl ? 'openai' : 'opencode';
  return { enabled_providers: [id], provider: { [id]: { options: { baseURL: baseUrl, apiKey: apiKey ?? 'none' } } } };
}

/** Its settings come from a folder of ours. Its logins are in its data folder, which stays the user's. */
export async function launchOpencode(cli: Cli): Promise<Child> {
  const settings = join(cli.folder, 'opencode');
  const plugin = join(cli.folder, 'plugin.js');
  await mkdir(join(settings, 'node_modules'), { recursive: true });
  await Promise.all([
    writeFile(plugin, PLUGIN),
    writeFile(join(settings, 'package-lock.json'), JSON.stringify(LOCK_FILE)),
  ]);
  const provider = soleProvider(cli);
  return cli.launch(['acp'], {
    ...Object.fromEntries(DISABLED.map((feature) => [`OPENCODE_DISABLE_${feature}`, 'true'])),
    OPENCODE_CONFIG_CONTENT: JSON.stringify({ ...CONFIG, ...provider, plugin: [pathToFileURL(plugin).href] }),
    OPENCODE_AUTH_CONTENT: provider && '{}',
    XDG_CONFIG_HOME: cli.folder,
    // The only way to keep it from ~/.opencode without hiding its data folder too.
    OPENCODE_TEST_HOME: cli.folder,
    OPENCODE_DB: ':memory:',
    // It also listens on loopback, where any program could otherwise have it run commands.
    OPENCODE_SERVER_PASSWORD: randomUUID(),
  });
}
