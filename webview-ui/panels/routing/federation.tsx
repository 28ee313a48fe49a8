import type { JSX } from 'preact';
import type { FederationView } from '../../../src/routing/contract.ts';
import { Button } from '../../components/button.tsx';
import { Fold, Section } from '../../components/layout.tsx';
import { Table } from '../../components/table.tsx';
import { PlainText } from '../../components/text.tsx';
import { change, useResource } from '../../data/live.ts';
import { moment, plural } from '../../format.ts';

const FEDERATION = '/api/dashboard/federation';

export function Federation(): JSX.Element | null {
  const { data } = useResource<FederationView>(FEDERATION, ['routing', 'settings']);
  if (!data) return null;
  const { enabled, peers, report, received } = data;
  return (
    <Section
      title="Federation"
      hint={
        enabled
          ? `Shares success totals with other gateways, and has heard from ${plural(received.length, 'peer')}.`
          : 'Off. Nothing is shared with other gateways.'
      }
      actions={
        enabled && <Button icon="send" label="Send now" onClick={() => change('POST', `${FEDERATION}/send`, {})} />
      }
    >
      {enabled && peers.length > 0 && (
        <Table
          label="Peers"
          rows={peers}
          keyOf={({ url }) => url}
          columns={[
            { title: 'Peer', cell: ({ url }) => url },
            { title: 'Last sent', cell: ({ sentAt, problem }) => problem ?? (sentAt ? moment(sentAt) : 'Not yet') },
          ]}
        />
      )}
      <Fold summary={enabled ? 'Exactly what is sent' : 'Exactly what would be sent'}>
        <PlainText code text={JSON.stringify(report, null, 2)} />
      </Fold>
    </Section>
  );
}
