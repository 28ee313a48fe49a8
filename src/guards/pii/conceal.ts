import type { Detector } from './detect.ts';
import { disjoint, type Finding, isSecret, replaceFindings } from './finding.ts';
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

/** A model that saw the real values may repeat one without the context that gave it away. */
export function learnRepeats(text: string, entries: Iterable<Entry>, vault: Vault): void {
  for (const { type, value } of entries) {
    if (type !== LOOKALIKE && text.includes(value)) vault.secrets.learn(type, value);
  }
}
