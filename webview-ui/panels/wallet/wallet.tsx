import './wallet.css';
import type { JSX } from 'preact';
import type { WalletView } from '../../../src/routing/contract.ts';
import { Button } from '../../components/button.tsx';
import { Empty, Loaded, Page } from '../../components/layout.tsx';
import { useNow } from '../../components/use-now.ts';
import { change, useResource } from '../../data/live.ts';
import { go } from '../../navigation.ts';
import { Budgets } from './budgets.tsx';
import { Pool, WALLET } from './pool.tsx';

export function Wallet(): JSX.Element {
  const wallet = useResource<WalletView>(WALLET, ['wallet', 'calls', 'providers', 'settings']);
  const now = useNow();
  // Asking may start a vendor's CLI, so it waits for a click.
  const askVendors = (): Promise<void> => change('GET', `${WALLET}?refresh=1`);

  return (
    <Page
      title="Wallet"
      hint="One pool for each account, whichever client or model draws on it."
      actions={
        !!wallet.data?.pools.length && <Button icon="call-outgoing" label="Ask the vendors" onClick={askVendors} />
      }
    >
      <Loaded resource={wallet}>
        {({ pools, budgets }) => (
          <>
            {pools.length ? (
              <div class="columns">
                {pools.map((pool) => (
                  <Pool key={pool.name} pool={pool} now={now} />
                ))}
              </div>
            ) : (
              <Empty
                icon="credit-card"
                title="No subscription is connected"
                actions={<Button kind="primary" label="Connect a subscription" onClick={() => go('subscriptions')} />}
              >
                Connect a Claude, ChatGPT or Copilot plan to see what is left of it and when it resets.
              </Empty>
            )}
            <Budgets budgets={budgets} now={now} />
          </>
        )}
      </Loaded>
    </Page>
  );
}
