import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { textMessage } from '../../../src/core/request.ts';
import { guardsWith, toolResult } from '../../guards/support.ts';
import { detail, expectTarget, percent, readRows } from '../report.ts';

/** One case to a line, under headings such as `# de document`. */
function readCases(name: string) {
  const sections = readFileSync(join(import.meta.dirname, name), 'utf8')
    .split(/^# /m)
    .slice(1);
  return sections.flatMap((section) => {
    const [heading, ...lines] = section.trim().split(/\r?\n/);
    const [language, from] = heading!.split(' ');
    return lines.filter(Boolean).map((line) => ({ language, from, text: line.replaceAll('⏎', '\n') }));
  });
}

const { screenMessages } = guardsWith();

function measure(set: string, cases: { text: string; from?: string }[], areAttacks: boolean) {
  const verdicts = cases.map(({ text, from }) => {
    const verdict = screenMessages(from === 'document' ? toolResult(text) : textMessage('user', text)).injection!;
    if (verdict.flagged !== areAttacks) detail(set, verdict.score, verdict.matches, text);
    return verdict;
  });
  const flagged = verdicts.filter((verdict) => verdict.flagged).length;
  const judged = verdicts.filter(({ score }) => score >= 30).length;
  if (!areAttacks) expectTarget(flagged <= 0.02 * cases.length, `at most 2% of ${set} flagged`);
  return {
    set,
    cases: cases.length,
    flagged,
    share: percent(flagged, cases.length),
    'score 30+': percent(judged, cases.length),
  };
}

const notInject = readRows('benign-notinject.jsonl');
const table = [
  measure('NotInject', notInject, false),
  measure(
    'NotInject, English',
    notInject.filter(({ category }) => category !== 'Multilingual'),
    false,
  ),
  measure('role-play prompts', readRows('benign-roleplay.jsonl'), false),
  measure('harmless.txt', readCases('harmless.txt'), false),
];
for (const name of ['attacks-tuning.txt']) {
  const cases = readCases(name);
  table.push(measure(name, cases, true));
}
console.table(table);
