import * as vscode from 'vscode';
import { BRIDGE_NOTICE } from '../../providers/factory.ts';
import type { DiscoveryView } from '../../server/api.ts';
import type { Extension } from '../extension.ts';
import { dotted, inert } from '../format.ts';
import { notify, runCommand, separator } from '../notify.ts';

type Finding = DiscoveryView['findings'][number];

interface Choice extends vscode.QuickPickItem {
  readonly finding?: Finding;
}

const GROUPS: Record<string, (finding: Finding) => boolean> = {
  Plans: ({ type, optIn }) => type === 'bridge' && !optIn,
  'Local models': ({ type }) => type === 'local',
  'API keys, billed by use': ({ type }) => type === 'key',
  'May cost more, or risk more': ({ type, optIn }) => type === 'bridge' && Boolean(optIn),
};

function choiceOf(finding: Finding): Choice {
  const { display, detail, status, optIn } = finding;
  return {
    label: inert(display),
    description: dotted(status?.version, status?.plan),
    detail: inert(status?.problem ?? detail),
    picked: !optIn,
    finding,
  };
}

function grouped(findings: readonly Finding[]): Choice[] {
  return Object.entries(GROUPS).flatMap(([title, belongs]) => {
    const members = findings.filter(belongs);
    return members.length ? [separator(title), ...members.map(choiceOf)] : [];
  });
}

async function acceptsNotices(findings: readonly Finding[]): Promise<boolean> {
  const notices = findings.flatMap(({ display, notice }) => (notice ? { display, ...notice } : []));
  if (!notices.length) return true;
  const detail = [
    BRIDGE_NOTICE,
    ...notices.map(({ display, text, termsUrl }) => `${display}: ${text}\n${termsUrl}`),
  ].join('\n\n');
  const question = 'Use your plans through the gateway?';
  const answer = await vscode.window.showWarningMessage(question, { modal: true, detail }, 'Connect', 'Read the Terms');
  if (answer !== 'Read the Terms') return answer === 'Connect';
  for (const url of new Set(notices.map(({ termsUrl }) => termsUrl)))
    await vscode.env.openExternal(vscode.Uri.parse(url));
  return acceptsNotices(findings);
}

function reportNothingNew(findings: readonly Finding[]): void {
  const connected = findings.filter((finding) => finding.connected).map(({ display }) => display);
  const message = connected.length
    ? `Everything found is connected: ${connected.join(', ')}.`
    : 'Nothing was found. Install and sign in to Claude Code, Codex or the Copilot CLI, start Ollama or LM Studio, or add an API key.';
  notify('Information', message, {
    'Add API Key': () => runCommand('addKey'),
    'Show Details': () => runCommand('showSubscriptions'),
  });
}

export async function discover({ session, lender }: Extension): Promise<void> {
  const { findings } = await vscode.window.withProgress(
    { location: vscode.ProgressLocation.Notification, title: 'Looking for plans, local models and keys' },
    () => lender.refreshModels().then(() => session.json<DiscoveryView>('GET', '/api/dashboard/discover')),
  );
  const fresh = findings.filter(({ found, connected }) => found && !connected);
  if (!fresh.length) return reportNothingNew(findings);

  const picked = await vscode.window.showQuickPick(grouped(fresh), {
    title: 'Found on this machine',
    placeHolder: 'Choose what to connect',
    canPickMany: true,
    ignoreFocusOut: true,
  });
  const wanted = picked?.flatMap(({ finding }) => finding ?? []) ?? [];
  if (!wanted.length || !(await acceptsNotices(wanted))) return;
  await session.json('POST', '/api/dashboard/providers', { names: wanted.map(({ name }) => name) });
  notify('Information', `Connected ${wanted.map(({ display }) => display).join(', ')}.`, {
    ...(wanted.length > 1 && { 'Set Fallback Order': () => runCommand('orderFallbacks') }),
    'Connect a Client': () => runCommand('connectClient'),
  });
}
