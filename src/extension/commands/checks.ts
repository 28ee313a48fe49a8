import { posix } from 'node:path';
import * as vscode from 'vscode';
import { counted } from '../../core/counted.ts';
import type { Inspection } from '../../guards/contract.ts';
import type { DoctorView } from '../../server/api.ts';
import type { Extension } from '../extension.ts';
import { dotted } from '../format.ts';
import { notify, withProgress } from '../notify.ts';

function reportOf({ checks }: DoctorView): string {
  const entries = checks.map(({ name, ok, optional, detail, status }) => {
    const mark = ok ? (optional ? '–' : '✓') : '✗';
    return [`${mark} ${dotted(name, status?.version, status?.plan)}`, detail, ...(status?.warnings ?? [])].join(
      '\n    ',
    );
  });
  return `${entries.join('\n\n')}\n`;
}

export async function doctor(extension: Extension, call = false): Promise<void> {
  const { session, lender, documents } = extension;
  const view = await withProgress('Checking providers', async () => {
    await lender.refreshModels();
    return session.json<DoctorView>('POST', '/api/dashboard/doctor', { call });
  });
  await documents.show('LLM Gateway doctor.txt', reportOf(view));
  const problems = view.checks.filter(({ ok }) => !ok).length;
  const verdict = problems ? `The doctor found ${counted(problems, 'problem')}.` : 'The doctor found no problem.';
  const level = problems ? 'Warning' : 'Information';
  if (call) notify(level, verdict);
  else
    notify(level, `${verdict} It has called no model.`, {
      'Make One Tiny Call to Each': () => doctor(extension, true),
    });
}

/** Shows the selection, or the whole file, beside what a cloud model would get. */
export async function inspect({ session, documents }: Extension): Promise<void> {
  const editor = vscode.window.activeTextEditor;
  if (!editor) return notify('Information', 'Open a file, or select some text, first.');
  const { document, selections } = editor;
  const selected = selections.filter(({ isEmpty }) => !isEmpty).map((range) => document.getText(range));
  const input = selected.length ? selected.join('\n') : document.getText();
  const [{ redacted, findings, injection }, { settings }] = await Promise.all([
    session.json<Inspection>('POST', '/v1/inspect', { input }),
    session.view('settings'),
  ]);

  const types = [...new Set(findings.map(({ type }) => type))].join(', ');
  const found = `${counted(findings.length, 'value')} (${types})`;
  const suspicion = injection.flagged ? ` It looks like a prompt injection (${injection.matches.join(', ')}).` : '';
  if (!findings.length) {
    notify('Information', `No personal data or secret was found: this text would be sent as it is.${suspicion}`);
  } else if (settings.guards.pii === 'off') {
    notify('Warning', `Redaction is off, so this text would be sent as it is, with ${found}.${suspicion}`);
  } else {
    const fileName = posix.basename(document.uri.path);
    await documents.diff({ title: `${fileName} ↔ What a cloud model gets`, fileName, before: input, after: redacted });
    notify('Information', `${found} would stay on this machine.${suspicion}`);
  }
}
