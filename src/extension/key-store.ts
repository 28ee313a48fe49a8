import type * as vscode from 'vscode';

const SECRET = 'providerKeys';

/** API keys by provider name, in the editor's secret storage. */
export interface KeyStore {
  all(): Promise<Record<string, string>>;
  /** No key removes the provider's. */
  set(provider: string, key: string | undefined): Promise<void>;
}

/** They share one secret, since the oldest supported editor cannot list secrets. */
export function createKeyStore(secrets: vscode.SecretStorage): KeyStore {
  const all: KeyStore['all'] = async () => JSON.parse((await secrets.get(SECRET)) ?? '{}');
  return {
    all,
    set: async (provider, key) => secrets.store(SECRET, JSON.stringify({ ...(await all()), [provider]: key })),
  };
}
