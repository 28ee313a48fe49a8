import type { TaskType } from '../core/call.ts';
import { isLocal, type Target } from '../core/provider.ts';
import { estimateTokens } from '../core/tokens.ts';
import { namesNoCloud, targetsOf } from './chains.ts';
import type { RouteQuery } from './contract.ts';
import type { RoutingHost } from './host.ts';
import type { Rule } from './settings.ts';

/** The first rule that matches and has a model for the call. */
export interface Ruling {
  readonly number: number;
  readonly task: TaskType;
  readonly targets: readonly Target[];
  /** A rule that names only local models keeps its calls on this machine, also while those models are down. */
  readonly staysLocal: boolean;
}

/** A conversation keeps the rule of its earlier task until another applies, and a local rule for good. */
export async function rulingFor(
  host: RoutingHost,
  query: RouteQuery,
  before = query.task,
): Promise<Ruling | undefined> {
  const earlier = before === query.task ? undefined : await firstRule(host, { ...query, task: before });
  return earlier?.staysLocal ? earlier : ((await firstRule(host, query)) ?? earlier);
}

async function firstRule(host: RoutingHost, query: RouteQuery): Promise<Ruling | undefined> {
  for (const [index, rule] of host.settings().routing.rules.entries()) {
    if (!matches(rule, query)) continue;
    const targets = await targetsOf(host, rule.models, query);
    const staysLocal = targets.length ? targets.every(isLocal) : await namesNoCloud(host, rule.models, query);
    if (targets.length || staysLocal) return { number: index + 1, task: query.task, targets, staysLocal };
  }
  return undefined;
}

function matches({ task, caller, minTokens = 0, maxTokens = Infinity }: Rule, query: RouteQuery): boolean {
  if (task && task !== query.task) return false;
  if (caller && caller !== query.caller.name && caller !== query.caller.user) return false;
  const tokens = estimateTokens.request(query.request);
  return tokens >= minTokens && tokens <= maxTokens;
}
