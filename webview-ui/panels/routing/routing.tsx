import './routing.css';
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { BeliefView, RoutingView } from '../../../src/routing/contract.ts';
import { Button } from '../../components/button.tsx';
import { Choices } from '../../components/form.tsx';
import { Badge } from '../../components/icon.tsx';
import { Empty, Loaded, Notice, Page, Section } from '../../components/layout.tsx';
import { Table } from '../../components/table.tsx';
import { change, useResource } from '../../data/live.ts';
import { count, moment, money, percent, words } from '../../format.ts';
import { Federation } from './federation.tsx';
import { ParetoPlot } from './pareto-plot.tsx';

const ROUTING = '/api/dashboard/routing';

export function Routing(): JSX.Element {
  const routing = useResource<RoutingView>(ROUTING, ['routing', 'settings', 'providers', 'calls']);
  const { learning, learnedAt } = routing.data ?? {};
  return (
    <Page
      title="Routing"
      hint={
        <>
          What <code>auto</code> believes of each model, from your own calls.
        </>
      }
      actions={
        learning && (
          <>
            {learnedAt && <span class="muted">Last learned at {moment(learnedAt)}</span>}
            <Button icon="mortar-board" label="Learn now" onClick={() => change('POST', `${ROUTING}/learn`, {})} />
          </>
        )
      }
    >
      <Loaded resource={routing}>
        {({ learning, tasks, breakers }) => (
          <>
            <Notice tone="info">
              {!learning && 'The learner is off (`routing.learner.enabled`), so only your rules and order decide.'}
            </Notice>
            {Object.entries(breakers).map(([model, state]) => (
              <Notice key={model} tone="warning">
                {state !== 'closed' &&
                  `${model} kept failing, and ${state === 'open' ? 'is skipped for now' : 'is being tried again'}.`}
              </Notice>
            ))}
            <Beliefs tasks={tasks.filter(({ models }) => models.length)} />
          </>
        )}
      </Loaded>
      <Federation />
    </Page>
  );
}

function Beliefs({ tasks }: Pick<RoutingView, 'tasks'>): JSX.Element {
  const [picked, setPicked] = useState<string>();
  const shown = tasks.find(({ task }) => task === picked) ?? tasks[0];
  if (!shown) {
    return (
      <Empty icon="milestone" title="Nothing learned yet">
        Every 15 minutes the learner reads the history, and weighs each model's success against its cost for each kind
        of task.
      </Empty>
    );
  }
  const options = Object.fromEntries(tasks.map(({ task }) => [task, words(task)]));
  return (
    <>
      <Section
        card
        title="Success against cost"
        hint="Higher and further left is better. A plan's cost is the worth of the quota that a call uses."
        actions={<Choices<string> label="Task" options={options} value={shown.task} onChange={setPicked} />}
      >
        <ParetoPlot beliefs={shown.models} />
        <p class="row legend muted">
          <Badge icon="circle-large-filled" tone="good" text="Chosen" />
          <Badge icon="circle-filled" tone="info" text="Pareto front: no model is both better and cheaper" />
          <Badge icon="circle" text="Beaten on both, or too little known" />
        </p>
      </Section>
      <Table
        label="Beliefs"
        rows={shown.models.toSorted((a, b) => b.success - a.success)}
        keyOf={({ model }) => model}
        columns={[
          { title: 'Model', cell: (belief) => <Standing {...belief} /> },
          { title: 'Success', kind: 'number', cell: ({ success }) => percent(success) },
          { title: 'Cost a call', kind: 'number', cell: ({ cost }) => money(cost) },
          {
            title: 'Calls',
            kind: 'number',
            cell: ({ calls, peerWeight }) => count(calls) + (peerWeight ? ` + ${count(peerWeight)} of peers` : ''),
          },
        ]}
      />
    </>
  );
}

function Standing({ model, chosen, front }: BeliefView): JSX.Element {
  return (
    <span class="row">
      {model}
      {chosen && <Badge icon="pass-filled" tone="good" text="Chosen" />}
      {front && !chosen && <span class="muted">On the front</span>}
    </span>
  );
}
