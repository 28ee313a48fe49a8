import { totalSaved } from '../../../src/core/call.ts';
import './overview.css';
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { OverviewView, UsageRow } from '../../../src/server/api.ts';
import { Plot, Ranking, ticksUpTo } from '../../components/charts.tsx';
import { FirstCall } from '../../components/first-call.tsx';
import { Choices } from '../../components/form.tsx';
import { Loaded, Page, Section } from '../../components/layout.tsx';
import { useResource } from '../../data/live.ts';
import { compact, count, money, percent, plural, utcDay } from '../../format.ts';
import { Buddy } from './buddy.tsx';

const SPANS = { 7: '7 days', 30: '30 days', 90: '90 days' };
const METRICS = { calls: 'Calls', tokens: 'Tokens', cost: 'Spent', saved: 'Saved' };
const FORMATS = { calls: compact, tokens: compact, cost: money, saved: money };
const DAY_LABEL_WIDTH = 70;

type Metric = keyof typeof METRICS;

export function Overview(): JSX.Element {
  const [days, setDays] = useState('30');
  const overview = useResource<OverviewView>(`/api/dashboard/overview?days=${days}`, ['calls', 'history']);
  const used = !!overview.data?.lifetime.calls;
  return (
    <Page
      title="Overview"
      hint="What went through the gateway, and what it saved."
      actions={used && <Choices<string> label="Period" options={SPANS} value={days} onChange={setDays} />}
    >
      <Loaded resource={overview}>
        {(view) =>
          used ? (
            <div class="stack overview">
              <Totals view={view} />
              <Usage view={view} />
              <Buddy lifetime={view.lifetime} />
            </div>
          ) : (
            <FirstCall icon="dashboard">
              Point a client at the gateway, and its use, cost and savings add up here.
            </FirstCall>
          )
        }
      </Loaded>
    </Page>
  );
}

function Totals({ view }: { view: OverviewView }): JSX.Element {
  const { calls, errors, cacheHits, redacted, tokens, cost, unpriced, saved, month } = view;
  const tiles = [
    [
      'Saved',
      money(totalSaved(saved)),
      `${money(month.forecastSaved)} forecast this month`,
      saved.tokens && `${compact(saved.tokens)} tokens never sent`,
    ],
    [
      'Spent',
      money(cost),
      `${money(month.forecastCost)} forecast this month`,
      unpriced && `Plus ${plural(unpriced, 'call')} of unknown price`,
    ],
    ['Tokens', compact(tokens), `${plural(redacted, 'private value')} found`],
    ['Calls', count(calls), `${percent(cacheHits / (calls || 1))} cached · ${count(errors)} failed`],
  ] as const;
  return (
    <dl class="tiles">
      {tiles.map(([name, value, ...notes]) => (
        <div key={name} class="card">
          <dt>{name}</dt>
          <dd class="figure">{value}</dd>
          {notes.filter(Boolean).map((note) => (
            <dd key={note} class="muted">
              {note}
            </dd>
          ))}
        </div>
      ))}
    </dl>
  );
}

function Usage({ view: { byDay, byModel, byCaller, saved } }: { view: OverviewView }): JSX.Element {
  const [metric, setMetric] = useState<Metric>('calls');
  const ranking = (rows: readonly UsageRow[]): JSX.Element => (
    <Ranking rows={rows.map((row) => ({ name: row.key, value: row[metric] }))} format={FORMATS[metric]} />
  );
  const sources = [
    { name: 'Subscriptions', value: saved.subscription },
    { name: 'Local models', value: saved.local },
    { name: 'Cache', value: saved.cache },
    { name: 'Compression', value: saved.compression },
  ];
  return (
    <>
      <Section
        card
        title="By day"
        actions={<Choices label="Measure" options={METRICS} value={metric} onChange={setMetric} />}
      >
        <DayChart days={byDay} metric={metric} />
      </Section>
      <div class="columns">
        <Section card title="By model">
          {ranking(byModel)}
        </Section>
        <Section card title="By caller">
          {ranking(byCaller)}
        </Section>
        <Section card title="Saved, at list prices">
          <Ranking rows={sources} format={money} />
        </Section>
      </div>
    </>
  );
}

function DayChart({ days, metric }: { days: readonly UsageRow[]; metric: Metric }): JSX.Element {
  const format = FORMATS[metric];
  const bars = days.map((row) => ({ day: utcDay(Date.parse(row.key)), value: row[metric] }));
  const ticks = ticksUpTo(Math.max(...bars.map(({ value }) => value)), format === money ? 0 : 1);
  const spoken = bars.flatMap(({ day, value }) => (value ? `${day}: ${format(value)}` : []));
  return (
    <Plot label={`${METRICS[metric]} by day. ${spoken.join('; ')}`} height={190} ticks={ticks} format={format}>
      {({ x, y, width, footer }) => {
        const slot = width / bars.length;
        const thickness = Math.min(40, slot * 0.72);
        const labelEvery = Math.ceil(DAY_LABEL_WIDTH / slot);
        return bars.map(({ day, value }, at) => {
          const middle = x((at + 0.5) / bars.length);
          return (
            <g key={day} class="day">
              <rect class="slot" x={middle - slot / 2} width={slot} y={0} height={y(0)} />
              <rect x={middle - thickness / 2} width={thickness} y={y(value)} height={y(0) - y(value)} rx="2" />
              <text class="readout" x={Math.min(middle, x(1) - DAY_LABEL_WIDTH / 2)} y={0} text-anchor="middle">
                {day}: {format(value)}
              </text>
              {(bars.length - 1 - at) % labelEvery === 0 && (
                <text x={middle} y={footer} text-anchor="middle">
                  {day}
                </text>
              )}
            </g>
          );
        });
      }}
    </Plot>
  );
}
