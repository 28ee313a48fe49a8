import { join } from 'node:path';
import type { GatewayClient } from '../host/contract.ts';
import type { Session } from './session.ts';

/** The caller that the editor's own chat and MCP client appear as. */
export const EDITOR_CLIENT = 'editor';

/**
 * A client with the editor's own token, which cannot read the history or change settings. The token is kept in the
 * data folder, since a window that made its own would revoke every other window's.
 */
export async function editorClient(session: Session): Promise<GatewayClient> {
  const [{ createClient }, { readIfPresent }, { default: writeFileAtomic }] = await Promise.all([
    import('../host/client.ts'),
    import('../host/data-dir.ts'),
    import('write-file-atomic'),
  ]);
  const { client: owner, gone } = await session.running();
  const file = join((await session.member).dataDir, 'editor-token');
  const kept = await readIfPresent(file);
  if (kept) {
    const client = createClient(owner.url, kept, gone);
    if ((await client.request('HEAD', '/v1/models')).status !== 401) return client;
  }
  const { token } = await owner.json<{ token: string }>('POST', '/api/dashboard/clients', { name: EDITOR_CLIENT });
  await writeFileAtomic(file, token, { mode: 0o600 });
  return createClient(owner.url, token, gone);
}
