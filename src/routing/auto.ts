import { GatewayError } from '../core/errors.ts';
import { memoize } from '../core/memo.ts';
import { isLocal, type Provider, type Target } from '../core/provider.ts';
import { fits, obstacleTo, performs, serves } from './abilities.ts';
import { distinct, namesNoCloud, targetsOf } from './chains.ts';
import type { Route, RouteQuery } from './contract.ts';
import { createConversations, isUnderWay } from './conversations.ts';
import type { Dispatch } from './dispatch/dispatcher.ts';
import { routeEmbedding } from './embedder.ts';
import type { RoutingHost } from './host.ts';
import type { Choice, Learner } from './learner/learner.ts';
import { ECHO, NO_PROVIDER, providerOf } from './names.ts';
import { type Ruling, rulingFor } from './rules.ts';
import type { Room, Treasury } from './wallet/wallet.ts';

export interface Auto {
  route(query: RouteQuery): Promise<Route>;
  /** The models that `auto` would choose among, in the order of preference before any learning. */
  candidates(query: RouteQuery): Promise<readonly Target[]>;
}

interface Advisers {
  readonly learner: Learner;
  readonly wallet: Treasury;
  readonly dispatcher: Dispatch;
}

/** Without an order from the user: what is paid for already, then what is free, then what is billed by the token. */
const BILLING_ORDER: readonly Provider['billing'][] = ['subscription', 'free', 'metered'];
const MAX_TARGETS = 5;

const connectedIn = memoize((catalog: readonly Target[]): readonly string[] =>
  [...new Set(catalog.map(({ provider }) => provider))]
    .filter(({ chosen, name }) => chosen && name !== ECHO)
    .sort((a, b) => BILLING_ORDER.indexOf(a.billing) - BILLING_ORDER.indexOf(b.billing))
    .map(({ name }) => name),
);

export function createAuto(host: RoutingHost, { learner, wallet, dispatcher }: Advisers): Auto {
  const conversations = createConversations();

  async function connected(query: RouteQuery): Promise<Target[]> {
    return targetsOf(host, connectedIn(await host.catalog.targets()), query);
  }

  async function unruled(query: RouteQuery): Promise<readonly Target[]> {
    const { order } = host.settings().routing;
    if (!order.length) return connected(query);
    const listed = await targetsOf(host, order, query);
    const closedToCaller = (entry: string): boolean => {
      const provider = providerOf(host, entry);
      return provider !== undefined && !serves(provider, query.caller.user);
    };
    // What the order leaves out gets no chat. But it says nothing of embeddings or voices, or of others' plans.
    if (listed.length || (query.operation === 'chat' && !order.every(closedToCaller))) return listed;
    const targets = await connected(query);
    return (await namesNoCloud(host, order, query)) ? targets.filter(isLocal) : targets;
  }

  async function choose(query: RouteQuery, ready: readonly Target[], room: Room, ruling?: Ruling): Promise<Choice> {
    const ruled = ready.filter((target) => ruling?.targets.includes(target));
    const explorable = isUnderWay(query) ? [] : ruled.length ? ruled : ready;
    const learned = ready.length > 1 && (await learner.choose({ task: query.task, targets: ready, explorable, room }));
    if (learned) return learned;
    const reason = ruled.length
      ? `auto followed rule ${ruling?.number} for this ${ruling?.task} call.`
      : 'auto took the first model that can do the call and has quota.';
    return { targets: ready.slice(0, 1), reason };
  }

  async function chain(query: RouteQuery, able: readonly Target[], ruling?: Ruling, current?: string): Promise<Choice> {
    const roomy = able.filter((target) => fits(target, query));
    if (!roomy.length) {
      const context = ({ model }: Target): number => model.contextTokens ?? 0;
      const largest = able.reduce((best, each) => (context(each) > context(best) ? each : best));
      return { targets: [largest], reason: 'auto took the largest context window, as the prompt may fit none.' };
    }
    const room = await wallet.room(query.caller);
    const ready = roomy.filter((target) => room(target) > 0 && !dispatcher.isOpen(target));
    if (!ready.length) {
      return { targets: roomy.slice(0, MAX_TARGETS), reason: 'auto found every model out of quota or failing.' };
    }
    const kept = ready.find(({ id }) => id === current);
    const { targets, reason } = kept
      ? { targets: [kept], reason: 'auto kept the conversation on its model, for the prompt cache.' }
      : await choose(query, ready, room, ruling);
    return { targets: chainFrom(targets, ready, ruling?.targets ?? []), reason };
  }

  async function candidates(query: RouteQuery, ruling?: Ruling): Promise<readonly Target[]> {
    const ruled = ruling?.targets ?? [];
    const others = (await unruled(query)).filter((target) => !ruled.some(({ id }) => id === target.id));
    const all = [...ruled, ...others];
    return query.staysLocal || ruling?.staysLocal ? all.filter(isLocal) : all;
  }

  async function whyNone(query: RouteQuery, ruling?: Ruling): Promise<GatewayError> {
    if (!(await connected(query)).length && !ruling) return noModel(host, query);
    const { order, rules } = host.settings().routing;
    const cause = query.staysLocal
      ? 'The default model is local, so this call stays on this machine'
      : ruling
        ? `Rule ${ruling.number} (${rules[ruling.number - 1]?.models.join(', ')}) keeps this call on local models`
        : `auto keeps to routing.order (${order.join(', ')})`;
    const advice = 'Name a model, or see what `llm-gateway doctor` says.';
    return new GatewayError('unavailable', `${cause}, and no model there can take it now. ${advice}`);
  }

  async function route(query: RouteQuery): Promise<Route> {
    const standing = conversations.standingOf(query);
    const ruling = await rulingFor(host, query, standing?.task);
    const able = await candidates(query, ruling);
    const [first, ...others] = able;
    if (!first) throw await whyNone(query, ruling);
    if (query.operation === 'embedding') return routeEmbedding(host, query, [first, ...others]);
    if (query.operation !== 'chat') {
      return { targets: [first], reason: `auto took the first model for ${query.operation}.` };
    }

    const { targets, reason } = await chain(query, able, ruling, standing?.model);
    const task = ruling?.task ?? query.task;
    return { targets, reason, answeredBy: ({ id }) => conversations.keep(query, { model: id, task }) };
  }

  return { route, candidates: async (query) => candidates(query, await rulingFor(host, query)) };
}

