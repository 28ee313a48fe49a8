import type * as vscode from 'vscode';

const SECRET = 'providerKeys';

/** API keys by provider name, in the editor's secret storage. */
export interface KeyStore {
  all(): Promise<Record<string, string>>;
  /** As `all` last read it. */
  known(provider: string): string | undefined;
  /** No key removes the provider's. */
  set(provider: string, key: string | undefined): Promise<void>;
}

/** They share one secret, since the oldest supported editor cannot list secrets. */
export function createKeyStore(secrets: vscode.SecretStorage): KeyStore {
  let keys: Record<string, string> = {};
  async function all(): Promise<Record<string, string>> {
    keys = JSON.parse((await secrets.get(SECRET)) ?? '{}');
    return keys;
  }
  return {
    all,
    known: (provider) => (Object.hasOwn(keys, provider) ? keys[provider] : undefined),
    set: async (provider, key) => secrets.store(SECRET, JSON.stringify({ ...(await all()), [provider]: key })),
  };
}
