import { TASK_TYPES } from '../core/call.ts';
import { OWNER_CALLER } from '../core/caller.ts';
import { messageOf } from '../core/errors.ts';
import { promptRequest } from '../core/request.ts';
import { createAuto } from './auto.ts';
import type { Dispatcher, FederationView, Router, RoutingView, Wallet } from './contract.ts';
import { createDispatcher } from './dispatch/dispatcher.ts';
import { createFederation } from './federation/federation.ts';
import type { RoutingHost } from './host.ts';
import { createLearner, LEARNING_INTERVAL } from './learner/learner.ts';
import { createRouter } from './router.ts';
import { createWallet } from './wallet/wallet.ts';

export { classify } from './classify.ts';
export { allowsFallback, isModelFault } from './failures.ts';
export { NO_PROVIDER } from './names.ts';

export interface Routing {
  readonly router: Router;
  readonly dispatcher: Dispatcher;
  readonly wallet: Wallet;
  readonly federation: {
    /** Resolves to whether the report was news. */
    ingest(body: string, signature: string): Promise<boolean>;
    /** Reads the history and sends its totals now, as happens every 15 minutes. */
    send(): Promise<void>;
    view(): Promise<FederationView>;
  };
  /** Reads the history now, as happens every 15 minutes. */
  learn(): Promise<void>;
  view(): Promise<RoutingView>;
  close(): void;
}

export type RoutingOptions = Omit<RoutingHost, 'now' | 'random'> & Partial<RoutingHost>;

export function createRouting(options: RoutingOptions): Routing {
  const host: RoutingHost = { now: () => Date.now(), random: Math.random, ...options };
  const dispatcher = createDispatcher(host);
  const wallet = createWallet(host);
  const federation = createFederation(host);
  const learner = createLearner(host, federation.listen);
  const auto = createAuto(host, { learner, wallet, dispatcher });

  async function learnAndSend(): Promise<void> {
    await federation.send((await learner.learn()).evidence);
  }

  const timer = setInterval(() => {
    const { routing, federation } = host.settings();
    if (!routing.learner.enabled && !federation.enabled) return;
    learnAndSend().catch((error) => host.log('warn', `The report to peers was not made: ${messageOf(error)}`));
  }, LEARNING_INTERVAL).unref();

  async function view(): Promise<RoutingView> {
    const room = await wallet.room(OWNER_CALLER);
    const request = promptRequest('auto', '');
    const tasks = await Promise.all(
      TASK_TYPES.map(async (task) => {
        const able = await auto.candidates({ request, caller: OWNER_CALLER, task, operation: 'chat' });
        const targets = able.filter((target) => room(target) > 0);
        return { task, models: await learner.explain({ task, targets, room }) };
      }),
    );
    return {
      learning: host.settings().routing.learner.enabled,
      learnedAt: (await learner.lessons()).learnedAt,
      tasks: tasks.filter(({ models }) => models.length),
      breakers: dispatcher.breakers(),
    };
  }

  return {
    router: createRouter(host, auto.route),
    dispatcher,
    wallet,
    federation: {
      async ingest(body, signature) {
        const news = await federation.ingest(body, signature);
        if (news) await learner.listen();
        return news;
      },
      send: learnAndSend,
      view: async () => federation.view((await learner.lessons()).evidence),
    },
    async learn() {
      await learner.learn();
    },
    view,
    close: () => clearInterval(timer),
  };
}
