/** Compression of real tool output, counted by o200k, which is not the tokeniser that the gateway itself counts by. */
import { readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import { compress } from '../../../src/savings/index.ts';
import { resultsOf, session, toolTurn } from '../../savings/support.ts';
import { detail, expectTarget, percent } from '../report.ts';
import type { Recorded } from './record.ts';

/** Written apart from the compressor's own patterns. */
const ERROR_LINE = /error|fail|fatal|panicked|not ok|^\s*\d+\) |^E |[×✖]/i;
const PATH = /[\w.-]+(?:\/[\w.-]+)+\.[a-z]+/g;
const FOLDER = join(import.meta.dirname, 'recordings');

/** Each recording is one conversation of an agent's, whose system prompt alone would be past the minimum. */
async function measure(file: string) {
  const recorded: Recorded[] = JSON.parse(readFileSync(join(FOLDER, file), 'utf8'));
  const request = session(
    recorded.flatMap(({ command, output }, at) => toolTurn(`call_${at}`, output, 'bash', { command })),
  );
  const sentIn = async (mode: 'dedupe' | 'output') =>
    resultsOf((await compress(request, mode, { minTokens: 0 }, {})).request);
  const [dedupe, output] = [await sentIn('dedupe'), await sentIn('output')];

  const plain = stripVTControlCharacters(resultsOf(request).join('\n'));
  const errors = plain.split(/[\r\n]/).filter((line) => ERROR_LINE.test(line));
  const essentials = [...new Set([...errors.map((line) => line.trim()), ...(plain.match(PATH) ?? [])])];
  const lost = [dedupe, output].flatMap((results) => {
    const sent = stripVTControlCharacters(results.join('\n'));
    return essentials.filter((each) => !sent.includes(each));
  });
  const steps = recorded.map((step, at) => {
    detail(step.command, countTokens(step.output), countTokens(output[at]!), output[at]);
    const tokens = [step.output, dedupe[at]!, output[at]!].map((text) => countTokens(text));
    return { groups: [step.kind, basename(file, '.json'), 'all'], tokens };
  });
  return { steps, essentials, lost };
}

const files = readdirSync(FOLDER).sort();
const measured = await Promise.all(files.map(measure));
const steps = measured.flatMap(({ steps }) => steps);
const tokensOf = (group: string, at: number) =>
  steps.reduce((sum, { groups, tokens }) => sum + (groups.includes(group) ? tokens[at]! : 0), 0);

console.log('| Output | Tokens | `dedupe` leaves | `output` leaves |\n|-|-|-|-|');
for (const group of ['build', 'test', 'git', ...files.map((file) => basename(file, '.json')), 'all']) {
  const shares = [1, 2].map((at) => percent(tokensOf(group, at), tokensOf(group, 0)));
  console.log(`| ${group} | ${tokensOf(group, 0)} | ${shares.join(' | ')} |`);
}
const lost = measured.flatMap(({ lost }) => lost);
console.log(
  `\n${lost.length} of ${measured.flatMap(({ essentials }) => essentials).length} error lines and paths lost`,
);
expectTarget(!lost.length, `every error line and path is kept; lost: ${lost.join(' | ')}`);
expectTarget(tokensOf('all', 2) <= tokensOf('all', 0) / 2, 'half the tokens');