/** The choice, the rule's other models, then one model of each other provider, since a provider fails as a whole. */
function chainFrom(chosen: readonly Target[], ready: readonly Target[], ruled: readonly Target[]): Target[] {
  const firstOfProvider = (target: Target): boolean =>
    [...chosen, ...ready].find(({ provider }) => provider === target.provider) === target;
  const preferred = ready.filter((target) => ruled.includes(target) || firstOfProvider(target));
  return distinct([...chosen, ...preferred, ...ready]).slice(0, MAX_TARGETS);
}

async function noModel(host: RoutingHost, query: RouteQuery): Promise<GatewayError> {
  const listed = await host.catalog.targets();
  const providers = host.catalog.providers().filter((each) => each.name !== ECHO && serves(each, query.caller.user));
  if (!providers.length) return new GatewayError('unavailable', NO_PROVIDER);
  const targets = listed.filter(({ provider }) => providers.includes(provider));
  const found = targets.find((target) => !target.provider.chosen && !obstacleTo(target, query, host.settings()));
  if (found) {
    const { name } = found.provider;
    return new GatewayError(
      'unavailable',
      `No connected provider can take this call. The key for ${name} was only found in the environment, and auto ` +
        `spends no money unasked: name a model such as ${found.id}, or list ${name} under \`providers\` in workspace.yaml.`,
    );
  }
  if (!targets.length) {
    const names = providers.map(({ name }) => name).join(', ');
    return new GatewayError('unavailable', `No models are listed by ${names}. \`llm-gateway doctor\` says why.`);
  }
  const nearest = targets.filter((target) => performs(target, query.operation));
  const reasons = nearest.flatMap((target) => obstacleTo(target, query, host.settings())?.message ?? []).slice(0, 3);
  const advice = reasons.join(' ') || `Connect a provider with a model for ${query.operation}, or name the model.`;
  return new GatewayError('unsupported', `auto has no model for this call. ${advice}`, { param: 'model' });
}
