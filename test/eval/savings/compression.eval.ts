/** Compression of real tool output, counted by o200k, which is not the tokeniser that the gateway itself counts by. */
import { stripVTControlCharacters } from 'node:util';
import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import { compress } from '../../../src/savings/index.ts';
import { resultsOf, session, toolTurn } from '../../savings/support.ts';
import { detail, expectTarget, percent } from '../report.ts';
import { record } from './recording.ts';

/** Written apart from the compressor's own patterns. */
const ERROR_LINE = /error|fail|fatal|not ok|^\s*\d+\) |[×✖]/i;
const PATH = /[\w.-]+(?:\/[\w.-]+)+\.[a-z]+/g;

const recorded = record();
const request = session(
  recorded.flatMap(({ command, output }, at) => toolTurn(`call_${at}`, output, 'bash', { command })),
);
const originals = recorded.map(({ output }) => output);
const tokens = (texts: string[]) => texts.reduce((sum, text) => sum + countTokens(text), 0);
const plain = stripVTControlCharacters(originals.join('\n'));
const errorLines = [...new Set(plain.split(/[\r\n]/).map((line) => line.trim()))].filter((line) =>
  ERROR_LINE.test(line),
);
const paths = [...new Set(plain.match(PATH))];

console.log('| Mode | Builds | Tests | Git | All | Error lines kept | Paths kept |\n|-|-|-|-|-|-|-|');
const ofKind = (texts: string[], kind: string) =>
  texts.filter((_, at) => kind === 'all' || recorded[at]!.kind === kind);
const KINDS = ['build', 'test', 'git', 'all'];
console.log(`| Tokens as recorded | ${KINDS.map((kind) => tokens(ofKind(originals, kind))).join(' | ')} | | |`);
for (const mode of ['dedupe', 'output'] as const) {
  const results = resultsOf((await compress(request, mode, { minTokens: 700 }, {})).request);
  const sent = stripVTControlCharacters(results.join('\n'));
  const shares = KINDS.map((kind) => percent(tokens(ofKind(results, kind)), tokens(ofKind(originals, kind))));
  const kept = [errorLines, paths].map(
    (list) => `${list.filter((each) => sent.includes(each)).length} of ${list.length}`,
  );
  console.log(`| \`${mode}\` leaves | ${[...shares, ...kept].join(' | ')} |`);
  const lost = [...errorLines, ...paths].filter((each) => !sent.includes(each));
  expectTarget(!lost.length, `every error line and path is kept; lost: ${lost.join(' | ')}`);
  if (mode !== 'output') continue;
  expectTarget(tokens(results) <= tokens(originals) / 2, 'half the tokens');
  for (const [at, { command, output }] of recorded.entries())
    detail(command, tokens([output]), tokens([results[at]!]), results[at]);
}
