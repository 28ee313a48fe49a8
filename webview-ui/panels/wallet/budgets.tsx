import type { JSX } from 'preact';
import type { BudgetView } from '../../../src/routing/contract.ts';
import type { ClientView, ModelsView } from '../../../src/server/api.ts';
import { Button } from '../../components/button.tsx';
import { ask } from '../../components/dialog.tsx';
import { Input, Options, Select } from '../../components/form.tsx';
import { Section } from '../../components/layout.tsx';
import { get } from '../../data/api.ts';
import { CLIENTS } from '../../data/clients.ts';
import { MODELS } from '../../data/models.ts';
import { changeSettings } from '../../data/settings.ts';
import { money, words } from '../../format.ts';
import { Gauge } from './gauge.tsx';

type Key = Pick<BudgetView, 'scope' | 'name' | 'period'>;

function setLimit({ scope, name, period }: Key, value?: number): Promise<void> {
  return changeSettings({ path: ['wallet', 'budgets', `${scope}s`, name, period], value });
}

export function Budgets({ budgets, now }: { budgets: readonly BudgetView[]; now: number }): JSX.Element {
  return (
    <Section
      title="Budgets"
      hint="The most that a provider or a caller may spend on API keys in a UTC day or month."
      actions={<Button icon="add" label="Set a budget" onClick={addBudget} />}
    >
      <ul class="columns">
        {budgets.map((budget) => {
          const { scope, name, period, limit, spent, resetsAt } = budget;
          return (
            <li key={`${scope}/${name}/${period}`} class="card budget">
              <Gauge
                name={`${name} (${scope})`}
                left={1 - spent / limit}
                figure={money(Math.max(0, limit - spent))}
                resetsInMs={resetsAt - now}
              >
                <span class="muted">
                  {money(spent)} of {money(limit)} spent {period === 'day' ? 'today' : 'this month'}
                </span>
              </Gauge>
              <Button
                kind="icon"
                icon="trash"
                label="Remove"
                subject={`the ${period}'s budget of ${name}`}
                onClick={() => setLimit(budget)}
              />
            </li>
          );
        })}
      </ul>
    </Section>
  );
}

async function addBudget(): Promise<void> {
  const [{ providers }, { clients }] = await Promise.all([
    get<ModelsView>(MODELS),
    get<{ clients: ClientView[] }>(CLIENTS),
  ]);
  const targets = [
    ...providers
      .filter(({ billing }) => billing === 'metered')
      .map(({ name }) => ({ scope: 'provider' as const, name })),
    ...[...clients, { name: 'owner' }].map(({ name }) => ({ scope: 'caller' as const, name })),
  ];
  const body = (
    <>
      <Select label="For" name="target">
        {targets.map(({ scope, name }, at) => (
          <option key={`${scope}/${name}`} value={at}>
            {name} ({scope})
          </option>
        ))}
      </Select>
      <div class="row">
        <Input label="US dollars" name="limit" type="number" min={0} step="any" required />
        <Select label="Per" name="period">
          <Options of={['month', 'day']} text={words} />
        </Select>
      </div>
    </>
  );
  async function save(fields: FormData): Promise<void> {
    const target = targets[Number(fields.get('target'))];
    const period = fields.get('period') as Key['period'];
    if (target) await setLimit({ ...target, period }, Number(fields.get('limit')));
  }
  ask({ title: 'Set a budget', body, action: 'Save', onAgree: save });
}
