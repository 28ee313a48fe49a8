import { randomUUID } from 'node:crypto';
import { type Caller, callerKey, OWNER } from '../../core/caller.ts';
import { GatewayError, messageOf } from '../../core/errors.ts';
import { memoize } from '../../core/memo.ts';
import { didYouMean } from '../../core/near.ts';
import type { Target } from '../../core/provider.ts';
import type { ChatRequest } from '../../core/request.ts';
import type { CallTotals } from '../../core/storage.ts';
import { estimateTokens } from '../../core/tokens.ts';
import type { BudgetView, Ticket } from '../contract.ts';
import { wasAbandoned } from '../failures.ts';
import type { RoutingHost } from '../host.ts';
import type { RoutingSettings } from '../settings.ts';
import { dateOf, duration, endOf, MINUTE, SECOND, startOfMonth } from '../time.ts';
import { type Ledger, ledgerAt, PERIODS, type Period, settled, withHistory, withHold } from './ledger.ts';

export interface Budget extends Pick<BudgetView, 'scope' | 'name'> {
  readonly limits: { readonly [period in Period]?: number };
}

export interface Budgets {
  /** The budgets that a call would draw on. */
  covering(target: Target, caller: Caller): readonly Budget[];
  admit(budgets: readonly Budget[], target: Target, request: ChatRequest): Promise<Ticket>;
  view(): Promise<BudgetView[]>;
}

const LEASE = 2 * MINUTE;
/** What is reserved for the answer to a call that sets no limit on it. */
const ASSUMED_OUTPUT_TOKENS = 4096;
/** Sums of prices are inexact, and a budget of exactly ten calls should allow the tenth. */
const ROUNDING = 1e-9;

const budgetsIn = memoize(({ providers, callers }: RoutingSettings['wallet']['budgets']): readonly Budget[] =>
  [
    ...Object.entries(providers).map(([name, limits]): Budget => ({ scope: 'provider', name, limits })),
    ...Object.entries(callers).map(([name, limits]): Budget => ({ scope: 'caller', name, limits })),
  ].filter(({ limits }) => PERIODS.some((period) => limits[period] !== undefined)),
);

/** Another user's client is named with its user, or anyone could drain a budget by naming a client after it. */
export function covers(
  { scope, name }: Pick<Budget, 'scope' | 'name'>,
  model: string,
  caller: Pick<Caller, 'user' | 'name'>,
): boolean {
  if (scope === 'provider') return model.startsWith(`${name}/`);
  return name === caller.user || name === callerKey(caller) || (caller.user === OWNER && name === caller.name);
}

export function createBudgets(host: RoutingHost): Budgets {
  const { now } = host;
  // Lazy is safe: what a kill loses here is restored from the history.
  const ledgers = host.storage.state.collection<Ledger>('budgets', { lazy: true });
  const histories = new WeakMap<Budget, Ledger>();
  const all = (): readonly Budget[] => budgetsIn(host.settings().wallet.budgets);
  const keyOf = ({ scope, name }: Budget): string => `${scope}:${name}`;

  /** The settings cannot refuse such a name, since providers are also discovered. */
  const warnOfStrays = memoize((budgets: readonly Budget[]) => {
    const known = host.catalog.providers().map(({ name }) => name);
    const strays = budgets.filter(({ scope, name }) => scope === 'provider' && !known.includes(name));
    for (const { name } of strays)
      host.log('warn', `The budget for "${name}" names no provider.${didYouMean(name, known)}`);
    return strays;
  });

  async function historyOf(budget: Budget): Promise<Ledger> {
    let history = histories.get(budget);
    if (!history) {
      const at = now();
      history = ledgerFrom(await host.storage.calls.totals({ since: startOfMonth(at) }), budget, at);
      histories.set(budget, history);
    }
    return ledgerAt(history, now());
  }

  async function update(budget: Budget, change: (ledger: Ledger) => Ledger): Promise<void> {
    await ledgers.update(OWNER, keyOf(budget), (ledger) => change(ledgerAt(ledger, now())));
  }

  return {
    covering({ id, provider }, caller) {
      if (provider.billing !== 'metered') return [];
      warnOfStrays(all());
      return all().filter((budget) => covers(budget, id, caller));
    },

    async admit(budgets, target, request) {
      const amount = highestCost(target, request);
      const id = randomUUID();
      const held: Budget[] = [];
      const hold = (ledger: Ledger): Ledger => withHold(ledger, { id, amount, until: now() + LEASE });
      const updateHeld = (change: (ledger: Ledger) => Ledger): Promise<unknown> =>
        Promise.all(held.map((budget) => update(budget, change)));
      try {
        for (const budget of budgets) {
          const history = await historyOf(budget);
          await update(budget, (ledger) => hold(assertRoom(budget, withHistory(ledger, history), amount, now())));
          held.push(budget);
        }
      } catch (error) {
        await updateHeld((ledger) => settled(ledger, id, 0));
        throw error;
      }
      const renewal = setInterval(() => {
        updateHeld(hold).catch((error) => host.log('warn', `A reservation was not renewed: ${messageOf(error)}`));
      }, LEASE / 3).unref();
      return {
        async settle({ served, cost, error }) {
          clearInterval(renewal);
          const spent = served ? (cost ?? amount) : wasAbandoned(error) ? abandonedCost(target, request) : 0;
          await updateHeld((ledger) => settled(ledger, id, spent));
          host.changed('wallet');
        },
      };
    },

    async view() {
      const views = all().map(async (budget) => {
        const { scope, name, limits } = budget;
        const stored = ledgerAt(await ledgers.get(OWNER, keyOf(budget)), now());
        const ledger = withHistory(stored, await historyOf(budget));
        return PERIODS.flatMap((period) => {
          const limit = limits[period];
          const resetsAt = endOf(period, now());
          return limit === undefined ? [] : [{ scope, name, period, limit, spent: ledger[period], resetsAt }];
        });
      });
      return (await Promise.all(views)).flat();
    },
  };
}

