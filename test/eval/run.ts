/**
 * `npm run eval -- [SECTION...]` runs the files named SECTION.eval.ts under this folder, or all of them. Each prints
 * its figures, and sets a failing exit code when one misses its target.
 */
import { readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { pathToFileURL } from 'node:url';

const ENDING = '.eval.ts';
const files = readdirSync(import.meta.dirname, { recursive: true, encoding: 'utf8' }).filter((file) =>
  file.endsWith(ENDING),
);
const sections = new Map(files.sort().map((file) => [basename(file, ENDING), join(import.meta.dirname, file)]));
const wanted = process.argv.length > 2 ? process.argv.slice(2) : [...sections.keys()];

const unknown = wanted.find((name) => !sections.has(name));
if (unknown) {
  console.error(`There is no section "${unknown}". Choose from: ${[...sections.keys()].join(', ')}.`);
  process.exit(2);
}
for (const name of wanted) {
  console.log(`\n## ${name}\n`);
  await import(pathToFileURL(sections.get(name)!).href);
}
