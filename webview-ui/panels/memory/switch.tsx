import type { JSX } from 'preact';
import { type Caller, callerKey, OWNER } from '../../../src/core/caller.ts';
import { Button } from '../../components/button.tsx';
import { Section } from '../../components/layout.tsx';
import { changeSettings, useSettings } from '../../data/settings.ts';

/** Facts do nothing until memory is on for their caller, so the panel says whether it is. */
export function Switch(caller: Pick<Caller, 'user' | 'name'>): JSX.Element | null {
  const memory = useSettings().data?.settings.memory;
  if (!memory) return null;
  const { user, name } = caller;
  const entry = user === OWNER || user === name ? name : callerKey(caller);
  const others = memory.callers.filter((each) => each !== entry && each !== callerKey(caller));
  const on = others.length < memory.callers.length;
  const source = memory.model ? `${memory.model} picks up new facts.` : 'Facts are only added by hand.';
  const toggle = (): Promise<void> =>
    changeSettings({ path: ['memory', 'callers'], value: on ? others : [...others, entry] });
  return (
    <Section
      card
      title={`Memory is ${on ? 'on' : 'off'} for ${name}`}
      hint={on ? source : 'Its conversations are given no facts.'}
      actions={<Button label={on ? 'Turn off' : 'Turn on'} onClick={toggle} />}
    />
  );
}
