import { randomUUID } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { type Caller, callerKey } from '../core/caller.ts';
import { GatewayError } from '../core/errors.ts';
import type { Allowance, Exceptions, Pause } from './contract.ts';
import type { Vault } from './pii/vault.ts';

type Named = Pick<Caller, 'user' | 'name'>;

export interface ExceptionBook extends Exceptions {
  /** Notes whose map a call's placeholders belong to, since numbers start again with each map. */
  noteCall(callId: string, caller: Named, vault: Vault): void;
  isPaused(caller: Named): boolean;
}

interface Granted {
  readonly allowance: Allowance;
  readonly value: string;
  readonly vault: Vault;
}

const PAUSE_MS = 60 * 60 * 1000;
const REMEMBERED_CALLS = 20_000;

export function createExceptions(): ExceptionBook {
  const calls = new LRUCache<string, { readonly caller: Named; readonly vault: WeakRef<Vault> }>({
    maxSize: REMEMBERED_CALLS,
    sizeCalculation: () => 1,
  });
  const granted = new Map<string, Granted>();
  const pauses = new Map<string, Pause>();

  return {
    noteCall: (callId, caller, vault) => void calls.set(callId, { caller, vault: new WeakRef(vault) }),
    isPaused: (caller) => pauses.size > 0 && (pauses.get(callerKey(caller))?.until ?? 0) > Date.now(),
    view: () => ({
      allowances: [...granted.values()].map(({ allowance }) => allowance),
      pauses: [...pauses.values()].filter((each) => each.until > Date.now()),
    }),
    allow(callId, placeholder) {
      const call = calls.get(callId);
      const vault = call?.vault.deref();
      const value = vault?.entryOf(placeholder)?.value;
      if (!call || !vault || value === undefined) {
        throw new GatewayError(
          'not_found',
          'The gateway no longer knows what this placeholder stood for. Send the value again and allow it in the new call.',
        );
      }
      if (vault.allowed.has(value)) return;
      const id = randomUUID();
      const allowance = { id, user: call.caller.user, caller: call.caller.name, placeholder, since: Date.now() };
      granted.set(id, { allowance, value, vault });
      vault.allowed = new Set(vault.allowed).add(value);
    },
    disallow(id) {
      const grant = granted.get(id);
      if (!grant) return;
      granted.delete(id);
      grant.vault.allowed = new Set([...grant.vault.allowed].filter((value) => value !== grant.value));
    },
    pause(caller) {
      pauses.set(callerKey(caller), { user: caller.user, caller: caller.name, until: Date.now() + PAUSE_MS });
    },
    resume: (caller) => void pauses.delete(callerKey(caller)),
  };
}
