import type { Caller } from '../../core/caller.ts';
import type { Target } from '../../core/provider.ts';
import type { Ticket, Wallet, WalletView } from '../contract.ts';
import type { RoutingHost } from '../host.ts';
import { covers, createBudgets } from './budgets.ts';
import { createPools, poolOf } from './pools.ts';

/** The share of a model's plan that is left: 0 when the wallet would refuse the call, 1 when nothing is known. */
export type Room = (target: Target) => number;

export interface Treasury extends Wallet {
  room(caller: Caller): Promise<Room>;
}

const SETTLED = Promise.resolve();
const FREE_PASS: Promise<Ticket> = Promise.resolve({ settle: () => SETTLED });
/** A plan that the user lets run past its limit is usable, but as scarce as can be. */
const LAST_DROP = 0.01;

export function createWallet(host: RoutingHost): Treasury {
  const pools = createPools(host);
  const budgets = createBudgets(host);

  async function view({ refresh = false } = {}): Promise<WalletView> {
    if (refresh) await pools.refresh();
    return { pools: await pools.view(), budgets: await budgets.view() };
  }

  return {
    view,
    report: pools.report,
    resume: pools.resume,
    admit(target, caller, request) {
      const pool = poolOf(target.provider);
      if (pool) return pools.admit(pool, target.provider, caller);
      const covering = budgets.covering(target, caller);
      return covering.length ? budgets.admit(covering, target, request) : FREE_PASS;
    },
    async room(caller) {
      const now = await view();
      const spent = now.budgets.filter(({ spent, limit }) => spent >= limit);
      return ({ id, provider, model }) => {
        const pool = now.pools.find(({ name }) => name === poolOf(provider));
        if (pool) return pool.stopped ? 0 : Math.max(LAST_DROP, pool.left ?? 1);
        const limited = model.price ? spent : now.budgets;
        return provider.billing === 'metered' && limited.some((budget) => covers(budget, id, caller)) ? 0 : 1;
      };
    },
  };
}
