import type { FederationReport, FederationTotal } from '../contract.ts';
import type { Evidence } from '../learner/evidence.ts';
import type { HearsayOf } from '../learner/learner.ts';
import { groupOf, MAX_TOTALS, MIN_GROUP } from './report.ts';

/** From `provider/model` to the model's name in the public price list, if it is there. */
export type PublicName = (id: string) => string | undefined;

/** In calls of our own. The second cap holds even if one peer reports under many names. */
const PEER_WEIGHT = 4;
const ALL_PEERS_WEIGHT = 8;

/** What is sent is the list's own name, so a private suffix or deployment name cannot leave by resembling one. */
export async function loadPublicNames(): Promise<PublicName> {
  const { calcPrice } = await import('@pydantic/genai-prices');
  const names = new Map<string, string | undefined>();
  function lookUp(id: string): string | undefined {
    // Resellers put the maker before the name, as in `openrouter/openai/gpt-4o`.
    return calcPrice({}, id.slice(id.lastIndexOf('/') + 1))?.model.id;
  }
  return (id) => {
    if (!names.has(id)) names.set(id, lookUp(id));
    return names.get(id);
  };
}

export function totalsOf(evidence: Evidence, publicName: PublicName): FederationTotal[] {
  const groups = new Map<string, FederationTotal>();
  for (const [task, { models }] of evidence) {
    for (const [id, tally] of models) {
      const model = publicName(id);
      if (!model) continue;
      const key = groupOf({ task, model });
      const { calls = 0, successes = 0 } = groups.get(key) ?? {};
      groups.set(key, { task, model, calls: calls + tally.calls, successes: successes + tally.successes });
    }
  }
  return [...groups.values()]
    .filter(({ calls }) => calls >= MIN_GROUP)
    .sort((a, b) => b.calls - a.calls)
    .slice(0, MAX_TOTALS);
}

/** Each peer has one voice, however many calls it claims, and the median ignores a minority that lies. */
export function hearsayFrom(reports: readonly FederationReport[], publicName: PublicName): HearsayOf {
  const rates = new Map<string, number[]>();
  for (const total of reports.flatMap(({ totals }) => totals)) {
    rates.set(groupOf(total), [...(rates.get(groupOf(total)) ?? []), total.successes / total.calls]);
  }
  return (task, { id }) => {
    const model = publicName(id);
    const voices = model && rates.get(groupOf({ task, model }));
    return voices
      ? { success: median(voices), weight: Math.min(ALL_PEERS_WEIGHT, voices.length * PEER_WEIGHT) }
      : undefined;
  };
}

function median(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] ?? 0) + (sorted[Math.ceil(middle)] ?? 0)) / 2;
}
