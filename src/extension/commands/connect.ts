import { basename } from 'node:path';
import * as vscode from 'vscode';
import type { Client, Plan } from '../../connect/index.ts';
import { EDITOR_CLIENT } from '../editor-client.ts';
import type { Extension } from '../extension.ts';
import { dotted } from '../format.ts';
import { acknowledge, notify, notifyFailure } from '../notify.ts';
import type { Session } from '../session.ts';
import type { Subject } from '../views/summary.ts';

const KEY = 'API key';

/** Three parsers come with it, which activation should not wait for. */
const load = () => import('../../connect/index.ts');

export async function connectClient(extension: Extension): Promise<void> {
  const { listClients, OTHER } = await load();
  await extension.session.running();
  const known = (await listClients(extension.session.options)).filter(({ file }) => file);
  const items = [...known, { ...OTHER, state: undefined }].map((client) => ({
    label: client.display,
    description: dotted(client.state, client.summary),
    client,
  }));
  const picked = await vscode.window.showQuickPick(items, { placeHolder: 'Choose the client to connect' });
  if (picked) await (picked.client.file ? connect(extension, picked.client) : connectOther(extension));
}

async function connectOther(extension: Extension): Promise<void> {
  const { clientNamed, nameProblem } = await load();
  const { clients } = await extension.session.view('clients');
  const taken = [EDITOR_CLIENT, ...clients.map(({ name }) => name)];
  const name = await vscode.window.showInputBox({
    prompt: 'A name for the client, under which its calls appear',
    placeHolder: 'aider',
    validateInput: (text) => (taken.includes(text) ? `"${text}" has a token already.` : nameProblem(text)),
  });
  if (name) await connect(extension, clientNamed(name));
}

async function connect(extension: Extension, client: Client): Promise<void> {
  const { planConnect, Unwritable } = await load();
  const { session } = extension;
  try {
    const plan = await planConnect(client, session, (await session.running()).client.url, session.options);
    if (plan.change && !(await agreed(extension, client, plan, 'Connect'))) return;
    const values = await plan.apply();
    if (Object.keys(values).length) showValues(client, values);
    else notify('Information', `Connected ${client.display}. ${client.next}`);
  } catch (error) {
    if (!(error instanceof Unwritable)) throw error;
    notify('Error', error.message, { 'Get the Values to Enter by Hand': () => connectOther(extension) });
  }
}

export async function disconnectClient(extension: Extension, subject?: Subject): Promise<void> {
  const { clientNamed, planDisconnect, revokeToken } = await load();
  const { session } = extension;
  const names = subject?.client ? [subject.client] : await pickConnected(session);
  for (const client of names.map(clientNamed)) {
    try {
      const plan = await planDisconnect(client, (name) => revokeToken(session, name), session.options);
      if (!(await agreed(extension, client, plan, 'Disconnect'))) continue;
      await plan.apply();
      acknowledge(`Disconnected ${client.display}`);
    } catch (error) {
      notifyFailure(error);
    }
  }
}

async function pickConnected(session: Session): Promise<string[]> {
  const { clientNamed, connectedNames } = await load();
  const { clients } = await session.view('clients');
  const written = await connectedNames((await session.member).dataDir);
  const names = [...new Set([...written, ...clients.map(({ name }) => name)])].filter((name) => name !== EDITOR_CLIENT);
  if (!names.length) {
    notify('Information', 'No client is connected.');
    return [];
  }
  const items = names.map((name) => ({ label: clientNamed(name).display, names: [name] }));
  const all = names.length > 1 ? [{ label: 'All clients', names }] : [];
  const picked = await vscode.window.showQuickPick([...items, ...all], {
    placeHolder: 'Choose the client to disconnect',
  });
  return picked?.names ?? [];
}

async function agreed(
  { documents }: Extension,
  { display }: Client,
  { change, lines }: Plan<unknown>,
  verb: string,
): Promise<boolean> {
  const title = `${verb} ${display}`;
  const last = `${lines.at(-1)}.`;
  if (!change) return Boolean(await vscode.window.showWarningMessage(`${title}?`, { modal: true, detail: last }, verb));
  const question = `${title}? Change ${change.file} as shown. ${last}`;
  return documents.review({ ...change, title, fileName: basename(change.file) }, question, verb);
}

/** Stays open while the user goes back and forth to paste. */
function showValues(client: Client, values: Record<string, string>): void {
  const { display, next } = client;
  let keyCopied = false;
  const buttons = [{ iconPath: new vscode.ThemeIcon('copy'), tooltip: 'Copy' }];
  const list = vscode.window.createQuickPick<vscode.QuickPickItem & { value: string }>();
  list.title = `Connected ${display}. ${next}`;
  list.placeholder = 'Choose a value to copy it. Escape closes this list.';
  list.ignoreFocusOut = true;
  list.items = Object.entries(values).map(([label, value]) => ({
    label,
    description: label === KEY ? '••••••••' : value,
    buttons,
    value,
  }));
  async function copy(item?: (typeof list.items)[number]): Promise<void> {
    if (!item) return;
    await vscode.env.clipboard.writeText(item.value);
    keyCopied ||= item.label === KEY;
    acknowledge(`Copied ${item.label}`);
  }
  list.onDidTriggerItemButton(({ item }) => copy(item));
  list.onDidAccept(() => copy(list.activeItems[0]));
  list.onDidHide(() => {
    list.dispose();
    // The command palette closes it too, perhaps on the way to the client's settings.
    if (!keyCopied)
      notify('Information', `Connected ${display}.`, { 'Show the Values': () => showValues(client, values) });
  });
  list.show();
}

/** After an update, leads connected clients and the uninstall hook to this copy of the extension. */
export function keepConnections({ session }: Extension): void {
  session.whileRunning(async () => {
    const { adoptConnections } = await import('../../connect/installation.ts');
    await adoptConnections((await session.member).dataDir);
  });
}
