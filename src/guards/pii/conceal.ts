import type { Detector } from './detect.ts';
import { disjoint, type Finding, isSecret, replaceFindings } from './finding.ts';
import { createKnownSecrets } from './known-secrets.ts';
import { LOOKALIKE } from './placeholders.ts';
import type { Entry, Vault } from './vault.ts';

/** Every value in one text, with the repeats of its secrets. The vault remembers those from now on. */
export function findValues(text: string, detect: Detector, vault: Vault, key?: string): readonly Finding[] {
  const findings = detect(text, key);
  for (const { type, start, end } of findings.filter(isSecret)) vault.secrets.learn(type, text.slice(start, end));
  return disjoint([...findings, ...vault.secrets.find(text)]);
}

export function hide(text: string, findings: readonly Finding[], vault: Vault): string {
  return replaceFindings(text, findings, ({ type }, value) => vault.entryFor(type, value).placeholder);
}

/**
 * Hides values in what the audit keeps of an answer. A model that saw the conversation's real values may repeat one
 * without the context that gave it away.
 */
export function createConcealer(
  entries: Iterable<Entry>,
  detect: Detector,
  vault: Vault,
): (text: string, key?: string) => string {
  const values = [...entries].filter((entry) => entry.type !== LOOKALIKE && !isSecret(entry));
  const held = values.length ? createKnownSecrets() : undefined;
  for (const { type, value } of values) held?.learn(type, value);
  return (text, key) => {
    for (const { type, start, end } of held?.find(text) ?? []) vault.secrets.learn(type, text.slice(start, end));
    return hide(text, findValues(text, detect, vault, key), vault);
  };
}
