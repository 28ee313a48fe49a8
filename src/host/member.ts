import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../core/errors.ts';
import { makeFolder } from '../store/files.ts';
import { createClient, verifiedClient } from './client.ts';
import type { GatewayOptions, Member, MemberState } from './contract.ts';
import { clearStop, dataDirOf, stopMarkerOf } from './data-dir.ts';
import { acquire, type Holder, type Lock } from './lock.ts';

const STOPPED_POLL_MS = 250;
const RETRY_MS = 3000;

/** Owns the data folder's gateway, or follows its owner and takes over when that goes. */
export function joinGateway(options: GatewayOptions, onChange: (state: MemberState) => void): Member {
  const dataDir = dataDirOf(options);
  const stopMarker = stopMarkerOf(options);
  let state: MemberState = { status: 'starting' };
  let leaving: { readonly graceMs: number } | undefined;
  /** Aborted to end what the member is doing now and have it look at the folder again. */
  let turn = new AbortController();

  function enter(next: MemberState): void {
    if (next.status !== 'running' && JSON.stringify(next) === JSON.stringify(state)) return;
    state = next;
    onChange(next);
  }

  const wanted = (): boolean => !leaving && (options.transient || !existsSync(stopMarker));
  const pause = (ms: number): Promise<unknown> => sleep(ms, undefined, { signal: turn.signal }).catch(() => undefined);

  /** Keeps the lock through a restart, so that the gateway stays in this process. */
  async function own(lock: Lock): Promise<void> {
    try {
      const { startGateway } = await import('./gateway.ts');
      while (wanted()) {
        turn = new AbortController();
        const gateway = await startGateway(options, () => turn.abort());
        try {
          if (!options.transient) await lock.announce(gateway);
          enter({ status: 'running', role: 'owner', client: createClient(gateway.url, gateway.token, turn.signal) });
          await aborted(turn.signal);
          enter({ status: 'starting' });
          await lock.announce(undefined);
        } finally {
          await gateway.close(leaving?.graceMs);
        }
      }
    } finally {
      await lock.release();
    }
  }

  async function follow(holder: Holder): Promise<void> {
    void aborted(turn.signal).then(holder.close);
    try {
      const address = await holder.address;
      if (!address) return;
      enter({ status: 'running', role: 'guest', client: await verifiedClient(address, holder.gone) });
      await aborted(holder.gone);
      enter({ status: 'starting' });
    } catch (error) {
      if (!holder.gone.aborted) throw error;
    } finally {
      holder.close();
    }
  }

  async function live(): Promise<void> {
    while (!leaving) {
      turn = new AbortController();
      try {
        if (wanted()) {
          const place = await acquire(dataDir);
          await ('lock' in place ? own(place.lock) : follow(place.holder));
        } else {
          enter({ status: 'stopped' });
          await pause(STOPPED_POLL_MS);
        }
      } catch (error) {
        enter({ status: 'failed', problem: messageOf(error) });
        await pause(RETRY_MS);
      }
    }
  }

  /** Has the owner close its gateway and look at the folder again. */
  async function cycle(): Promise<void> {
    if (state.status === 'running' && state.role === 'guest') await state.client.json('POST', '/api/dashboard/restart');
    else turn.abort();
  }

  // After this function has returned, so that `onChange` can use its result.
  const life = Promise.resolve().then(live);
  return {
    dataDir,
    state: () => state,
    async start() {
      await clearStop(options);
      if (state.status === 'stopped' || state.status === 'failed') turn.abort();
    },
    async stop() {
      await makeFolder(dataDir);
      await writeFile(stopMarker, '', { mode: 0o600 });
      await cycle();
    },
    async restart() {
      await clearStop(options);
      await cycle();
    },
    async leave(graceMs = 0) {
      leaving = { graceMs };
      turn.abort();
      await life;
    },
  };
}

async function aborted(signal: AbortSignal): Promise<void> {
  if (!signal.aborted) await once(signal, 'abort');
}
