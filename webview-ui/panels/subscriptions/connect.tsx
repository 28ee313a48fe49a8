import type { JSX } from 'preact';
import { BRIDGE_NOTICE } from '../../../src/providers/factory.ts';
import type { DiscoveryView } from '../../../src/server/api.ts';
import { ask } from '../../components/dialog.tsx';
import { toast } from '../../components/toast.tsx';
import { get } from '../../data/api.ts';
import { change } from '../../data/live.ts';

export const DISCOVER = '/api/dashboard/discover';
const PROVIDERS = '/api/dashboard/providers';

export type Found = DiscoveryView['findings'][number];

/** A bridge is turned on only past its notice, and a key only past the news that it costs money. */
export async function connect(finding: Found): Promise<void> {
  const onAgree = (): Promise<void> => change('POST', PROVIDERS, { names: [finding.name] });
  if (finding.type === 'local') return onAgree();
  const body = (
    <>
      {finding.notice && <p>{BRIDGE_NOTICE}</p>}
      <Caveat finding={finding} />
    </>
  );
  ask({ title: `Connect ${finding.display}?`, body, action: 'Connect', onAgree });
}

export async function connectAll(): Promise<void> {
  const { findings } = await get<DiscoveryView>(DISCOVER);
  const fresh = findings.filter(({ found, connected }) => found && !connected);
  if (!fresh.length) return toast('Nothing new was found on this machine.');
  const choices = fresh.map((finding) => (
    <div key={finding.name}>
      <label class="checkbox">
        <input type="checkbox" name="names" value={finding.name} defaultChecked={!finding.optIn} />
        <strong>{finding.display}</strong>
      </label>
      <Caveat finding={finding} />
    </div>
  ));
  ask({
    title: 'Connect what was found?',
    body: (
      <>
        {fresh.some(({ notice }) => notice) && <p>{BRIDGE_NOTICE}</p>}
        {choices}
      </>
    ),
    action: 'Connect',
    onAgree: (fields) => change('POST', PROVIDERS, { names: fields.getAll('names') }),
  });
}

export function disconnect({ name, display }: Pick<Found, 'name' | 'display'>): void {
  const body = (
    <p>Its entry is removed from workspace.yaml, with any address or key written there. Your account is not touched.</p>
  );
  const onAgree = (): Promise<void> => change('DELETE', `${PROVIDERS}/${encodeURIComponent(name)}`);
  ask({ title: `Disconnect ${display}?`, body, action: 'Disconnect', onAgree });
}

function Caveat({ finding: { notice, optIn, detail } }: { finding: Found }): JSX.Element {
  if (!notice)
    return <p>{optIn ? 'Billed per token. Once it is connected, the router and fallbacks may use it.' : detail}</p>;
  return (
    <p>
      {notice.text}{' '}
      <a href={notice.termsUrl} target="_blank" rel="noreferrer">
        Read the terms
      </a>
    </p>
  );
}
