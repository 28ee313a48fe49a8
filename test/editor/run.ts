/** `npm run test:editor [NAME...]` packages the extension and tests that .vsix. A name is `host` or a test file's. */
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import Mocha from 'mocha';
import { runHostSuite } from './host-suite.ts';
import { packageExtension } from './package.ts';

const names = process.argv.slice(2);
const wanted = (name: string) => !names.length || names.includes(name);

await packageExtension();
let passed = !wanted('host') || (await runHostSuite());

if (!process.env.CODE_SERVER) {
  console.log('The tests that click through the editor did not run: they need CODE_SERVER. See docs/publishing.md.');
} else if (names.join() !== 'host') {
  const mocha = new Mocha({ timeout: 300_000, slow: 30_000, failZero: true });
  for (const file of await readdir(import.meta.dirname)) {
    if (file.endsWith('.test.ts') && wanted(file.replace('.test.ts', '')))
      mocha.addFile(join(import.meta.dirname, file));
  }
  await mocha.loadFilesAsync();
  passed = (await new Promise((resolve) => mocha.run(resolve))) === 0 && passed;
}
process.exitCode = passed ? 0 : 1;
