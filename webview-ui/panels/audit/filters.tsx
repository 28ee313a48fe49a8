import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { type CallSummary, TASK_TYPES } from '../../../src/core/call.ts';
import type { OverviewView } from '../../../src/server/api.ts';
import { Button } from '../../components/button.tsx';
import { CALL_STATUS } from '../../components/call-status.ts';
import { Checkbox, Input, Options, Select } from '../../components/form.tsx';
import { useResource } from '../../data/live.ts';
import { words } from '../../format.ts';
import { createStore, useStore } from '../../store.ts';

const TYPING_MS = 200;
const NONE = {
  text: '',
  inReasoning: false,
  model: '',
  caller: '',
  status: '',
  task: '',
  flagged: false,
  from: '',
  to: '',
};
type Filters = typeof NONE;

/** Kept while the user visits another panel. */
export const filters = createStore<Filters>(NONE);

export function showCalls(only: Partial<Filters> = {}): void {
  filters.set({ ...NONE, ...only });
}

function edit(changes: Partial<Filters>): void {
  filters.set({ ...filters.get(), ...changes });
}

export function toQuery({ text, inReasoning, flagged, from, to, ...exact }: Filters): Record<string, string | number> {
  // The dates are the user's own days, whole.
  const localTime = (day: string, time: string): number | '' => new Date(`${day}T${time}`).getTime() || '';
  return {
    ...exact,
    [inReasoning ? 'reasoning' : 'q']: text.trim(),
    flagged: flagged ? 'true' : '',
    since: from && localTime(from, '00:00'),
    until: to && localTime(to, '24:00'),
  };
}

export function SearchBox(): JSX.Element {
  const { text } = useStore(filters);
  const [typed, setTyped] = useState(text);
  useEffect(() => setTyped(text), [text]);
  useEffect(() => {
    const timer = setTimeout(() => edit({ text: typed }), TYPING_MS);
    return () => clearTimeout(timer);
  }, [typed]);
  return (
    <Input
      bare
      type="search"
      label="Search calls"
      placeholder="Search prompts, answers, models"
      value={typed}
      onChange={setTyped}
    />
  );
}

export function countFilters({ text: _, ...rest }: Filters): number {
  return Object.values(rest).filter(Boolean).length;
}

export function FilterFields(): JSX.Element {
  const current = useStore(filters);
  const { data } = useResource<OverviewView>('/api/dashboard/overview?days=90', ['history']);
  const choice = (
    name: 'model' | 'caller' | 'status' | 'task',
    values: readonly string[],
    text?: (value: string) => string,
  ): JSX.Element => (
    <Select label={words(name)} value={current[name]} onChange={(value) => edit({ [name]: value })}>
      <option value="">Any</option>
      <Options of={[...new Set([...values, current[name]])].filter(Boolean)} text={text} />
    </Select>
  );

  return (
    <div class="filters">
      {choice('model', data?.byModel.map(({ key }) => key) ?? [])}
      {choice('caller', data?.byCaller.map(({ key }) => key) ?? [])}
      {choice('status', Object.keys(CALL_STATUS), (status) => CALL_STATUS[status as CallSummary['status']].text)}
      {choice('task', TASK_TYPES, words)}
      <Input type="date" label="From" value={current.from} onChange={(from) => edit({ from })} />
      <Input type="date" label="To" value={current.to} onChange={(to) => edit({ to })} />
      <div class="row">
        <Checkbox label="Flagged by a guard" value={current.flagged} onChange={(flagged) => edit({ flagged })} />
        <Checkbox
          label="Search reasoning only"
          value={current.inReasoning}
          onChange={(inReasoning) => edit({ inReasoning })}
        />
        <Button kind="quiet" label="Reset" onClick={() => showCalls()} />
      </div>
    </div>
  );
}