function ledgerFrom(totals: readonly CallTotals[], budget: Budget, now: number): Ledger {
  const date = dateOf(now);
  const own = totals.filter(({ model, user, caller }) => covers(budget, model, { user, name: caller }));
  const sum = (rows: readonly CallTotals[]): number => rows.reduce((total, { cost }) => total + cost, 0);
  return { date, day: sum(own.filter(({ day }) => day === date)), month: sum(own), holds: [] };
}

function highestCost({ id, provider, model }: Target, request: ChatRequest): number {
  const writes = !model.operations || model.operations.includes('chat') || model.operations.includes('completion');
  const longest = Math.min(request.maxTokens ?? ASSUMED_OUTPUT_TOKENS, model.maxOutputTokens ?? Infinity);
  const outputTokens = writes ? longest * (request.choices ?? 1) : 0;
  const cost = provider.listPrice?.(model, { inputTokens: estimateTokens.request(request), outputTokens });
  if (cost !== undefined) return cost;
  throw new GatewayError(
    'payment_required',
    `A budget covers this call, but the price of ${id} is unknown, so it could not be kept. ` +
      `Set the model's price under providers.${provider.name}.overrides.`,
  );
}

/** A stream with no content yet has cost its prompt. How far a whole answer had got, nobody can tell. */
function abandonedCost(target: Target, request: ChatRequest): number {
  return highestCost(target, request.stream ? { ...request, maxTokens: 0 } : request);
}

function dollars(amount: number): string {
  return `$${amount >= 0.1 || amount === 0 ? amount.toFixed(2) : Number(amount.toPrecision(2))}`;
}

function assertRoom({ scope, name, limits }: Budget, ledger: Ledger, amount: number, now: number): Ledger {
  const leftIn = (period: Period): number => (limits[period] ?? Infinity) - ledger[period] + ROUNDING;
  const period = PERIODS.findLast((period) => amount > leftIn(period));
  if (period) {
    const retryAfterMs = endOf(period, now) - now;
    throw new GatewayError(
      'quota_exhausted',
      `The ${scope} ${name} has spent ${dollars(ledger[period])} of its budget of ${dollars(limits[period] ?? 0)} a ` +
        `${period}, and this call could cost ${dollars(amount)}. The budget resets in ${duration(retryAfterMs)}. ` +
        'Raise it under wallet.budgets, or ask for fewer output tokens.',
      { retryAfterMs },
    );
  }
  const reserved = ledger.holds.reduce((sum, hold) => sum + hold.amount, 0);
  if (PERIODS.some((period) => reserved + amount > leftIn(period))) {
    const message = `Calls in flight have reserved what is left of the budget of the ${scope} ${name}.`;
    throw new GatewayError('rate_limited', message, { retryAfterMs: 5 * SECOND });
  }
  return ledger;
}
