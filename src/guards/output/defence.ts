import { contentOf, partEvents, withContent } from '../../core/answer.ts';
import type { AnswerPart, EventFilter, StreamEvent } from '../../core/events.ts';
import type { Message } from '../../core/request.ts';
import type { Finding } from '../pii/finding.ts';
import type { Conversation } from '../pii/restore.ts';
import type { TextStream } from '../rewrite.ts';
import { mapPart } from '../texts.ts';
import { echoGate } from './echo.ts';
import { type Gate, linkGate, secretGate } from './gates.ts';

export interface Protected extends Conversation {
  readonly systemPrompts: readonly (readonly Message[])[];
  findSecrets(text: string, key?: string): readonly Finding[];
}

function gatesFor({ entries, answersInJson, systemPrompts, findSecrets }: Protected): Gate[] {
  const gates = [secretGate(findSecrets), echoGate(systemPrompts)];
  return entries.size ? [linkGate(entries, answersInJson), ...gates] : gates;
}

function isProse({ type }: AnswerPart): boolean {
  return type === 'text' || type === 'reasoning';
}

/** A tool call may quote the system prompt, as when an agent edits the file of rules that it was given. */
function checkWhole(part: AnswerPart, subject: Protected, report: (finding: string) => void): void {
  if (isProse(part)) {
    for (const gate of gatesFor(subject)) gate(report)(contentOf(part), true);
    return;
  }
  mapPart(part, (text, _kind, key) => {
    for (const { type } of subject.findSecrets(text, key)) report(`secret:${type}`);
    if (text.includes('<')) linkGate(subject.entries, false)(report)(text, true);
    return text;
  });
}

function reportTo(findings: string[]): (finding: string) => void {
  return (finding) => {
    if (!findings.includes(finding)) findings.push(finding);
  };
}

/** Looks at each part when it is complete, so nothing waits. */
export function tagFindings(subject: Protected, findings: string[]): EventFilter {
  let open: AnswerPart | undefined;
  let content = '';
  return (batch) => {
    for (const event of batch) {
      if (event.type === 'delta') content += event.text;
      else if (event.type === 'open') [open, content] = [event.part, ''];
      else if (event.type === 'close' && open) checkWhole(withContent(open, content), subject, reportTo(findings));
    }
    return batch;
  };
}

/** Prose streams through the gates. A tool call waits until it is complete, since half of one is of no use. */
export function cutAtFinding(subject: Protected, findings: string[]): EventFilter {
  let isCut = false;
  let gates: readonly TextStream[] = [];
  let waiting: AnswerPart | undefined;

  function report(finding: string): void {
    isCut = true;
    reportTo(findings)(finding);
  }

  function throughGates(chunk: string, isLast: boolean): StreamEvent[] {
    const text = gates.reduce((passed, gate) => gate(passed, isLast || isCut), chunk);
    return text ? [{ type: 'delta', text }] : [];
  }

  function take(event: StreamEvent): StreamEvent[] {
    if (event.type === 'open') {
      waiting = isProse(event.part) ? undefined : event.part;
      gates = waiting ? [] : gatesFor(subject).map((gate) => gate(report));
      return waiting ? [] : [event];
    }
    if (event.type !== 'delta' && event.type !== 'close') return [event];
    if (!waiting) {
      const passed = event.type === 'delta' ? throughGates(event.text, false) : throughGates('', true);
      if (isCut) return [...passed, { type: 'close' }];
      return event.type === 'delta' ? passed : [...passed, event];
    }
    if (event.type === 'delta') {
      waiting = withContent(waiting, contentOf(waiting) + event.text);
      return [];
    }
    checkWhole(waiting, subject, report);
    return isCut ? [] : partEvents(waiting).with(-1, event);
  }

  return (batch) => {
    if (isCut) return [];
    const events = batch.flatMap((event) => (isCut ? [] : take(event)));
    if (!isCut) return events;
    const last = batch.at(-1);
    return [...events, { type: 'finish', reason: 'refusal', usage: last?.type === 'finish' ? last.usage : undefined }];
  };
}
