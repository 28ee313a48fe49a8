import type { CallRecord } from '../core/call.ts';
import type { BreakerState } from '../routing/contract.ts';

/** Totals since this process started, in Prometheus's text format. */
export interface Metrics {
  count(active: number, ended?: CallRecord): void;
  render(breakers: Readonly<Record<string, BreakerState>>): string;
}

interface Tally {
  readonly calls: Record<CallRecord['status'], number>;
  /** Calls that took at most each of `BUCKETS`. */
  readonly within: number[];
  input: number;
  output: number;
  cost: number;
  cacheHits: number;
  redacted: number;
  flagged: number;
  seconds: number;
}

type Sample = readonly [suffix: string, labels: Readonly<Record<string, string>>, value: number];

const BUCKETS = [0.1, 0.5, 1, 2.5, 5, 10, 30, 60, 300, Infinity];
/** Callers choose model names, so the number of series needs a bound. */
const MAX_MODELS = 200;

export function createMetrics(): Metrics {
  const tallies = new Map<string, Tally>();
  let inFlight = 0;

  function tallyOf({ model, billing }: CallRecord): Tally {
    const name = billing && (tallies.has(model) || tallies.size < MAX_MODELS) ? model : 'other';
    let tally = tallies.get(name);
    if (!tally) {
      const calls = { ok: 0, error: 0, blocked: 0, cancelled: 0 };
      tally = {
        calls,
        within: BUCKETS.map(() => 0),
        input: 0,
        output: 0,
        cost: 0,
        cacheHits: 0,
        redacted: 0,
        flagged: 0,
        seconds: 0,
      };
      tallies.set(name, tally);
    }
    return tally;
  }

  const byModel = (samples: (tally: Tally) => Sample[]): Sample[] =>
    [...tallies].flatMap(([model, tally]) =>
      samples(tally).map(([suffix, labels, value]): Sample => [suffix, { model, ...labels }, value]),
    );
  const counter = (name: string, help: string, value: (tally: Tally) => number): string =>
    family(
      name,
      'counter',
      help,
      byModel((tally) => [['', {}, value(tally)]]),
    );

  return {
    count(active, call) {
      inFlight = active;
      if (!call) return;
      const [tally, seconds] = [tallyOf(call), call.durationMs / 1000];
      tally.calls[call.status]++;
      tally.input += call.inputTokens;
      tally.output += call.outputTokens;
      tally.cost += call.cost ?? 0;
      tally.cacheHits += Number(call.cache === 'hit' || call.cache === 'semantic');
      tally.redacted += call.redacted;
      tally.flagged += Number(call.flagged);
      tally.seconds += seconds;
      for (const [at, bound] of BUCKETS.entries())
        tally.within[at] = (tally.within[at] ?? 0) + Number(seconds <= bound);
    },
    render: (breakers) =>
      [
        family('calls_in_flight', 'gauge', 'Calls under way.', [['', {}, inFlight]]),
        family(
          'calls_total',
          'counter',
          'Finished calls.',
          byModel(({ calls }) => Object.entries(calls).map(([status, count]) => ['', { status }, count])),
        ),
        family('call_duration_seconds', 'histogram', 'From request to last token.', byModel(histogram)),
        counter('input_tokens_total', 'Tokens of prompts.', ({ input }) => input),
        counter('output_tokens_total', 'Tokens of answers.', ({ output }) => output),
        counter('cost_dollars_total', 'US dollars, where the price is known.', ({ cost }) => cost),
        counter('cache_hits_total', 'Calls answered from the cache.', ({ cacheHits }) => cacheHits),
        counter('redacted_values_total', 'Distinct values found in each call.', ({ redacted }) => redacted),
        counter('flagged_calls_total', 'Calls that a guard flagged.', ({ flagged }) => flagged),
        family(
          'breaker_open',
          'gauge',
          '1 while a model is skipped.',
          Object.entries(breakers).map(([model, state]) => ['', { model }, Number(state === 'open')]),
        ),
        family('resident_memory_bytes', 'gauge', 'Memory of the process.', [['', {}, process.memoryUsage.rss()]]),
      ].join(''),
  };
}

function histogram({ within, seconds }: Tally): Sample[] {
  const buckets = within.map(
    (count, at): Sample => ['_bucket', { le: String(BUCKETS[at]).replace('Infinity', '+Inf') }, count],
  );
  return [...buckets, ['_sum', {}, seconds], ['_count', {}, within.at(-1) ?? 0]];
}

function family(shortName: string, type: string, help: string, samples: readonly Sample[]): string {
  const name = `llm_gateway_${shortName}`;
  const lines = samples.map(([suffix, labels, value]) => {
    const pairs = Object.entries(labels).map(
      ([label, text]) => `${label}="${text.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`,
    );
    return `${name}${suffix}${pairs.length ? `{${pairs.join(',')}}` : ''} ${value}\n`;
  });
  return `# HELP ${name} ${help}\n# TYPE ${name} ${type}\n${lines.join('')}`;
}
