import * as vscode from 'vscode';
import type { Extension } from '../extension.ts';
import { dotted, poolOf, quotaText } from '../format.ts';
import { acknowledge, notify, runCommand, separator } from '../notify.ts';

/** Asks for one provider after another, since a quick pick cannot be reordered. */
export async function orderFallbacks({ session }: Extension): Promise<void> {
  const providers = (await session.view('models')).providers.filter(({ kind }) => kind !== 'echo');
  if (providers.length < 2) {
    return notify('Information', 'A fallback order needs two providers or more.', {
      'Discover and Connect All': () => runCommand('discover'),
    });
  }
  const { wallet, settings } = session.snapshot();
  const before = settings?.settings.routing.order ?? [];
  const order: string[] = [];

  while (order.length < providers.length) {
    const choices = providers
      .filter(({ name }) => !order.includes(name))
      .map(({ name, display, billing }) => {
        const pool = poolOf(wallet, name);
        return {
          label: display,
          description: dotted(name, pool && quotaText(pool), billing === 'metered' && 'billed by use'),
          name,
        };
      });
    const done = { label: '$(check) Done', description: 'Leave the rest out of the order' };
    const picked = await vscode.window.showQuickPick<vscode.QuickPickItem & { name?: string }>(
      order.length ? [...choices, separator(''), done] : choices,
      {
        title: `Fallback order: ${[...order, '…'].join(' → ')}`,
        placeHolder: order.length
          ? `Which takes over when ${order.at(-1)} is used up or fails?`
          : `Which comes first?${before.length ? ` Now: ${before.join(' → ')}` : ''}`,
        ignoreFocusOut: true,
      },
    );
    if (!picked) return;
    if (!picked.name) break;
    order.push(picked.name);
  }
  await session.json('PATCH', '/api/dashboard/settings', { changes: [{ path: ['routing', 'order'], value: order }] });
  acknowledge(`Fallback order: ${order.join(' → ')}`);
}
