import { existsSync } from 'node:fs';
import { link, mkdir, mkdtemp, rm, symlink, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { Cli } from '../bridge.ts';
import { signedOut } from '../failures.ts';
import type { Child } from '../process/child.ts';

const LOGIN = join('.gemini', 'oauth_creds.json');
const ASKS_TO_SIGN_IN = 'to authorize the application';

const SETTINGS = {
  general: { enableAutoUpdate: false, enableAutoUpdateNotification: false, maxAttempts: 1, plan: { enabled: false } },
  // Compression starts at this share of the context window, which is therefore never.
  model: { maxSessionTurns: 1, compressionThreshold: 1000, disableLoopDetection: true },
  tools: { core: [], useRipgrep: false },
  context: { includeDirectoryTree: false, fileName: 'no-instructions.md' },
  hooksConfig: { enabled: false },
  skills: { enabled: false },
  experimental: { enableAgents: false, dynamicModelConfiguration: true },
  // Along these it would retry, and move to another model without a word.
  modelConfigs: { modelChains: { lite: [], preview: [], default: [] } },
  advanced: { ignoreLocalEnv: true },
  billing: { overageStrategy: 'never' },
  privacy: { usageStatisticsEnabled: false },
};

/** Whatever tools a later version offers despite the settings, none may run. */
const DENY_ALL = '[[rule]]\ntoolName = "*"\ndecision = "deny"\npriority = 999\n';

export const systemPromptFile = (home: string): string => join(home, 'system.md');

/** The login is linked, so that only Gemini CLI ever reads it. Windows lets few users make a symbolic link. */
async function linkLogin({ bridge, env }: Cli, home: string): Promise<void> {
  const login = join(env.GEMINI_CLI_HOME ?? env.HOME ?? homedir(), LOGIN);
  if (!existsSync(login)) throw signedOut(bridge);
  await (process.platform === 'win32' ? link : symlink)(login, join(home, LOGIN));
}

/** A home for one process. Nothing of the user's own is in it, and no conversation outlasts it. */
export async function createHome(cli: Cli): Promise<string> {
  const home = await mkdtemp(join(cli.folder, 'home-'));
  const selectedType = cli.apiKey ? 'gemini-api-key' : cli.baseUrl ? 'gateway' : 'oauth-personal';
  await mkdir(join(home, '.gemini', 'policies'), { recursive: true });
  if (selectedType === 'oauth-personal') await linkLogin(cli, home);
  await Promise.all([
    writeFile(
      join(home, '.gemini', 'settings.json'),
      JSON.stringify({ ...SETTINGS, security: { auth: { selectedType } } }),
    ),
    writeFile(join(home, '.gemini', 'policies', 'deny.toml'), DENY_ALL),
    writeFile(systemPromptFile(home), ''),
    // It takes the nearest such file, and above this folder is one that every user can write to.
    mkdir(join(cli.folder, '.gemini'), { recursive: true }).then(() =>
      writeFile(join(cli.folder, '.gemini', '.env'), ''),
    ),
  ]);
  return home;
}

export function launchGemini({ bridge, baseUrl, apiKey, launch }: Cli, home: string): Child {
  const child = launch(['--acp', '--extensions', 'none', '--allowed-mcp-server-names', 'none'], {
    GEMINI_CLI_HOME: home,
    GEMINI_SYSTEM_MD: systemPromptFile(home),
    GEMINI_CLI_TRUST_WORKSPACE: 'true',
    GEMINI_CLI_NO_RELAUNCH: 'true',
    GEMINI_API_KEY: apiKey,
    GOOGLE_GEMINI_BASE_URL: baseUrl,
    NO_BROWSER: 'true',
    // After a failure it saves the whole conversation there.
    TMPDIR: home,
    TEMP: home,
  });
  child.exited.then(() => rm(home, { recursive: true, force: true, maxRetries: 3 })).catch(() => {});
  // With a login that it cannot renew, it asks for a code before it speaks the protocol.
  child.stdout.on('data', function watch(chunk: Buffer): void {
    if (chunk.includes('"jsonrpc"')) child.stdout.off('data', watch);
    else if (chunk.includes(ASKS_TO_SIGN_IN)) child.stop(signedOut(bridge, 'could not renew its login with Google'));
  });
  return child;
}
