import { isDeepStrictEqual } from 'node:util';
import { memoize } from '../../core/memo.ts';
import type { ChatRequest, Message, Tool } from '../../core/request.ts';
import { createLinkTracker, LINK_REACH, MASK } from '../links.ts';
import { mapJson, mapList, mapMessage, mapTools, type Rewrite, type TextKind, withField } from '../texts.ts';
import type { Detector } from './detect.ts';
import { disjoint, type Finding, isSecret, replaceFindings } from './finding.ts';
import { findLookalikes } from './placeholders.ts';
import type { Entry, Vault } from './vault.ts';

interface Redaction<Subject> {
  readonly redacted: Subject;
  readonly audited: Subject;
  readonly entries: readonly Entry[];
}

export type Redactor = (request: ChatRequest) => {
  readonly redacted: ChatRequest;
  readonly audited: ChatRequest;
  /** The values that the request holds, by placeholder. */
  readonly entries: ReadonlyMap<string, Entry>;
};

interface ScannedText {
  readonly text: string;
  readonly kind: TextKind;
  readonly findings: readonly Finding[];
  readonly lookalikes: readonly Finding[];
}

/** A message, a tool list or a request's options, with what is remembered of it. */
interface Unit<Subject> {
  readonly subject: Subject;
  readonly map: (subject: Subject, rewrite: Rewrite) => Subject;
  readonly texts: readonly ScannedText[];
  last?: Redaction<Subject> & { readonly version: number; readonly allowed: Vault['allowed'] };
}

export function createRedactor(detect: Detector, vault: Vault): Redactor {
  function scan<Subject>(subject: Subject, map: Unit<Subject>['map'], fromModel = false): Unit<Subject> {
    const texts: ScannedText[] = [];
    map(subject, (text, kind, key) => {
      const scanned = { text, kind, findings: detect(text, key), lookalikes: findLookalikes(text) };
      texts.push(scanned);
      learn(scanned, fromModel);
      return text;
    });
    return { subject, map, texts };
  }

  const reasonings: string[] = [];
  const linked: ScannedText[] = [];

  function learn(scanned: ScannedText, fromModel: boolean): void {
    const { text, kind, findings, lookalikes } = scanned;
    if (!isModelsOwn(kind)) for (const { start, end } of lookalikes) vault.reserve(text.slice(start, end));
    else if (lookalikes.length) reasonings.push(text);
    const secrets = findings.filter(isSecret);
    for (const { type, start, end } of secrets) vault.secrets.learn(type, text.slice(start, end));
    if (secrets.length && !fromModel) linked.push(scanned);
  }

  function spansOf({ text, kind, findings, lookalikes }: ScannedText): readonly Finding[] {
    const taken = isModelsOwn(kind)
      ? []
      : lookalikes.filter(({ start, end }) => !vault.reserve(text.slice(start, end)));
    const more = [...vault.secrets.find(text), ...taken];
    return more.length ? disjoint([...findings, ...more]) : findings;
  }

  function compute<Subject>({ subject, map, texts }: Unit<Subject>): Redaction<Subject> {
    const spans = texts.map(spansOf);
    const entries = new Set<Entry>();
    if (spans.every(({ length }) => !length)) return { redacted: subject, audited: subject, entries: [] };
    let sendsSome = false;
    function rewritten(forAudit: boolean): Subject {
      let at = 0;
      return map(subject, (text, kind) =>
        replaceFindings(text, spans[at++] ?? [], ({ type }, value) => {
          const entry = vault.entryFor(type, value);
          entries.add(entry);
          if (forAudit || (kind !== 'sealed' && !vault.allowed.has(value))) return entry.placeholder;
          sendsSome = true;
          return value;
        }),
      );
    }
    const redacted = rewritten(false);
    return { redacted, audited: sendsSome ? rewritten(true) : redacted, entries: [...entries] };
  }

  function redact<Subject>(unit: Unit<Subject>): Redaction<Subject> {
    const { last } = unit;
    const { allowed } = vault;
    const version = vault.version();
    if (last?.version === version && last.allowed === allowed) return last;
    const next = compute(unit);
    unit.last = { ...(last && isDeepStrictEqual({ ...last, ...next }, last) ? last : next), version, allowed };
    return unit.last;
  }

  const scanMessage = memoize((message: Message) => scan(message, mapMessage, message.role === 'assistant'));
  const scanTools = memoize((tools: readonly Tool[]) => scan(tools, mapTools));

  return (request) => {
    // Everything is scanned before anything is numbered: a late message may reserve a number or give a secret away.
    const tools = scanTools(request.tools);
    for (const message of request.system) scanMessage(message);
    for (const message of request.messages) scanMessage(message);
    const options = scan(request, mapOptions);
    if (reasonings.length) vault.markLost(reasonings.splice(0).join('\n'));

    const entries = new Map<string, Entry>();
    function assemble(copy: 'redacted' | 'audited'): ChatRequest {
      function take<Subject>(unit: Unit<Subject>): Subject {
        const redaction = redact(unit);
        for (const entry of redaction.entries) entries.set(entry.placeholder, entry);
        differs ||= redaction.redacted !== redaction.audited;
        return redaction[copy];
      }
      const takenTools = take(tools);
      const system = mapList(request.system, (message) => take(scanMessage(message)));
      const messages = mapList(request.messages, (message) => take(scanMessage(message)));
      return withField(
        withField(withField(take(options), 'tools', takenTools), 'system', system),
        'messages',
        messages,
      );
    }
    let differs = false;
    const redacted = assemble('redacted');
    for (const scanned of linked.splice(0)) noteHosts(scanned, vault);
    return { redacted, audited: differs ? assemble('audited') : redacted, entries };
  };
}

/** Reasoning goes to the client with its placeholders, so those that come back in it are our own. */
function isModelsOwn(kind: TextKind): boolean {
  return kind === 'sealed' || kind === 'reasoning';
}

function mapOptions(request: ChatRequest, rewrite: Rewrite): ChatRequest {
  const stopped = withField(request, 'stop', mapJson(request.stop, rewrite, 'plain'));
  const formatted = withField(stopped, 'format', mapJson(request.format, rewrite, 'plain'));
  return withField(formatted, 'extra', mapJson(request.extra, rewrite, 'plain'));
}

function noteHosts({ text, findings }: ScannedText, vault: Vault): void {
  const tracker = createLinkTracker();
  let copied = 0;
  for (const finding of findings.filter(isSecret)) {
    tracker.add(text.slice(copied, finding.start));
    const host = tracker.linkAround(text.slice(finding.end, finding.end + LINK_REACH))?.host;
    tracker.add(MASK);
    copied = finding.end;
    if (!host) continue;
    const entry = vault.entryFor(finding.type, text.slice(finding.start, finding.end));
    entry.hosts = (entry.hosts ?? new Set()).add(host);
  }
}
