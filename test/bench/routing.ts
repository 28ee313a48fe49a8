/** The routing simulation over many seeds, and the CPU time of routing and saving: `npm run bench -- routing [seeds]`. */
import { collect } from '../../src/core/answer.ts';
import { OWNER_CALLER } from '../../src/core/caller.ts';
import { promptRequest, textMessage } from '../../src/core/request.ts';
import { classify } from '../../src/routing/index.ts';
import { requestKey } from '../../src/savings/cache/key.ts';
import { compress } from '../../src/savings/index.ts';
import {
  errors,
  failed,
  MODELS,
  type Outcome,
  type Scenario,
  shareOfBest,
  simulate,
  sum,
} from '../routing/simulation.ts';
import { PLAN, provider, rig, summary } from '../routing/support.ts';
import { lines, session, toolTurn } from '../savings/support.ts';

const seeds = Array.from({ length: Number(process.argv[2] ?? 20) }, (_, at) => at + 1);

async function report(
  label: string,
  scenario: Omit<Scenario, 'seed'>,
  figures: Record<string, (run: Outcome[]) => number>,
) {
  const runs: Outcome[][] = [];
  for (const seed of seeds) runs.push(await simulate({ ...scenario, seed }));
  const cells = Object.entries(figures).map(([name, figure]) => {
    const values = runs.map(figure);
    const [mean, least, most] = [sum(values) / values.length, Math.min(...values), Math.max(...values)];
    return `${name} ${mean.toFixed(1)} (${least.toFixed(0)} to ${most.toFixed(0)})`;
  });
  console.log(label.padEnd(34), cells.join('   '));
}

const value = {
  'calls 1-500': (run: Outcome[]) => 100 * shareOfBest(run.slice(0, 500)),
  'calls 501-1000': (run: Outcome[]) => 100 * shareOfBest(run.slice(500)),
  'good %': (run: Outcome[]) => 100 - failed(run.slice(500)) / 5,
};
console.log('Success per cost, in % of the best possible choice: mean (range)');
for (const strategy of ['auto', 'chain', 'bargain']) await report(strategy, { strategy, calls: 1000 }, value);
const models = MODELS.map((model) => (model.name === 'weak' ? { ...model, price: 0.2 } : model));
await report('auto, weak at $0.20', { strategy: 'auto', calls: 1000, models }, value);
await report(
  'auto, weak at $0.20, tolerance 1',
  { strategy: 'auto', calls: 1000, models, learner: { tolerance: 1 } },
  value,
);

console.log('\nUnder quotas, of 500 calls');
for (const strategy of ['auto', 'chain', ...MODELS.map(({ name }) => name)]) {
  await report(strategy, { strategy, calls: 500, quotas: true }, { errors, 'errors or bad answers': failed });
}

async function time(label: string, work: (at: number) => unknown, rounds = 20_000) {
  for (let at = 0; at < rounds; at++) await work(at);
  const before = process.cpuUsage();
  for (let at = 0; at < rounds; at++) await work(at);
  const { user, system } = process.cpuUsage(before);
  console.log(label.padEnd(50), `${((user + system) / rounds).toFixed(1)} µs`);
}

console.log('\nCPU time a call');
const many = Array.from({ length: 400 }, (_, at) => ({
  name: `model-${at}`,
  price: { input: at + 1, output: at + 1 },
}));
const world = rig([provider('work', ['large']), provider('plan', ['a', 'b', 'c'], PLAN), provider('shop', many)]);
world.history.push(...Array.from({ length: 5000 }, () => summary({ model: 'plan/a' })));
const target = await world.target('work/large');
const request = promptRequest('work/large', 'What is the capital of France?');
const { signal } = new AbortController();
const open = () => target.provider.chat!(request, {} as any);
const long = 'The quick brown fox jumps over the lazy dog. '.repeat(5000);
const turns = Array.from({ length: 75 }, (_, at) => textMessage(at % 2 ? 'assistant' : 'user', long.slice(0, 2900)));

await time('classify a short prompt', () => classify(promptRequest('auto', 'What is the capital of France?')));
await time('classify a prompt of 225 KB', () => classify(promptRequest('auto', long)));
await time('route a named model', () =>
  world.router.route({ request, caller: OWNER_CALLER, task: 'chat', operation: 'chat' }),
);
await time('route auto among 404 models', () => world.route('auto'));
await time('the same for an agent turn of 75 messages', () => world.route('auto', { request: { messages: turns } }));
await time('admit and settle, with no budget', async () =>
  (await world.wallet.admit(target, OWNER_CALLER, request)).settle({ served: true, cost: 0 }),
);
await time('read an answer directly', () => collect(open()));
await time('the same through the dispatcher', async () => collect(await world.dispatcher.send(target, signal, open)));
await time('learn from 5,000 calls in memory', () => world.learn(), 20);

const output = (turn: number, rows: number) =>
  lines(rows, (at) => (at % 9 ? `  ✔ handles case ${turn} of ${at}` : `src/part${at}.ts: warning ${turn * at}`));
const agent = (turns: number, rows: number) =>
  session(Array.from({ length: turns }, (_, at) => toolTurn(`call_${at}`, output(at, rows))).flat());
const resent = agent(40, 200);
const limits = { minTokens: 700, budgetTokens: 50_000 };
await time('cache key of a resent history of 240 KB', () => requestKey('scope', resent), 2000);
for (const mode of ['dedupe', 'output', 'outline', 'budget'] as const) {
  await time(`${mode}: the same history`, () => compress(resent, mode, limits, {}), 200);
}
await time('output: a new result of 6 KB', () => compress(agent(1, 200), 'output', limits, {}), 100);
await time('output: a new result of 600 KB', () => compress(agent(1, 20_000), 'output', limits, {}), 2);
