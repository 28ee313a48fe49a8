import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

export const ROOT = join(import.meta.dirname, '../..');

/** The rows of a public data set, from the folder in `EVAL_DATA`. */
export function readRows(name: string): any[] {
  const file = join(process.env.EVAL_DATA ?? join(ROOT, '../shared/data'), name);
  if (!existsSync(file)) throw new Error(`${file} is missing. The docs name the source of each data set.`);
  return readFileSync(file, 'utf8')
    .split('\n')
    .filter((line) => line.trim())
    .map((line) => JSON.parse(line));
}

export const percent = (part: number, whole: number) => `${((100 * part) / whole).toFixed(1)}%`;

export function expectTarget(isMet: boolean, target: string) {
  if (isMet) return;
  console.log(`Missed: ${target}`);
  process.exitCode = 1;
}

/** With `EVAL_DETAILS=1`, shows a case that went wrong. */
export function detail(...facts: unknown[]) {
  if (process.env.EVAL_DETAILS) console.log(...facts.map((fact) => JSON.stringify(fact)));
}
