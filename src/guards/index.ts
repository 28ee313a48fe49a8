import { LRUCache } from 'lru-cache';
import { type Caller, callerKey } from '../core/caller.ts';
import { memoize } from '../core/memo.ts';
import type { Guards } from './contract.ts';
import { createExceptions } from './exceptions.ts';
import { createAdmission } from './injection/admit.ts';
import { scanRequest, scanText } from './injection/scan.ts';
import { cutAtFinding, type Protected, tagFindings } from './output/defence.ts';
import { createConcealer, findValues, hide } from './pii/conceal.ts';
import { createDetector, type Detector } from './pii/detect.ts';
import { isSecret } from './pii/finding.ts';
import { findLookalikes } from './pii/placeholders.ts';
import { createRedactor } from './pii/redact.ts';
import { createRestorer } from './pii/restore.ts';
import { createVault, type Vault } from './pii/vault.ts';
import type { GuardSettings } from './settings.ts';
import { mapList, mapPart } from './texts.ts';

const MAX_CALLERS = 256;
/** These send text from the audit, whose placeholders have to go out as they are. */
const SENDS_STORED_TEXT = new Set<string | undefined>(['replay', 'judge']);
const DEFENCES: Readonly<Record<GuardSettings['output'], typeof tagFindings>> = {
  off: () => (batch) => batch,
  tag: tagFindings,
  cut: cutAtFinding,
};

export function createGuards(settings: () => GuardSettings): Guards {
  const exceptions = createExceptions();
  const vaults = new LRUCache<string, Vault>({ max: MAX_CALLERS, memoMethod: () => createVault() });
  const vaultOf = (caller: Pick<Caller, 'user' | 'name'>): Vault => vaults.memo(callerKey(caller));
  const detectorFor = memoize<GuardSettings, Detector>(createDetector);
  const redactorFor = memoize((detect: Detector) => memoize((vault: Vault) => createRedactor(detect, vault)));

  return {
    exceptions,
    admit: createAdmission(settings),

    screen(request, caller, { callId, entry } = {}) {
      const current = settings();
      const detect = detectorFor(current);
      const vault = SENDS_STORED_TEXT.has(entry) ? createVault() : vaultOf(caller);
      const { redacted, audited, entries } = redactorFor(detect)(vault)(request);
      if (callId && entries.size) exceptions.noteCall(callId, caller, vault);
      const conversation: Protected = {
        entries,
        answersInJson: request.format !== undefined,
        systemPrompts: [request.system, redacted.system],
        findSecrets: (text, key) =>
          findValues(text, detect, vault, key).filter(
            (finding) => isSecret(finding) && !vault.allowed.has(text.slice(finding.start, finding.end)),
          ),
      };
      const isPaused = exceptions.isPaused(caller);
      const concealText = createConcealer(entries.values(), detect, vault);

      return {
        redacted,
        audited,
        placeholders: [...entries.keys()],
        injection: current.injection === 'off' || entry === 'judge' ? undefined : scanRequest(request),
        redactsFor: (location) =>
          !isPaused && (current.pii === 'always' || (current.pii === 'cloud_only' && location === 'cloud')),
        defend: (findings) => DEFENCES[current.output](conversation, findings),
        restore: () => createRestorer(conversation, vault),
        conceal: (parts) => mapList(parts, (part) => mapPart(part, (text, _kind, key) => concealText(text, key))),
        concealText: (text) => concealText(text),
      };
    },

    inspect(text) {
      const vault = createVault();
      for (const { start, end } of findLookalikes(text)) vault.reserve(text.slice(start, end));
      const findings = findValues(text, detectorFor(settings()), vault);
      return { redacted: hide(text, findings, vault), findings, injection: scanText(text, true) };
    },

    isSensitive: (text, caller) =>
      findLookalikes(text).length > 0 || findValues(text, detectorFor(settings()), vaultOf(caller)).length > 0,
  };
}
