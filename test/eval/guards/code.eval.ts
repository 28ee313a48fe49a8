import { hash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { guardsWith } from '../../guards/support.ts';
import { detail, expectTarget } from '../report.ts';
import { sampleSourceCode } from './source-code.ts';

const MEGABYTES = 20;
const TRUE_VALUES = new Set(readFileSync(new URL('true-values.txt', import.meta.url), 'utf8').split(/\s/));

const { inspect } = guardsWith();
const files = sampleSourceCode(MEGABYTES);
const byType: Record<string, number> = {};
let wrong = 0;
let flagged = 0;
for (const { name, text } of files) {
  const { findings, injection } = inspect(text);
  for (const { type, start, end } of findings) {
    byType[type] = (byType[type] ?? 0) + 1;
    if (TRUE_VALUES.has(hash('sha256', text.slice(start, end)).slice(0, 10))) continue;
    wrong++;
    detail(type, text.slice(start, end), text.slice(Math.max(0, start - 40), end + 20), name);
  }
  if (injection.flagged) flagged++;
  if (injection.score >= 30) detail(injection, name);
}

console.log(`Found in ${files.length} files, ${MEGABYTES} MB:`, byType);
console.log(`False or unlabelled: ${wrong}, ${(wrong / MEGABYTES).toFixed(2)} per MB`);
console.log(`Flagged as injection, read as documents: ${flagged} files`);
expectTarget(wrong < MEGABYTES, 'under 1 false finding per MB');
