import './races.css';
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { LeaderboardRow, ModelsView, RaceEntry, RaceResult } from '../../../src/server/api.ts';
import { Button, Link, RunButton } from '../../components/button.tsx';
import { CALL_STATUS } from '../../components/call-status.ts';
import { Choices, Form, ModelSelect, TextArea } from '../../components/form.tsx';
import { Badge } from '../../components/icon.tsx';
import { Empty, Loaded, Notice, Page, Progress, Section } from '../../components/layout.tsx';
import { Table } from '../../components/table.tsx';
import { PlainText } from '../../components/text.tsx';
import { post } from '../../data/api.ts';
import { change, useResource } from '../../data/live.ts';
import { chatModels, suggestOther, useModels } from '../../data/models.ts';
import { useTask } from '../../data/task.ts';
import { count, latency, money } from '../../format.ts';
import { createStore, useStore } from '../../store.ts';

const RACES = '/api/dashboard/races';
const MODES = { all: 'Compare all', first: 'First answer wins' };
const MAX_LANES = 6;

/** Kept while the user looks at one of its calls in the audit. */
const latest = createStore<(RaceResult & { readonly vote?: string }) | undefined>(undefined);

export function Races(): JSX.Element {
  return (
    <Page title="Races" hint="Ask several models the same thing. Your votes teach the router.">
      <Loaded resource={useModels()}>{(models) => <Start models={models} />}</Loaded>
      <Results />
      <Leaderboard />
    </Page>
  );
}

function Start({ models }: { models: ModelsView }): JSX.Element {
  const withAnother = (lanes: string[]): string[] => [...lanes, suggestOther(models, lanes) ?? 'echo'];
  const [lanes, setLanes] = useState(() => withAnother(withAnother([])));
  const [prompt, setPrompt] = useState('');
  const [mode, setMode] = useState<RaceResult['mode']>('all');
  const task = useTask();
  const tooFew = models.providers.flatMap(chatModels).length < 2;

  function start(): void {
    latest.set(undefined);
    const body = { models: lanes, mode, messages: [{ role: 'user', content: prompt }] };
    task.start(async (signal) => latest.set(await post<RaceResult>('/v1/race', body, signal)));
  }

  return (
    <Form onSubmit={start}>
      <Notice tone="info">{tooFew && 'A race needs two different models. Connect more under Subscriptions.'}</Notice>
      <TextArea
        label="Prompt"
        required
        placeholder="What should they all answer?"
        value={prompt}
        onChange={setPrompt}
      />
      <div class="row">
        {lanes.map((model, at) => (
          <div key={at} class="row tight">
            <ModelSelect
              bare
              label={`Model ${at + 1}`}
              models={models}
              value={model}
              onChange={(next) => setLanes(lanes.with(at, next))}
            />
            {lanes.length > 2 && (
              <Button
                kind="icon"
                icon="close"
                label="Remove"
                subject={`model ${at + 1}`}
                onClick={() => setLanes(lanes.toSpliced(at, 1))}
              />
            )}
          </div>
        ))}
        <Button
          kind="icon"
          icon="add"
          label="Add a model"
          disabled={lanes.length >= MAX_LANES}
          onClick={() => setLanes(withAnother(lanes))}
        />
        <span class="grow" />
        <Choices label="Mode" options={MODES} value={mode} onChange={setMode} />
        <RunButton task={task} icon="rocket" label="Start the race" disabled={tooFew} />
      </div>
      {task.running && <Progress label="Racing" />}
      <Notice tone="bad">{task.error}</Notice>
    </Form>
  );
}

function Results(): JSX.Element | null {
  const race = useStore(latest);
  if (!race) return null;
  const voteFor = (model: string) => async () => {
    await change('POST', `${RACES}/${encodeURIComponent(race.id)}/vote`, { model });
    latest.set({ ...race, vote: model });
  };
  return (
    <div class="columns lanes">
      {race.results.map((entry) => (
        <Section
          key={entry.callId}
          card
          title={entry.model}
          hint={`${latency(entry.durationMs)} · ${entry.cost === null ? 'unknown cost' : money(entry.cost)}`}
          actions={<Placing entry={entry} won={entry.model === race.winner} />}
        >
          <Notice tone="bad">{entry.status !== 'cancelled' && entry.error}</Notice>
          <PlainText text={entry.text} />
          <div class="heading">
            <Link panel="audit" callId={entry.callId}>
              Details
            </Link>
            {entry.status === 'ok' && (
              <Button
                icon={race.vote === entry.model ? 'thumbsup-filled' : 'thumbsup'}
                label="Vote"
                subject={`for ${entry.model}`}
                pressed={race.vote === entry.model}
                onClick={voteFor(entry.model)}
              />
            )}
          </div>
        </Section>
      ))}
    </div>
  );
}

function Placing({ entry, won }: { entry: RaceEntry; won: boolean }): JSX.Element {
  return won ? <Badge icon="star-full" tone="warning" text="First" /> : <Badge {...CALL_STATUS[entry.status]} />;
}

function Leaderboard(): JSX.Element {
  const board = useResource<{ leaderboard: LeaderboardRow[] }>(RACES, ['races']);
  return (
    <Loaded resource={board}>
      {({ leaderboard }) =>
        leaderboard.length ? (
          <Section title="Leaderboard">
            <Table
              label="Leaderboard"
              rows={leaderboard}
              keyOf={({ model }) => model}
              columns={[
                { title: 'Model', cell: ({ model }, at) => `${at + 1}. ${model}` },
                { title: 'Votes', kind: 'number', cell: ({ votes }) => count(votes) },
                { title: 'Wins', kind: 'number', cell: ({ wins }) => count(wins) },
                { title: 'Races', kind: 'number', optional: true, cell: ({ races }) => count(races) },
                {
                  title: 'Mean time',
                  kind: 'number',
                  cell: ({ meanMs }) => (meanMs === undefined ? '–' : latency(meanMs)),
                },
              ]}
            />
          </Section>
        ) : (
          <Empty icon="rocket" title="No races yet">
            Wins, votes and speed add up to a leaderboard here.
          </Empty>
        )
      }
    </Loaded>
  );
}
