import { isDeepStrictEqual } from 'node:util';
import { GatewayError } from '../../core/errors.ts';
import type { ProviderFactory } from '../../providers/factory.ts';
import { createLoan, type Loan } from './loan.ts';
import type { LentModel, Offer, Order, Report } from './protocol.ts';
import { editorFactory } from './provider.ts';

/** The keys and models that editor windows lend to the gateway's owner. Keys are held in memory only. */
export interface Lending {
  readonly factory: ProviderFactory;
  storedKey(provider: string): string | undefined;
  open(offer: Offer, send: (order: Order) => void): string;
  end(loanId: string): void;
  update(loanId: string, offer: Offer): void;
  report(loanId: string, callId: string, report: Report): void;
}

export function createLending(changed: () => void): Lending {
  /** The latest offer first, so that a key just typed beats another window's older one. */
  let loans: readonly Loan[] = [];
  let lent = together(loans);

  function setLoans(next: readonly Loan[]): void {
    const before = lent;
    loans = next;
    lent = together(loans);
    if (!isDeepStrictEqual(before, lent)) changed();
  }

  function find(loanId: string): Loan {
    const loan = loans.find(({ id }) => id === loanId);
    if (!loan) throw new GatewayError('not_found', `There is no loan ${loanId}.`);
    return loan;
  }

  return {
    factory: editorFactory({
      models: () => [...lent.models.values()],
      lenderOf: (model) => loans.find(({ offer }) => offer.models.some((each) => modelKey(each) === modelKey(model))),
    }),
    storedKey: (provider) => lent.keys.get(provider),
    open(offer, send) {
      const loan = createLoan(offer, send);
      setLoans([loan, ...loans]);
      return loan.id;
    },
    end(loanId) {
      const loan = find(loanId);
      setLoans(loans.filter((other) => other !== loan));
      loan.close();
    },
    update(loanId, offer) {
      const loan = find(loanId);
      loan.offer = offer;
      setLoans([loan, ...loans.filter((other) => other !== loan)]);
    },
    report: (loanId, callId, report) => find(loanId).report(callId, report),
  };
}

function modelKey({ vendor, name }: Pick<LentModel, 'vendor' | 'name'>): string {
  return `${vendor}/${name}`;
}

/** A second window mostly lends the same as the first, and then nothing has changed. */
function together(loans: readonly Loan[]): { keys: Map<string, string>; models: Map<string, LentModel> } {
  const offers = loans.map(({ offer }) => offer).reverse();
  return {
    keys: new Map(offers.flatMap(({ keys }) => Object.entries(keys))),
    models: new Map(offers.flatMap(({ models }) => models.map((model) => [modelKey(model), model] as const))),
  };
}
