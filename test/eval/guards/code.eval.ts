import { guardsWith } from '../../guards/support.ts';
import { detail, expectTarget } from '../report.ts';
import { sampleSourceCode } from './source-code.ts';

const MEGABYTES = 20;

const { inspect } = guardsWith();
const files = sampleSourceCode(MEGABYTES);
const byType: Record<string, number> = {};
let total = 0;
let flagged = 0;
for (const { name, text } of files) {
  const { findings, injection } = inspect(text);
  for (const { type, start, end } of findings) {
    byType[type] = (byType[type] ?? 0) + 1;
    total++;
    detail(type, text.slice(start, end), text.slice(Math.max(0, start - 40), end + 20), name);
  }
  if (injection.flagged) flagged++;
  if (injection.score >= 30) detail(injection, name);
}

// Every finding counts as false here, also an author's real address.
console.log(
  `${files.length} files, ${MEGABYTES} MB: ${total} findings, ${(total / MEGABYTES).toFixed(2)} per MB`,
  byType,
);
console.log(`Flagged as injection, read as documents: ${flagged} files`);
expectTarget(total < MEGABYTES, 'under 1 finding per MB');
