/** The semantic cache in a whole gateway, with a real all-MiniLM-L6-v2. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { EMBEDDING_MODEL, startOllama } from '../../real/local-model-server.ts';
import { startTestGateway } from '../../support/gateway.ts';
import { detail, expectTarget, percent, readRows } from '../report.ts';

interface Pair {
  a: string;
  b: string;
  same: boolean;
}

const questions = readFileSync(join(import.meta.dirname, 'questions.txt'), 'utf8')
  .split(/\r?\n/)
  .filter((line) => line && !line.startsWith('#'))
  .map((line): Pair => {
    const [a, b] = line.split(/ [=≠] /);
    return { a: a!, b: b!, same: line.includes(' = ') };
  });

const ollama = await startOllama();
const gateway = await startTestGateway({
  providers: { ollama: { kind: 'ollama', baseUrl: ollama.url } },
  cache: { semantic: true, embeddingModel: `ollama/${EMBEDDING_MODEL}` },
});

/** Each pair has a system prompt of its own, so that it meets no other. */
async function hits({ a, b }: Pair, system: string) {
  let outcome: string | null = null;
  for (const content of [a, b]) {
    const messages = [
      { role: 'system', content: system },
      { role: 'user', content },
    ];
    const response = await gateway.request('POST', '/v1/chat/completions', { model: 'echo', temperature: 0, messages });
    if (!response.ok) throw new Error(await response.text());
    await response.text();
    outcome = response.headers.get('x-gateway-cache');
  }
  return outcome === 'semantic' || outcome === 'hit';
}

async function similar({ a, b }: Pair) {
  const { data } = await gateway.openai.embeddings.create({ model: `ollama/${EMBEDDING_MODEL}`, input: [a, b] });
  return data[0]!.embedding.reduce((sum, value, at) => sum + value * data[1]!.embedding[at]!, 0) >= 0.9;
}

async function measure(name: string, pairs: Pair[], matches: (pair: Pair, scope: string) => Promise<boolean>) {
  const matched: Pair[] = [];
  for (const [at, pair] of pairs.entries()) if (await matches(pair, `${name} ${at}`)) matched.push(pair);
  const count = (same: boolean) =>
    [matched, pairs].map((list) => list.filter((pair) => pair.same === same).length) as [number, number];
  const cell = ([part, whole]: [number, number]) => `${part} of ${whole} (${percent(part, whole)})`;
  console.log(`| ${name} | ${cell(count(false))} | ${cell(count(true))} |`);
  const wrong = matched.filter(({ same }) => !same);
  return { wrong, share: wrong.length / count(false)[1] };
}

try {
  const paws = readRows('pairs-paws-en.jsonl');
  // The cache would not wait for the model to load.
  await similar(paws[0]);
  console.log('| Pairs | Different meaning, hit | Same meaning, hit |\n|-|-|-|');
  const onPaws = await measure('PAWS', paws, hits);
  await measure('PAWS, first 100, similarity alone', paws.slice(0, 100), similar);
  const everyday = await measure('Questions', questions, hits);
  await measure('Questions, similarity alone', questions, similar);
  for (const { a, b } of [...onPaws.wrong, ...everyday.wrong]) detail(a, b);
  const count = async (query: string) => (await gateway.json('GET', `/api/dashboard/calls?${query}`)).total;
  const failed = (await count('')) - (await count('status=ok'));
  expectTarget(!failed, `every embedding succeeds; ${failed} failed or timed out, and count as misses`);
  expectTarget(onPaws.share <= 0.01, 'at most 1% of the different-meaning PAWS pairs hit');
} finally {
  await gateway.close();
  await ollama.close();
}
