import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { Button, CopyButton } from '../../components/button.tsx';
import { ask } from '../../components/dialog.tsx';
import { Input } from '../../components/form.tsx';
import { Notice, Section } from '../../components/layout.tsx';
import { Table } from '../../components/table.tsx';
import { post } from '../../data/api.ts';
import { CLIENTS, useClients } from '../../data/clients.ts';
import { change } from '../../data/live.ts';
import { moment } from '../../format.ts';

interface Issued {
  readonly name: string;
  readonly token: string;
}

export function Tokens(): JSX.Element {
  const clients = useClients();
  const [issued, setIssued] = useState<Issued>();

  function create(): void {
    ask({
      title: 'Make a client token',
      body: <Input label="Name of the client" name="name" placeholder="my-script" required />,
      action: 'Make token',
      async onAgree(fields) {
        const name = String(fields.get('name')).trim().toLowerCase();
        // The gateway would replace that client's token, and so lock it out.
        if (clients.some((client) => client.name === name)) throw new Error(`${name} has a token. Revoke that first.`);
        setIssued(await post<Issued>(CLIENTS, { name }));
      },
    });
  }

  return (
    <Section
      title="Client tokens"
      hint="Each names its client in the audit, and can neither read the history nor change settings."
      actions={<Button icon="key" label="Make a token" onClick={create} />}
    >
      {issued && clients.some(({ name }) => name === issued.name) && (
        <Notice tone="info">
          The token of {issued.name} is shown only now: <code>{issued.token}</code>{' '}
          <CopyButton subject="the token" text={() => issued.token} />
        </Notice>
      )}
      {clients.length > 0 && (
        <Table
          label="Clients"
          rows={clients}
          keyOf={({ name }) => name}
          columns={[
            { title: 'Client', cell: ({ name }) => name },
            { title: 'Since', kind: 'number', cell: ({ createdAt }) => moment(createdAt) },
            {
              title: 'Actions',
              kind: 'actions',
              cell: ({ name }) => <Button kind="quiet" label="Revoke" subject={name} onClick={() => revoke(name)} />,
            },
          ]}
        />
      )}
    </Section>
  );
}

function revoke(name: string): void {
  ask({
    title: `Revoke the token of ${name}?`,
    body: <p>Its next call is refused. Its history stays.</p>,
    action: 'Revoke',
    onAgree: () => change('DELETE', `${CLIENTS}/${encodeURIComponent(name)}`),
  });
}
