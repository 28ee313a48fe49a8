import { GatewayError } from '../../core/errors.ts';
import type { EventFilter, StreamEvent } from '../../core/events.ts';
import { cameWith } from '../links.ts';
import { rewriteDeltas, type TextStream } from '../rewrite.ts';
import { mapExtra, mapList, mapPart, type Rewrite, withField } from '../texts.ts';
import { type Occurrence, placeholderStream } from './placeholder-stream.ts';
import { LOOKALIKE } from './placeholders.ts';
import type { Entry, Vault } from './vault.ts';

export interface Conversation {
  /** The values that it holds, by placeholder. */
  readonly entries: ReadonlyMap<string, Entry>;
  /** Whether the answer's text was asked for as JSON. */
  readonly answersInJson: boolean;
}

/** Reasoning keeps its placeholders: whether a signature covers it is known only at its end. */
export function createRestorer({ entries, answersInJson }: Conversation, vault: Vault): EventFilter {
  if (vault.isEmpty()) return (batch) => batch;
  let heads: ReadonlySet<string> | undefined;

  function reveal({ type, value }: Entry, isJson: boolean): string {
    // The answer comes back as history, perhaps without the context that gave the value away.
    if (type !== LOOKALIKE) vault.secrets.learn(type, value);
    return isJson ? JSON.stringify(value).slice(1, -1) : value;
  }

  function forReader(isJson: boolean): TextStream {
    return placeholderStream({
      entries,
      isJson,
      waitsFor(head) {
        heads ??= headsOf(entries.keys());
        return heads.has(head);
      },
      replace: ({ written, entry, link }) =>
        entry && (!link || cameWith(entry, link)) ? reveal(entry, isJson) : written,
    });
  }

  function forTool(isJson: boolean): TextStream {
    function replace({ placeholder, written, entry }: Occurrence): string {
      if (entry) return reveal(entry, isJson);
      if (!vault.isOurs(placeholder)) return written;
      throw new GatewayError(
        'blocked',
        `The model put ${placeholder} into a tool call, but this conversation does not hold its value. Send the value again.`,
      );
    }
    return placeholderStream({ entries, isJson, waitsFor: () => true, replace });
  }

  function forReasoning(): TextStream {
    let reasoning = '';
    return (chunk, isLast) => {
      reasoning += chunk;
      if (isLast) vault.lend(reasoning);
      return chunk;
    };
  }

  const whole =
    (stream: (isJson: boolean) => TextStream): Rewrite =>
    (text, kind) =>
      kind === 'sealed' || !text.includes('<') ? text : stream(false)(text, true);

  function restoreFields(event: StreamEvent): StreamEvent {
    if (event.type === 'close') return event.seal ? event : mapExtra(event, whole(forReader));
    if (event.type === 'finish') {
      return withField(event, 'stopSequence', event.stopSequence && forReader(false)(event.stopSequence, true));
    }
    if (event.type !== 'open' || event.part.type === 'reasoning') return event;
    return withField(event, 'part', mapPart(event.part, whole(event.part.type === 'native' ? forTool : forReader)));
  }

  const restoreDeltas = rewriteDeltas(({ type }) => {
    if (type === 'tool_call') return forTool(true);
    if (type === 'reasoning') return forReasoning();
    return type === 'text' && entries.size ? forReader(answersInJson) : undefined;
  });
  return (batch) => restoreDeltas(mapList(batch, restoreFields));
}

function headsOf(placeholders: Iterable<string>): Set<string> {
  const heads = new Set<string>();
  for (const placeholder of placeholders) {
    for (let end = placeholder.length - 1; end > 0 && !heads.has(placeholder.slice(0, end)); end--) {
      heads.add(placeholder.slice(0, end));
    }
  }
  return heads;
}
