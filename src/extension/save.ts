import { createWriteStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import * as vscode from 'vscode';
import type { ErrorBody } from '../server/api.ts';
import { acknowledge, withProgress } from './notify.ts';
import type { Session } from './session.ts';

/** Asks where to save the response to a GET, and resolves to that place. */
export async function saveResponse(
  session: Session,
  path: string,
  defaultUri: vscode.Uri,
): Promise<vscode.Uri | undefined> {
  const target = await vscode.window.showSaveDialog({ defaultUri });
  if (!target) return undefined;
  await withProgress('Saving', async () => {
    const response = await (await session.running()).client.request('GET', path);
    if (!response.ok || !response.body) throw new Error(((await response.json()) as ErrorBody).error.message);
    // A history can be gigabytes, and only Node's own file API streams.
    if (target.scheme === 'file') await pipeline(response.body, createWriteStream(target.fsPath, { mode: 0o600 }));
    else await vscode.workspace.fs.writeFile(target, new Uint8Array(await response.arrayBuffer()));
  });
  acknowledge('Saved');
  return target;
}
