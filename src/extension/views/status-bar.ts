import * as vscode from 'vscode';
import type { Session } from '../session.ts';
import { type Status, statusOf } from './status.ts';

const LINKS = { Overview: 'showOverview', Wallet: 'showWallet', Audit: 'showAudit', Log: 'showLog' };

function tooltipOf({ notes, pools }: Status): vscode.MarkdownString {
  const tooltip = new vscode.MarkdownString('**LLM Gateway**\n\n');
  tooltip.isTrusted = { enabledCommands: Object.values(LINKS).map((name) => `llmGateway.${name}`) };
  for (const note of notes) tooltip.appendText(note).appendMarkdown('\n\n');
  if (pools.length) tooltip.appendMarkdown('| Plan | Quota | |\n|:-|-:|:-|\n');
  for (const row of pools) {
    for (const cell of row) tooltip.appendMarkdown('| ').appendText(`${cell.replace(/[|\s]+/g, ' ')}  `);
    tooltip.appendMarkdown('|\n');
  }
  const links = Object.entries(LINKS).map(([label, name]) => `[${label}](command:llmGateway.${name})`);
  return tooltip.appendMarkdown(`\n---\n\n${links.join(' · ')}`);
}

export function showStatusBar(session: Session): vscode.Disposable {
  // With a priority, passing messages appear after the item and do not push it about.
  const item = vscode.window.createStatusBarItem('llmGateway.model', vscode.StatusBarAlignment.Left, 1);
  item.name = 'LLM Gateway';
  session.watch(['state', 'active', 'settings', 'models', 'wallet', 'calls'], (snapshot) => {
    const status = statusOf(snapshot, Date.now());
    item.text = `$(${status.icon}) ${status.label}`;
    item.tooltip = tooltipOf(status);
    item.command = `llmGateway.${status.command}`;
    item.backgroundColor = status.alarm ? new vscode.ThemeColor('statusBarItem.errorBackground') : undefined;
    item.accessibilityInformation = { label: `LLM Gateway: ${status.label}`, role: 'button' };
  });
  item.show();
  return item;
}
