import './memory.css';
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { FactView } from '../../../src/server/api.ts';
import { Button, Link } from '../../components/button.tsx';
import { ask } from '../../components/dialog.tsx';
import { Input, Options, Select } from '../../components/form.tsx';
import { Empty, Loaded, Page, Section } from '../../components/layout.tsx';
import { Table } from '../../components/table.tsx';
import { post, withQuery } from '../../data/api.ts';
import { useClients } from '../../data/clients.ts';
import { change, reloadAll, useResource } from '../../data/live.ts';
import { isAdmin, session } from '../../data/session.ts';
import { count, moment, words } from '../../format.ts';
import { FactGraph, MAX_DRAWN } from './fact-graph.tsx';
import { Switch } from './switch.tsx';

const MEMORY = '/v1/memory';
const FIELDS = { subject: 'The project', relation: 'is tested with', value: 'mocha' };
const ACTIONS = [
  { icon: 'edit', label: 'Edit', run: edit },
  { icon: 'trash', label: 'Forget', run: confirmForget },
];

export function Memory(): JSX.Element {
  const self = session.get().user?.username ?? '';
  const [caller, setCaller] = useState(self);
  const [q, setQ] = useState('');
  const memory = useResource<{ facts: FactView[]; callers: string[] }>(withQuery(MEMORY, { caller, q: q.trim() }), [
    'memory',
  ]);
  const callers = [self, ...useClients().map(({ name }) => name), ...(memory.data?.callers ?? []), caller];

  return (
    <Page
      title="Memory"
      hint="The facts kept for each caller. No caller is ever told another's."
      actions={
        <>
          <Select bare label="Caller" value={caller} onChange={setCaller}>
            <Options of={[...new Set(callers)]} />
          </Select>
          <Input bare type="search" label="Search facts" placeholder="Search facts" value={q} onChange={setQ} />
          <Button kind="primary" icon="add" label="Add a fact" onClick={() => edit(caller)} />
        </>
      }
    >
      {isAdmin() && <Switch user={self} name={caller} />}
      <Loaded resource={memory}>
        {({ facts }) =>
          facts.length ? (
            <>
              <Section
                card
                title="Graph"
                hint={facts.length > MAX_DRAWN && `${MAX_DRAWN} of ${count(facts.length)} facts. Search to see others.`}
              >
                <FactGraph facts={facts} />
              </Section>
              <FactTable facts={facts} caller={caller} />
            </>
          ) : (
            <Empty
              icon={q ? 'search' : 'type-hierarchy-sub'}
              title={q ? 'No fact matches' : `Nothing is remembered for ${caller}`}
            >
              {!q && 'While memory is on for a caller, the facts that bear on a conversation are added to it.'}
            </Empty>
          )
        }
      </Loaded>
    </Page>
  );
}

function FactTable({ facts, caller }: { facts: readonly FactView[]; caller: string }): JSX.Element {
  return (
    <Table
      label="Facts"
      rows={facts}
      keyOf={({ id }) => id}
      columns={[
        { title: 'Subject', cell: ({ subject }) => subject },
        { title: 'Relation', cell: ({ relation }) => relation },
        { title: 'Value', cell: ({ value }) => value },
        {
          title: 'Learned',
          kind: 'number',
          optional: true,
          cell: ({ callId, time }) =>
            callId ? (
              <Link panel="audit" callId={callId}>
                {moment(time)}
              </Link>
            ) : (
              moment(time)
            ),
        },
        {
          title: 'Actions',
          kind: 'actions',
          cell: (fact) =>
            ACTIONS.map(({ run, ...button }) => (
              <Button
                key={button.icon}
                kind="icon"
                {...button}
                subject={sentenceOf(fact)}
                onClick={() => run(caller, fact)}
              />
            )),
        },
      ]}
    />
  );
}

const sentenceOf = ({ subject, relation, value }: FactView): string => `${subject} ${relation} ${value}`;

function forget(caller: string, { id }: FactView): Promise<void> {
  return change('DELETE', withQuery(`${MEMORY}/${encodeURIComponent(id)}`, { caller }));
}

function confirmForget(caller: string, fact: FactView): void {
  const body = <p>“{sentenceOf(fact)}” is removed from disk.</p>;
  ask({ title: 'Forget this fact?', body, action: 'Forget', onAgree: () => forget(caller, fact) });
}

function edit(caller: string, old?: FactView): void {
  const body = (Object.keys(FIELDS) as (keyof typeof FIELDS)[]).map((name) => (
    <Input key={name} label={words(name)} name={name} required placeholder={FIELDS[name]} defaultValue={old?.[name]} />
  ));
  async function save(fields: FormData): Promise<void> {
    const saved = await post<FactView>(MEMORY, { ...Object.fromEntries(fields), caller });
    // A new value replaces the old one by itself; a new subject or relation makes another fact.
    if (old && old.id !== saved.id) await forget(caller, old);
    reloadAll();
  }
  ask({ title: old ? 'Edit the fact' : `Add a fact for ${caller}`, body, action: 'Save', onAgree: save });
}
