import * as vscode from 'vscode';
import { canChat } from '../../core/provider.ts';
import type { WalletView } from '../../routing/contract.ts';
import type { ModelsView, ProviderView } from '../../server/api.ts';
import type { Extension } from '../extension.ts';
import { inert, modelFacts } from '../format.ts';
import { notify, runCommand, separator } from '../notify.ts';
import type { Subject } from '../views/summary.ts';

interface Choice extends vscode.QuickPickItem {
  /** Null makes a client follow the model of all clients again. */
  readonly model?: string | null;
  readonly command?: string;
}

const ACTIONS: readonly Choice[] = [
  separator(''),
  { label: '$(plug) Pick for one client…', command: 'pickClientModel' },
  { label: '$(search) Discover and connect all…', command: 'discover' },
  { label: '$(key) Add an API key…', command: 'addKey' },
  { label: '$(dashboard) Show overview', command: 'showOverview' },
];

function choicesOf(view: ModelsView, wallet: WalletView | undefined, client: string | undefined): Choice[] {
  const current = client ? (view.clientModels[client] ?? null) : view.defaultModel;
  const choice = (model: string | null, label: string, description: string): Choice => ({
    label: `$(${model === current ? 'check' : 'blank'}) ${inert(label)}`,
    description,
    picked: model === current,
    model,
  });
  const group = (provider: ProviderView): Choice[] => [
    separator(provider.display),
    ...(provider.problem
      ? [{ label: `$(warning) ${provider.name}`, detail: inert(provider.problem), command: 'doctor' }]
      : []),
    ...provider.models
      .filter(canChat)
      .map((model) =>
        choice(
          model.id,
          model.id,
          provider.kind === 'echo' ? 'Repeats the message, to try a client' : modelFacts(provider, model, wallet),
        ),
      ),
  ];
  const advice: Choice[] = [
    {
      label: '$(search) Discover and connect all…',
      detail: 'No provider yet. Install Claude Code, Codex or the Copilot CLI, or start Ollama.',
      command: 'discover',
    },
    {
      label: '$(key) Add an API key…',
      detail: 'Or set a variable such as OPENAI_API_KEY before you start the editor.',
      command: 'addKey',
    },
  ];
  return [
    ...(client ? [choice(null, 'Same as all clients', view.defaultModel)] : []),
    ...(view.advice ? advice : [choice('auto', 'auto', 'The router chooses for each conversation')]),
    ...view.providers.flatMap(group),
    ...(client || view.advice ? [] : ACTIONS),
  ];
}

/** Opens at once, and starts on the present choice when the list has come, so that Enter changes nothing. */
function choose(title: string, choices: Promise<Choice[]>): Promise<Choice | undefined> {
  const picker = vscode.window.createQuickPick<Choice>();
  const placeholder = 'Calls that ask for "default" go to this model';
  Object.assign(picker, { title, placeholder, matchOnDescription: true, busy: true }).show();
  return new Promise<Choice | undefined>((resolve, reject) => {
    picker.onDidChangeSelection(([choice]) => choice && resolve(choice));
    picker.onDidHide(() => resolve(undefined));
    choices.then((items) => {
      Object.assign(picker, { items, busy: false });
      if (!picker.value) picker.activeItems = items.filter(({ picked }) => picked);
    }, reject);
  }).finally(() => picker.dispose());
}

export async function pickModel({ session }: Extension, client?: string): Promise<void> {
  const choices = session.view('models').then((view) => choicesOf(view, session.snapshot().wallet, client));
  const picked = await choose(`Model for ${client ?? 'all clients'}`, choices);
  if (picked?.command) await runCommand(picked.command);
  else if (picked) await session.json('PUT', '/api/dashboard/default-model', { model: picked.model, client });
}

export async function pickClientModel(extension: Extension, { client }: Subject = {}): Promise<void> {
  if (client) return pickModel(extension, client);
  const { session } = extension;
  const [{ clients }, { clientModels }] = await Promise.all([session.view('clients'), session.view('models')]);
  if (!clients.length) {
    return notify('Information', 'No client is connected yet.', {
      'Connect a Client': () => runCommand('connectClient'),
    });
  }
  const items = clients.map(({ name }) => ({ label: name, description: clientModels[name] }));
  const picked = await vscode.window.showQuickPick(items, {
    title: 'Pick a model for one client',
    placeHolder: 'Which client?',
  });
  if (picked) await pickModel(extension, picked.label);
}
