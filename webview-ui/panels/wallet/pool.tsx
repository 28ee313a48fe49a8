import type { JSX } from 'preact';
import type { PoolView } from '../../../src/routing/contract.ts';
import type { SettingsView } from '../../../src/server/api.ts';
import { Button } from '../../components/button.tsx';
import { Ranking } from '../../components/charts.tsx';
import { ask } from '../../components/dialog.tsx';
import { Input } from '../../components/form.tsx';
import { Badge } from '../../components/icon.tsx';
import { Notice, Section } from '../../components/layout.tsx';
import { get } from '../../data/api.ts';
import { change } from '../../data/live.ts';
import { changeSettings, SETTINGS } from '../../data/settings.ts';
import { ago, percent, plural, roughSpan, span } from '../../format.ts';
import { Gauge } from './gauge.tsx';

export const WALLET = '/api/dashboard/wallet';
const PRODUCTS = new Map(Object.entries({ anthropic: 'Claude', openai: 'ChatGPT', github: 'Copilot' }));

export function Pool({ pool, now }: { pool: PoolView; now: number }): JSX.Element {
  const { name, plan, providers, windows, stopped, callers } = pool;
  const resume = (): Promise<void> => change('POST', `${WALLET}/pools/${encodeURIComponent(name)}/resume`, {});
  return (
    <Section
      card
      title={PRODUCTS.get(name) ?? name}
      hint={[plan && `${plan} plan`, `pool ${name}`, `through ${providers.join(', ')}`].filter(Boolean).join(' · ')}
      actions={
        <Button kind="icon" icon="settings-gear" label="Limits of" subject={name} onClick={() => editLimits(name)} />
      }
    >
      {stopped && (
        <Notice tone="warning">
          {stopped.reason} {stopped.until && `It resumes in ${span(stopped.until - now)}. `}
          <Button kind="quiet" label="Resume" subject={name} onClick={resume} />
        </Notice>
      )}
      {windows.map(({ name, used, resetsAt, runsDryAt }) => (
        <Gauge
          key={name}
          name={name}
          left={1 - used}
          figure={`${pool.source === 'estimate' ? 'About ' : ''}${percent(Math.max(0, 1 - used))}`}
          resetsInMs={resetsAt && resetsAt - now}
        >
          {used < 1 && runsDryAt && (
            <Badge icon="warning" tone="warning" text={`Runs dry in ${roughSpan(runsDryAt - now)} at this pace`} />
          )}
        </Gauge>
      ))}
      {!windows.length && <Badge icon="question" tone="muted" text="Not known yet" />}
      {callers.length > 0 && (
        <div class="pool-callers">
          <h3 class="muted">Used by</h3>
          <Ranking
            rows={callers.map(({ name, calls }) => ({ name, value: calls }))}
            format={(calls) => plural(calls, 'call')}
          />
        </div>
      )}
      <p class="muted pool-source">{sourceOf(pool, now)}</p>
    </Section>
  );
}

function sourceOf({ source, asOf }: PoolView, now: number): string {
  if (source === 'vendor') return `Reported by the vendor${asOf ? ` ${ago(asOf, now)}` : ''}.`;
  if (source === 'estimate') return 'An estimate from the calls through this gateway. Use elsewhere is not counted.';
  return 'The vendor has reported nothing so far. Ask it, or set a limit to get an estimate.';
}

async function editLimits(name: string): Promise<void> {
  const current = (await get<SettingsView>(SETTINGS)).settings.wallet.pools[name];
  const switches = [
    ['allowPastLimit', 'Go on past the plan, where the vendor charges for it'],
    ['allowCharges', 'Go on after the vendor has charged for a call'],
  ] as const;
  const body = (
    <>
      <p class="muted">Where the vendor reports nothing, the gateway counts calls in a rolling window.</p>
      <div class="row">
        <Input
          label="Calls"
          name="messages"
          type="number"
          min={1}
          placeholder="Default"
          defaultValue={current?.messages}
        />
        <Input
          label="In hours"
          name="hours"
          type="number"
          min={0}
          step="any"
          placeholder="3"
          defaultValue={current?.hours}
        />
      </div>
      <div>
        {switches.map(([key, label]) => (
          <label key={key} class="checkbox">
            <input type="checkbox" name={key} defaultChecked={current?.[key]} />
            {label}
          </label>
        ))}
      </div>
    </>
  );
  function save(fields: FormData): Promise<void> {
    const number = (key: string): number | undefined => (fields.get(key) ? Number(fields.get(key)) : undefined);
    const flags = Object.fromEntries(switches.map(([key]) => [key, fields.has(key)]));
    return changeSettings({
      path: ['wallet', 'pools', name],
      value: { messages: number('messages'), hours: number('hours'), ...flags },
    });
  }
  ask({ title: `Limits of ${name}`, body, action: 'Save', onAgree: save });
}
