import * as vscode from 'vscode';
import { counted } from '../../core/counted.ts';
import type { ProviderEntry } from '../../providers/settings.ts';
import type { DiscoveryView } from '../../server/api.ts';
import type { Extension } from '../extension.ts';
import { acknowledge, notify, runCommand, separator, withProgress } from '../notify.ts';

/** Whom a key is for. It has an `entry` unless the provider is listed already. */
interface Holder {
  readonly name: string;
  readonly entry?: ProviderEntry;
}

interface Choice extends vscode.QuickPickItem {
  readonly holder?: Holder;
  readonly serverKind?: string;
}

const TITLE = 'Add an API key';

async function ask(
  options: vscode.InputBoxOptions,
  problemWith: (text: string) => string | false,
): Promise<string | undefined> {
  const validateInput = (text: string): string | undefined => problemWith(text.trim()) || undefined;
  return (await vscode.window.showInputBox({ title: TITLE, ignoreFocusOut: true, validateInput, ...options }))?.trim();
}

async function askForServer(kind: string, taken: readonly string[]): Promise<Holder | undefined> {
  const example = `https://llm.example.com${kind === 'openai' ? '/v1' : ''}`;
  const baseUrl = await ask(
    { prompt: "The server's base URL", placeHolder: example },
    (text) => !(/^https?:\/\//i.test(text) && URL.canParse(text)) && `Enter an address such as ${example}.`,
  );
  if (!baseUrl) return undefined;
  const name = await ask(
    { prompt: 'A short name, which goes before the names of its models', placeHolder: 'work' },
    (text) =>
      taken.includes(text)
        ? `The name ${text} is taken.`
        : !/^[\w.-]+$/.test(text) && 'Use letters, digits, dots, dashes and underscores.',
  );
  return name ? { name, entry: { kind, baseUrl } } : undefined;
}

async function askForHolder({ session }: Extension): Promise<Holder | undefined> {
  const [{ findings }, { settings }] = await withProgress('Listing providers', () =>
    Promise.all([session.json<DiscoveryView>('GET', '/api/dashboard/discover'), session.view('settings')]),
  );
  const bridgeKinds = findings.flatMap(({ type, entry }) => (type === 'bridge' ? entry.kind : []));
  const listed = Object.entries(settings.providers).filter(([, { kind }]) => !bridgeKinds.includes(kind));
  const vendors = findings.filter(({ type, name }) => type === 'key' && !Object.hasOwn(settings.providers, name));
  const choices: Choice[] = [
    separator('Connected'),
    ...listed.map(([name, { baseUrl }]) => ({ label: name, description: baseUrl, holder: { name } })),
    separator('Vendors'),
    ...vendors.map(({ display, name, entry }) => ({ label: display, holder: { name, entry } })),
    separator('Your own server'),
    { label: 'OpenAI-compatible server…', serverKind: 'openai', alwaysShow: true },
    { label: 'Anthropic-compatible server…', serverKind: 'anthropic', alwaysShow: true },
  ];
  const picked = await vscode.window.showQuickPick(choices, { title: TITLE, placeHolder: 'Whose key is it?' });
  if (!picked?.serverKind) return picked?.holder;
  // Keys are kept by name, so one under a vendor's name could end up at that vendor.
  return askForServer(picked.serverKind, [
    'echo',
    ...Object.keys(settings.providers),
    ...findings.map(({ name }) => name),
  ]);
}

export async function addKey(extension: Extension): Promise<void> {
  const { session, keys, lender } = extension;
  const holder = await askForHolder(extension);
  if (!holder) return;
  const { name, entry } = holder;
  const optional = Boolean(entry?.baseUrl);
  const prompt = `The key for ${name}${optional ? ', if it needs one' : ''}. It is kept in the editor's secret storage.`;
  const key = await ask({ prompt, password: true }, (text) =>
    text
      ? /[^\x21-\x7e]/.test(text) && 'A key has no spaces, line breaks or special characters.'
      : !optional && 'Paste the key.',
  );
  if (key === undefined) return;

  const provider = await withProgress(`Asking ${name} for its models`, async () => {
    await keys.set(name, key || undefined);
    await lender.refreshKeys();
    if (entry)
      await session.json('PATCH', '/api/dashboard/settings', {
        changes: [{ path: ['providers', name], value: entry }],
      });
    return (await session.view('models')).providers.find((each) => each.name === name);
  });
  if (provider?.problem) {
    notify('Warning', `The key is stored, but it did not work. ${provider.problem}`, {
      'Try Again': () => runCommand('addKey'),
    });
  } else {
    notify('Information', `Connected ${name}, with ${counted(provider?.models.length ?? 0, 'model')}.`, {
      'Pick Model': () => runCommand('pickModel'),
    });
  }
}

export async function removeKey({ keys, lender }: Extension): Promise<void> {
  const names = Object.keys(await keys.all());
  if (!names.length) return notify('Information', "No key is in the editor's secret storage.");
  const name = await vscode.window.showQuickPick(names, { title: 'Remove an API key', placeHolder: 'Whose key?' });
  if (!name) return;
  await keys.set(name, undefined);
  await lender.refreshKeys();
  acknowledge(`Removed the key for ${name}`);
}
