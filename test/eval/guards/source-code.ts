import { hash } from 'node:crypto';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../report.ts';

const MODULES = join(ROOT, 'node_modules');

/** Source files from node_modules in an order that their names' hashes fix, without bundles and minified files. */
export function sampleSourceCode(megabytes: number) {
  const names = readdirSync(MODULES, { recursive: true, encoding: 'utf8' })
    .filter((name) => /\.[cm]?[jt]s$/.test(name))
    .map((name) => [hash('sha1', name), name] as const)
    .sort();
  const files: { name: string; text: string }[] = [];
  let size = 0;
  for (const [, name] of names) {
    const stats = statSync(join(MODULES, name));
    if (!stats.isFile() || stats.size > 200_000) continue;
    const text = readFileSync(join(MODULES, name), 'utf8');
    if (text.length > 200 * text.split('\n').length) continue;
    files.push({ name, text });
    size += text.length;
    if (size >= megabytes * 1e6) return files;
  }
  throw new Error(`node_modules holds less than ${megabytes} MB of source code.`);
}
