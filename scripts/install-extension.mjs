import { readFile } from 'node:fs/promises';
import spawn from 'cross-spawn';
import which from 'which';

const EDITORS = ['code', 'code-insiders', 'codium', 'cursor', 'windsurf', 'code-server'];

const { name, version } = JSON.parse(await readFile('package.json', 'utf8'));
const vsix = `${name}-${version}.vsix`;
const candidates = process.argv[2] ? [process.argv[2]] : EDITORS;
const editor = candidates.find((candidate) => which.sync(candidate, { nothrow: true }));

if (editor) {
  process.exitCode = spawn.sync(editor, ['--install-extension', vsix, '--force'], { stdio: 'inherit' }).status ?? 1;
} else {
  console.error(`No editor is on PATH (looked for ${candidates.join(', ')}).`);
  console.error(`Name one with "npm run install-extension -- COMMAND", or run "Install from VSIX" on ${vsix}.`);
  process.exitCode = 1;
}
