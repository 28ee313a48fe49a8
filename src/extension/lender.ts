import type { LentModel, Offer, Order, Report } from '../bridges/editor/protocol.ts';
import { messageOf } from '../core/errors.ts';
import type { ChatRequest } from '../core/request.ts';
import type { Session } from './session.ts';

export type AnswerPiece = Report['parts'][number];

/** The chat models that only a window can reach. */
export interface WindowModels {
  list(): Promise<LentModel[]>;
  ask(vendor: string, request: ChatRequest, signal: AbortSignal): AsyncIterable<AnswerPiece>;
  errorKind(error: unknown): NonNullable<Report['error']>['kind'];
}

export interface Lender {
  /** Each resolves once the gateway, if it runs, has the news. */
  refreshKeys(): Promise<void>;
  refreshModels(): Promise<void>;
}

const LOANS = '/api/dashboard/loans';

/** Lends this window's keys and models to whichever process owns the gateway, also when that is this one. */
export function startLending(session: Session, keys: () => Promise<Offer['keys']>, models: WindowModels): Lender {
  let offer: Offer = { keys: {}, models: [] };
  /** Sends the offer as it then stands to the gateway of the moment. */
  let sendOffer = async (): Promise<unknown> => undefined;
  let sending: Promise<unknown> = Promise.resolve();

  /** In turn, so that the last to arrive is the latest. Should the gateway go meanwhile, the next gets the offer. */
  async function publish(change: Partial<Offer>): Promise<void> {
    offer = { ...offer, ...change };
    sending = sending.then(() => sendOffer()).catch(() => undefined);
    await sending;
  }

  session.whileRunning(async (client, gone) => {
    const opening = client.request('POST', LOANS, offer, gone);
    const path = opening.then(({ headers }) => headers.get('location') ?? '');
    sendOffer = async () => client.json('PUT', await path, offer, gone);
    const [response, loan, { serverSentEvents }] = await Promise.all([opening, path, import('../host/client.ts')]);
    const calls = new Map<string, AbortController>();
    for await (const { data } of serverSentEvents(response)) {
      const order = JSON.parse(data) as Order;
      if (order.type === 'cancel') {
        calls.get(order.id)?.abort();
        continue;
      }
      const cancel = new AbortController();
      calls.set(order.id, cancel);
      const send = (report: Report): Promise<unknown> =>
        client.json('POST', `${loan}/calls/${order.id}`, report).catch(() => cancel.abort());
      const pieces = models.ask(order.vendor, order.request, AbortSignal.any([gone, cancel.signal]));
      void relay(pieces, models, send).then(() => calls.delete(order.id));
    }
  });

  return {
    refreshKeys: async () => publish({ keys: await keys() }),
    refreshModels: async () => publish({ models: await models.list() }),
  };
}

/** Whatever arrives while one report is on its way goes into the next. */
async function relay(
  pieces: AsyncIterable<AnswerPiece>,
  { errorKind }: WindowModels,
  send: (report: Report) => Promise<unknown>,
): Promise<void> {
  const waiting: AnswerPiece[] = [];
  let sent: Promise<unknown> = Promise.resolve();
  let ending: Omit<Report, 'parts'> = { done: true };
  try {
    for await (const piece of pieces) {
      if (waiting.push(piece) === 1) sent = sent.then(() => send({ parts: waiting.splice(0) }));
    }
  } catch (error) {
    ending = { error: { kind: errorKind(error), message: messageOf(error) } };
  }
  await sent;
  await send({ parts: [], ...ending });
}
