/** `npm run bench -- guards`: the time of both scans, and of all that the guards do to a request. */
import { scanText } from '../../src/guards/injection/scan.ts';
import { createDetector } from '../../src/guards/pii/detect.ts';
import { sampleSourceCode } from '../eval/guards/source-code.ts';
import { readRows } from '../eval/report.ts';
import { HOSTILE } from '../guards/hostile.ts';
import { DATABASE_URL, guardsWith, toolResult } from '../guards/support.ts';

/** The mean over the inputs of each one's best time, which a busy machine disturbs least. */
function bestMs<Input>(inputs: readonly Input[], runs: number, makeWork: () => (input: Input) => unknown): number {
  const best = inputs.map(() => Number.POSITIVE_INFINITY);
  for (let run = 0; run < runs; run++) {
    const work = makeWork();
    inputs.forEach((input, at) => {
      const began = performance.now();
      work(input);
      best[at] = Math.min(best[at]!, performance.now() - began);
    });
  }
  return best.reduce((sum, ms) => sum + ms) / inputs.length;
}

const detect = createDetector({ terms: [], patterns: {}, allow: [] });
const bothScans = () => (text: string) => [detect(text), scanText(text, true)];

/** For a new caller who has shown a secret, so that the search for its repeats runs too. */
function screening() {
  const { screenMessages } = guardsWith();
  screenMessages(toolResult(DATABASE_URL));
  return (text: string) => screenMessages(toolResult(text));
}

/** Parsed from JSON, as a request's texts are. */
const piecesOf = (text: string, size: number): string[] =>
  Array.from({ length: Math.floor(text.length / size) }, (_, at) =>
    JSON.parse(JSON.stringify(text.slice(at * size, (at + 1) * size))),
  );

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
    const [scans, all] = [bothScans, screening].map((work) => bestMs(pieces, 12, work)) as [number, number];
    return {
      input,
      'scans, ms per 10 KB': scans.toFixed(3),
      'scans, MB/s': Math.round(10 / scans),
      'with redaction, ms': all.toFixed(3),
    };
  }),
);

const history = [DATABASE_URL, ...inputs['source code'].slice(0, 100)].map(toolResult);
const { screenMessages } = guardsWith();
const resent = bestMs([history], 200, () => (messages) => screenMessages(...messages));
console.log(`1 MB of history, seen before: ${resent.toFixed(3)} ms`);

console.table(
  Object.entries(HOSTILE).map(([hostile, make]) => {
    const [small, large] = [make(250_000), make(1_000_000)].map((text) => bestMs([text], 2, screening).toFixed(1));
    return { hostile, 'ms for 250 KB': small, 'ms for 1 MB': large };
  }),
);
