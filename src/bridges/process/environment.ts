import { delimiter } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { memoize } from '../../core/memo.ts';
import type { Environment } from '../../core/provider.ts';

const SHELL_PATIENCE_MS = 5000;

/** No key and no base URL is among these: one would be billed in place of the plan, the other could lead back here. */
const ALLOWED = new Set(
  [
    'HOME USER LOGNAME LANG LC_ALL LC_CTYPE TZ TMPDIR',
    // Where logins and the system's keychain are.
    'XDG_CONFIG_HOME XDG_DATA_HOME XDG_STATE_HOME XDG_CACHE_HOME XDG_RUNTIME_DIR DBUS_SESSION_BUS_ADDRESS',
    'HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS NODE_USE_SYSTEM_CA',
    // Version managers, whose shims find the real program through these.
    'VOLTA_HOME ASDF_DIR ASDF_DATA_DIR MISE_DATA_DIR',
    'USERPROFILE USERNAME HOMEDRIVE HOMEPATH APPDATA LOCALAPPDATA PROGRAMDATA PROGRAMFILES',
    'SYSTEMROOT SYSTEMDRIVE WINDIR COMSPEC PATHEXT TEMP TMP',
  ].flatMap((line) => line.split(' ')),
);

/** Names are compared in upper case: Windows ignores case, and proxy variables come in both. */
export function allowedVariables(env: Environment, own: readonly string[]): Environment {
  const allowed = (name: string): boolean => ALLOWED.has(name) || own.includes(name);
  return Object.fromEntries(Object.entries(env).filter(([name]) => allowed(name.toUpperCase())));
}

/** An editor started from the dock has no terminal, and has not read the profile that puts nvm or Homebrew on PATH. */
async function loginPath({ SHELL, TERM }: Environment): Promise<string | undefined> {
  if (!SHELL || TERM) return undefined;
  const { shellEnv } = await import('shell-env');
  const asked = shellEnv(SHELL).catch(() => undefined);
  return (await Promise.race([asked, setTimeout(SHELL_PATIENCE_MS, undefined, { ref: false })]))?.PATH;
}

/** The PATH for finding a CLI, and for the CLI to find Node. */
export const searchPath: (env: Environment) => Promise<string> = memoize(async (env) => {
  const paths = [env.PATH ?? env.Path, await loginPath(env)];
  return [...new Set(paths.flatMap((path) => path?.split(delimiter) ?? []))].filter(Boolean).join(delimiter);
});
