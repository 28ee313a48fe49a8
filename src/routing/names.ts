import { distance } from 'fastest-levenshtein';
import { GatewayError } from '../core/errors.ts';
import { memoize } from '../core/memo.ts';
import { isLocal, type Provider, type Target } from '../core/provider.ts';
import { serves } from './abilities.ts';
import type { RouteQuery } from './contract.ts';
import type { RoutingHost } from './host.ts';

export const ECHO = 'echo';

export const NO_PROVIDER =
  'No provider is connected. Install and sign in to Claude Code, Codex or Copilot, start Ollama or LM Studio, or set ' +
  'a key such as OPENAI_API_KEY; then run `llm-gateway discover` or, in the editor, "LLM Gateway: Discover and ' +
  'Connect All". The model `echo` works without one.';

/** Not the open models, such as `gpt-oss`, whose local server may just be down. */
const CODEX_NAME = /^(?:gpt-(?!oss|neo|j\b)|codex-)/;
const LONGEST_NAME = 200;

/** To Ollama, `llama3` and `llama3:latest` are one model. */
function bare(name: string): string {
  return name.endsWith(':latest') ? name.slice(0, -':latest'.length) : name;
}

const byBareName = memoize((targets: readonly Target[]) => {
  const holders = new Map<string, Target[]>();
  for (const target of targets) {
    const { name, aliases = [] } = target.model;
    for (const key of new Set([name, ...aliases].map(bare))) holders.set(key, [...(holders.get(key) ?? []), target]);
  }
  return holders;
});

/** The provider of `provider/model`, or the one of that name. */
export function providerOf(host: RoutingHost, name: string): Provider | undefined {
  const [first] = name.split('/', 1);
  return host.catalog.providers().find((provider) => provider.name === first);
}

/** Where a provider or model stands in a list of either; Infinity if it is not there. */
export function placeIn(list: readonly string[], { id, provider, model }: Target): number {
  const place = list.findIndex((entry) => entry === id || entry === provider.name || entry === model.name);
  return place === -1 ? Number.POSITIVE_INFINITY : place;
}

/** The model behind `provider/model` or a bare name. Fails when a bare name could mean several. */
export async function findModel(host: RoutingHost, name: string, query: RouteQuery): Promise<Target | undefined> {
  const named = name === ECHO || name.includes('/') ? await host.catalog.find(name) : undefined;
  if (named) return named;

  const { user } = query.caller;
  const listed = byBareName(await host.catalog.targets()).get(bare(name)) ?? [];
  const holders = listed.filter(({ provider }) => provider.chosen && serves(provider, user));
  if (CODEX_NAME.test(name) && query.operation === 'chat' && !holders.some(isLocal)) {
    const codex = codexProvider(host.catalog.providers());
    if (codex && serves(codex, user)) {
      const id = `${codex.name}/${name}`;
      return (await host.catalog.find(id)) ?? { id, provider: codex, model: { name } };
    }
  }
  if (holders.length <= 1) return holders[0];

  const { order } = host.settings().routing;
  const preferred = holders.reduce((best, each) => (placeIn(order, each) < placeIn(order, best) ? each : best));
  if (Number.isFinite(placeIn(order, preferred))) return preferred;
  const ids = holders.map(({ id }) => id);
  throw new GatewayError('not_found', `Several providers have "${name}". Name one: ${ids.join(', ')}.`, {
    param: 'model',
    details: { matches: ids },
  });
}

function codexProvider(providers: readonly Provider[]): Provider | undefined {
  return (
    providers.find(({ kind, chosen }) => kind === 'codex' && chosen) ??
    providers.find(({ name }) => name === 'codex-bridge')
  );
}

export async function unknownModel(host: RoutingHost, name: string, { caller }: RouteQuery): Promise<GatewayError> {
  const shown = name.slice(0, LONGEST_NAME);
  const wanted = shown.toLowerCase();
  const usable = (await host.catalog.targets()).filter(({ provider }) => serves(provider, caller.user));
  const offers = [
    ...usable.map(({ id, model }) => [id, model.name] as const),
    ...['auto', 'default', ...Object.keys(host.settings().routing.aliases)].map((alias) => [alias, alias] as const),
  ];
  const matches = offers
    .map(([id, short]) => ({ id, gap: Math.min(gap(wanted, id.toLowerCase()), gap(wanted, short.toLowerCase())) }))
    .filter(({ gap }) => gap <= 0.5)
    .sort((a, b) => a.gap - b.gap)
    .slice(0, 5)
    .map(({ id }) => id);

  const found = usable.find(({ provider, model }) => !provider.chosen && model.name === name);
  const sentences = [
    found
      ? `The key for ${found.provider.name} was only found in the environment, so it serves only calls that name it.`
      : `There is no model "${shown}".`,
    matches.length ? `Did you mean ${matches.join(', ')}?` : 'GET /v1/models lists the models.',
    ...(host.catalog.providers().some(({ name }) => name !== ECHO) ? [] : [NO_PROVIDER]),
  ];
  return new GatewayError('not_found', sentences.join(' '), { param: 'model', details: { matches } });
}

/** From 0 for the same name to 1. A name inside another is near it, as `sonnet` is to `claude-sonnet-4-5`. */
function gap(a: string, b: string): number {
  const share = distance(a, b) / Math.max(a.length, b.length, 1);
  return Math.min(a.length, b.length) >= 3 && (a.includes(b) || b.includes(a)) ? share / 2 : share;
}
