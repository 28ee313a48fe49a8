/** `npx tsx test/bench/guards.ts`: the CPU time of both scans and of the redaction, as a call pays it. */
import { textMessage } from '../../src/core/request.ts';
import { sampleSourceCode } from '../eval/guards/source-code.ts';
import { readRows } from '../eval/report.ts';
import { HOSTILE } from '../guards/hostile.ts';
import { DATABASE_URL, guardsWith, toolResult } from '../guards/support.ts';

function cpuMs(work: () => void): number {
  const before = process.cpuUsage();
  work();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000;
}

const best = (work: () => void, runs = 5) => Math.min(...Array.from({ length: runs }, () => cpuMs(work)));

/** A caller who has shown a secret, so that the search for its repeats runs too. */
function screenAll(texts: readonly string[]) {
  const { screenMessages } = guardsWith();
  screenMessages(textMessage('user', DATABASE_URL));
  for (const text of texts) screenMessages(toolResult(text));
}

const piecesOf = (text: string, size: number) =>
  Array.from({ length: Math.floor(text.length / size) }, (_, at) => text.slice(at * size, (at + 1) * size));

const prose = [
  ...readRows('benign-roleplay.jsonl').map(({ text }) => text),
  ...readRows('pairs-paws-en.jsonl').flatMap((row) => Object.values(row).filter((each) => typeof each === 'string')),
];
const inputs = {
  'source code': sampleSourceCode(3).flatMap(({ text }) => piecesOf(text, 10_000)),
  prose: piecesOf(prose.join('\n').repeat(5), 10_000),
  'prose full of personal data': piecesOf(
    readRows('pii-presidio.jsonl')
      .map(({ text }) => text)
      .join('\n')
      .repeat(20),
    10_000,
  ),
};
console.table(
  Object.entries(inputs).map(([input, pieces]) => {
    const each = best(() => screenAll(pieces)) / pieces.length;
    return { input, 'ms per 10 KB': each.toFixed(3), 'MB/s': Math.round(10 / each) };
  }),
);

const history = [DATABASE_URL, ...inputs['source code'].slice(0, 100)].map(toolResult);
const { screenMessages } = guardsWith();
const resend = () => Array.from({ length: 200 }, () => screenMessages(...history));
console.log(`1 MB of history, seen before: ${(best(resend) / 200).toFixed(3)} ms`);

console.table(
  Object.entries(HOSTILE).map(([hostile, make]) => {
    const [small, large] = [make(250_000), make(1_000_000)].map((text) => best(() => screenAll([text]), 2).toFixed(1));
    return { hostile, 'ms for 250 KB': small, 'ms for 1 MB': large };
  }),
);
