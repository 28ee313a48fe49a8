/**
 * Time to the first token, three ways in turn: through the built gateway, from the warm CLI driven directly, and from
 * the CLI started for the call. `npm run bench -- bridges [runs] [kind...]`, after a build and `npm ci` in test/real.
 */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { rm } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { bridgeEntries, KINDS, type Kind, MODELS } from '../real/support/bridges.ts';
import { oneShot } from '../real/support/one-shot.ts';
import { program, sealedEnv } from '../real/support/programs.ts';
import { serveCli } from '../support/cli.ts';
import { scratchDir } from '../support/gateway.ts';
import { startUpstream } from '../support/upstream.ts';
import { driveDirectly, TOKEN, timeToToken } from './direct-clis.ts';
import { median } from './measure.ts';

const [runs = '15', ...chosen] = process.argv.slice(2);
/** Lets spares start and processes end, as the pause between a person's calls would. */
const PAUSE_MS = 1000;

const [upstream, home] = await Promise.all([startUpstream(() => TOKEN), scratchDir()]);
const env = sealedEnv(home);
const gateway = await serveCli(home, { providers: bridgeEntries(upstream.url) }, { env });

async function throughGateway(kind: Kind, prompt: string) {
  const start = performance.now();
  const messages = [{ role: 'user' as const, content: prompt }];
  let first = Number.NaN;
  for await (const chunk of await gateway.openai.chat.completions.create({
    model: MODELS[kind],
    messages,
    stream: true,
  })) {
    if (chunk.choices[0]?.delta.content) first ||= performance.now() - start;
  }
  return first;
}

async function startedForTheCall(kind: Kind, prompt: string) {
  const command = oneShot(kind, upstream.url, prompt);
  const start = performance.now();
  const child = spawn(program(kind), command.args, {
    cwd: home,
    env: { ...env, ...command.env },
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  return (await Promise.all([timeToToken(child.stdout, start), once(child, 'close')]))[0];
}

try {
  const rows = [];
  for (const kind of chosen.length ? (chosen as Kind[]) : KINDS) {
    const direct = await driveDirectly(kind, upstream.url, home);
    const ways = [throughGateway, (_: Kind, prompt: string) => direct.ask(prompt), startedForTheCall];
    const times: number[][] = ways.map(() => []);
    // The first round warms up.
    for (let run = 0; run <= Number(runs); run++) {
      for (const [at, way] of ways.entries()) {
        times[at]!.push(await way(kind, `Question ${run}.`));
        await sleep(PAUSE_MS);
      }
    }
    direct.stop();
    const [through, warm, cold] = times.map((each) => Math.round(median(each.slice(1)))) as [number, number, number];
    rows.push({
      kind,
      'gateway ms': through,
      'warm CLI ms': warm,
      'new CLI ms': cold,
      'added ms': through - warm,
      'times sooner': Number((cold / through).toFixed(1)),
    });
  }
  console.table(rows);
} finally {
  await Promise.all([gateway.kill('SIGTERM'), upstream.close()]);
  await rm(home, { recursive: true, force: true, maxRetries: 3 });
}
