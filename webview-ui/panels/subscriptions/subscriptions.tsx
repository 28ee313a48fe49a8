import './subscriptions.css';
import type { ComponentChildren, JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { ProviderStatus } from '../../../src/core/provider.ts';
import type { DiscoveryView, DoctorView, ProviderView } from '../../../src/server/api.ts';
import { Button } from '../../components/button.tsx';
import { EditorButton } from '../../components/editor-button.tsx';
import { Badge, Icon, type Status } from '../../components/icon.tsx';
import { Fold, Loaded, Notice, Page, Section } from '../../components/layout.tsx';
import { Prose } from '../../components/prose.tsx';
import { post } from '../../data/api.ts';
import { useResource } from '../../data/live.ts';
import { useModels } from '../../data/models.ts';
import { useSettings } from '../../data/settings.ts';
import { plural } from '../../format.ts';
import { connect, connectAll, DISCOVER, disconnect, type Found } from './connect.tsx';

const STATES: Readonly<Record<ProviderStatus['state'], Status>> = {
  ready: { icon: 'pass-filled', tone: 'good', text: 'Connected' },
  signed_out: { icon: 'account', tone: 'warning', text: 'Signed out' },
  incompatible: { icon: 'warning', tone: 'warning', text: 'Unsupported version' },
  missing: { icon: 'circle-slash', tone: 'muted', text: 'Not found' },
  failed: { icon: 'error', tone: 'bad', text: 'Failed' },
};
const AVAILABLE: Status = { icon: 'circle-large', tone: 'info', text: 'Not connected' };
const ICONS = { bridge: 'terminal', local: 'vm', key: 'key' };
const BILLING = { subscription: 'subscription', metered: 'billed per token', free: 'free' };
const MODELS_NAMED = 4;

export function Subscriptions(): JSX.Element {
  const discovery = useResource<DiscoveryView>(DISCOVER, ['providers', 'settings']);
  const { data: models } = useModels();
  const { data: config } = useSettings();
  const providers = models?.providers.filter(({ name }) => name !== 'echo') ?? [];

  return (
    <Page
      title="Subscriptions"
      hint="The plans, local models and keys that the gateway can use."
      actions={
        <>
          <EditorButton command="addKey" icon="key" label="Add an API key" />
          <Button kind="primary" icon="plug" label="Discover and connect all" onClick={connectAll} />
        </>
      }
    >
      <Notice tone="bad">{config?.problem}</Notice>
      <Notice tone="info">
        {models?.advice &&
          'Nothing is connected yet. Until something is, the built-in model `echo` repeats what it is sent.'}
      </Notice>
      <Loaded resource={discovery}>
        {({ findings }) => {
          const row = (finding: Found): JSX.Element => (
            <FindingRow
              key={finding.name}
              finding={finding}
              provider={providers.find(({ name }) => name === finding.name)}
              removable={Object.hasOwn(config?.settings.providers ?? {}, finding.name)}
            />
          );
          const present = ({ found, connected }: Found): boolean => found || connected;
          const own = providers.filter(({ name }) => !findings.some((finding) => finding.name === name));
          const absent = findings.filter((finding) => !present(finding));
          return (
            <>
              <Group title="Connected">
                {[...findings.filter(({ connected }) => connected), ...own.map(asFinding)].map(row)}
              </Group>
              <Group title="Found on this machine">
                {findings.filter(({ found, connected }) => found && !connected).map(row)}
              </Group>
              <Group title="Not installed">{absent.filter(({ type }) => type !== 'key').map(row)}</Group>
              {absent.some(({ type }) => type === 'key') && (
                <Fold summary="Providers that need an API key">
                  <ul class="sources">{absent.filter(({ type }) => type === 'key').map(row)}</ul>
                </Fold>
              )}
            </>
          );
        }}
      </Loaded>
      <Doctor />
    </Page>
  );
}

/** A provider that is only in the settings is listed like one that was found. */
function asFinding({ name, display, kind, location, billing, chosen, models }: ProviderView): Found {
  const type = billing === 'subscription' ? 'bridge' : location === 'local' ? 'local' : 'key';
  const names = models.slice(0, MODELS_NAMED).map(({ name }) => name);
  const detail = names.join(', ') + (models.length > names.length ? ', …' : '');
  return { name, display, type, found: true, connected: chosen, detail, entry: { kind } };
}

function Group({ title, children }: { title: string; children: ComponentChildren[] }): JSX.Element | null {
  if (!children.length) return null;
  return (
    <Section title={title}>
      <ul class="sources">{children}</ul>
    </Section>
  );
}

function stateOf({ connected, status }: Found, provider?: ProviderView): Status {
  if (status && status.state !== 'ready') return STATES[status.state];
  if (!connected) return AVAILABLE;
  return provider?.problem ? STATES.failed : STATES.ready;
}

function FindingRow({
  finding,
  provider,
  removable,
}: {
  finding: Found;
  provider?: ProviderView;
  removable: boolean;
}): JSX.Element {
  const { display, type, found, connected, detail, status } = finding;
  const traits = [
    status?.version,
    status?.plan ? `${status.plan} plan` : provider && BILLING[provider.billing],
    provider?.models.length && plural(provider.models.length, 'model'),
  ];
  const problems = new Set([status?.problem, provider?.problem, ...(status?.warnings ?? [])]);
  return (
    <li>
      <Icon name={ICONS[type]} tone={found || connected ? undefined : 'muted'} />
      <div class="grow">
        <h3>
          {display} <span class="muted">{traits.filter(Boolean).join(' · ')}</span>
        </h3>
        <p class="muted">
          <Prose text={detail} />
        </p>
        {[...problems].map(
          (problem) =>
            problem !== detail && (
              <Notice key={problem} tone="warning">
                {problem}
              </Notice>
            ),
        )}
      </div>
      <div class="row">
        {(found || connected) && <Badge {...stateOf(finding, provider)} />}
        {(removable || (found && !connected)) && (
          <Button
            label={removable ? 'Disconnect' : 'Connect'}
            subject={display}
            onClick={() => (removable ? disconnect(finding) : connect(finding))}
          />
        )}
      </div>
    </li>
  );
}

function Doctor(): JSX.Element {
  const [report, setReport] = useState<DoctorView>();
  const examine = (call: boolean) => async () => setReport(await post<DoctorView>('/api/dashboard/doctor', { call }));
  return (
    <Section
      title="Check-up"
      hint="Checks the settings, the history and every provider. A test call spends a few tokens at each."
      actions={
        <>
          <Button icon="checklist" label="Check" onClick={examine(false)} />
          <Button icon="beaker" label="Check with a test call" onClick={examine(true)} />
        </>
      }
    >
      <ul class="checklist" aria-live="polite">
        {report?.checks
          .filter(({ optional }) => !optional)
          .map(({ name, ok, detail }) => (
            <li key={name}>
              <Icon name={ok ? 'pass' : 'error'} tone={ok ? 'good' : 'bad'} label={ok ? 'Passed' : 'Failed'} />
              <span>
                {name}{' '}
                <span class="muted">
                  <Prose text={detail} />
                </span>
              </span>
            </li>
          ))}
      </ul>
    </Section>
  );
}
