import { EventEmitter, once } from 'node:events';
import type { CallSummary } from '../core/call.ts';
import { messageOf } from '../core/errors.ts';
import type { GatewayClient, GatewayOptions, Member, MemberState } from '../host/contract.ts';
import type { WalletView } from '../routing/contract.ts';
import type { ClientView, ModelsView, SettingsView, Subject } from '../server/api.ts';

interface Views {
  readonly models: ModelsView;
  readonly wallet: WalletView;
  readonly settings: SettingsView;
  readonly clients: { readonly clients: readonly ClientView[] };
  readonly calls: { readonly calls: readonly CallSummary[] };
}

/** What a window knows of the gateway. A view is missing until it has been fetched. */
export interface Snapshot extends Partial<Views> {
  readonly state: MemberState;
  readonly active: number;
}

/** A window's live link to the gateway. It is the same whichever process owns that. */
export interface Session {
  readonly options: GatewayOptions;
  readonly member: Promise<Member>;
  snapshot(): Snapshot;
  /** Calls the listener now, and whenever one of those parts changes. */
  watch(parts: readonly (keyof Snapshot)[], listener: (snapshot: Snapshot) => void): void;
  /** Runs the task for each gateway in turn. Its signal aborts when that gateway goes. */
  whileRunning(task: (client: GatewayClient, gone: AbortSignal) => Promise<void>): void;
  /** Waits through a start or a takeover. */
  running(): Promise<{ readonly client: GatewayClient; readonly gone: AbortSignal }>;
  readonly json: GatewayClient['json'];
  /** Fetches a view anew. */
  view<Name extends keyof Views>(name: Name): Promise<Views[Name]>;
  close(): Promise<void>;
}

export class NotRunning extends Error {}

const PATHS: Record<keyof Views, string> = {
  models: '/api/dashboard/models',
  wallet: '/api/dashboard/wallet',
  settings: '/api/dashboard/settings',
  clients: '/api/dashboard/clients',
  calls: '/api/dashboard/calls?limit=10',
};

const STALE_AFTER: Partial<Record<Subject, readonly (keyof Views)[]>> = {
  settings: ['settings', 'models', 'wallet'],
  providers: ['models', 'wallet'],
  wallet: ['wallet'],
  clients: ['clients'],
  history: ['calls'],
};

/** A quota window resets with no event. */
const WALLET_POLL_MS = 60_000;

/** Joins the gateway once `ready` has resolved. */
export function openSession(options: GatewayOptions, ready?: Promise<unknown>): Session {
  const changes = new EventEmitter<{ change: [Partial<Snapshot>] }>().setMaxListeners(0);
  let snapshot: Snapshot = { state: { status: 'starting' }, active: 0 };
  let run = new AbortController();

  function update(change: Partial<Snapshot>): void {
    snapshot = { ...snapshot, ...change };
    changes.emit('change', change);
  }

  const member = Promise.all([import('../host/member.ts'), ready]).then(([{ joinGateway }]) =>
    joinGateway(options, (state) => {
      run.abort();
      run = new AbortController();
      update({ state, active: 0 });
    }),
  );

  const session: Session = {
    options,
    member,
    snapshot: () => snapshot,
    watch(parts, listener) {
      changes.on('change', (change) => parts.some((part) => part in change) && listener(snapshot));
      listener(snapshot);
    },
    whileRunning: (task) =>
      session.watch(['state'], ({ state }) => {
        if (state.status !== 'running') return;
        const gone = run.signal;
        task(state.client, gone).catch((error: unknown) => gone.aborted || options.log('warn', messageOf(error)));
      }),
    async running() {
      while (snapshot.state.status === 'starting') await once(changes, 'change');
      const { state } = snapshot;
      if (state.status === 'running') return { client: state.client, gone: run.signal };
      throw new NotRunning(state.status === 'failed' ? state.problem : 'The gateway is stopped.');
    },
    json: async (...request) => (await session.running()).client.json(...request),
    view: (name) => session.json('GET', PATHS[name]),
    async close() {
      run.abort();
      await (await member).leave();
    },
  };
  session.whileRunning((client, gone) => follow(client, gone, update));
  return session;
}

async function follow(
  client: GatewayClient,
  gone: AbortSignal,
  update: (change: Partial<Snapshot>) => void,
): Promise<void> {
  const loading = new Set<keyof Views>();
  const stale = new Set<keyof Views>();

  /** One request at a time for each view, so that an older answer never replaces a newer. */
  async function refresh(name: keyof Views): Promise<void> {
    stale.add(name);
    if (loading.has(name)) return;
    loading.add(name);
    while (stale.delete(name)) {
      const view = await client.json('GET', PATHS[name], undefined, gone).catch(() => undefined);
      if (view) update({ [name]: view });
    }
    loading.delete(name);
  }

  const poll = setInterval(() => refresh('wallet'), WALLET_POLL_MS);
  let lastCallId: string | undefined;
  let listening = false;
  for await (const event of client.events(gone)) {
    // Fetching only once the events flow leaves no gap in which a change could be missed.
    if (!listening) (Object.keys(PATHS) as (keyof Views)[]).forEach(refresh);
    listening = true;
    if (event.type === 'changed') {
      STALE_AFTER[event.subject]?.forEach(refresh);
    } else {
      update({ active: event.active });
      if (event.last?.id !== lastCallId) void refresh('calls');
      lastCallId = event.last?.id;
    }
  }
  clearInterval(poll);
}
