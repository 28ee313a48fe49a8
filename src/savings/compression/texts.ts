import { memoize } from '../../core/memo.ts';
import type { Message, Part, ToolCallPart, ToolResultPart } from '../../core/request.ts';
import { callsOf } from '../../dialects/history.ts';

/** `result` is the tool result that the text stands in, if any. */
export type Rewrite = (text: string, result?: ToolResultPart) => string;

/** Rewrites what the user's side said, tool results included. What does not change keeps its identity. */
function rewriteTexts(message: Message, rewrite: Rewrite): Message {
  if (message.role !== 'user') return message;
  function each<Item extends Part>(parts: readonly Item[], result?: ToolResultPart): readonly Item[] {
    const next = parts.map((part): Item => {
      if (part.type === 'text') {
        const text = rewrite(part.text, result);
        return text === part.text ? part : { ...part, text };
      }
      if (part.type !== 'tool_result') return part;
      const content = each(part.content, part);
      return content === part.content ? part : { ...part, content };
    });
    return next.every((part, at) => part === parts[at]) ? parts : next;
  }
  const parts = each(message.parts);
  return parts === message.parts ? message : { ...message, parts };
}

/** In the order in which `rewriteTexts` visits them. */
export function textsOf({ parts }: Message): { readonly text: string; readonly result?: ToolResultPart }[] {
  return parts.flatMap((part) => {
    if (part.type === 'text') return [{ text: part.text }];
    if (part.type !== 'tool_result') return [];
    return part.content.flatMap((inner) => (inner.type === 'text' ? [{ text: inner.text, result: part }] : []));
  });
}

/**
 * Remembers a message's latest rewrite. `variant` names all else that the rewrite depends on. A resent history thus
 * gives the same objects, whose encoding and token counts are remembered in turn.
 */
export function rememberRewrites(): (message: Message, variant: string, rewrite: Rewrite) => Message {
  const latest = new WeakMap<Message, { readonly variant: string; readonly result: Message }>();
  return (message, variant, rewrite) => {
    const known = latest.get(message);
    if (known?.variant === variant) return known.result;
    const result = rewriteTexts(message, rewrite);
    latest.set(message, { variant, result });
    return result;
  };
}

/** For each message, the tool calls that its results answer. Ids are unique only within a turn. */
export function answeredCalls(messages: readonly Message[]): (readonly ToolCallPart[])[] {
  let calls: readonly ToolCallPart[] = [];
  return messages.map((message, at) => {
    if (message.role !== 'assistant') return calls;
    calls = messages[at - 1]?.role === 'assistant' ? [...calls, ...callsOf(message)] : callsOf(message);
    return [];
  });
}

const READING_TOOL = /read|view|open|edit|patch|grep|search|(?:^|_)cat$|file_?content/i;
const READING_COMMAND =
  /(?:"|&&|;|\\n)\s*(?:cat|bat|sed|head|tail|nl|grep|rg|type|Get-Content|git (?:diff|show|blame|grep))\b(?!":)/;

/** Whether a call shows a file's own text, which an agent's next edit must match to the byte. */
export const showsFile = memoize(
  ({ name, arguments: input }: ToolCallPart) => READING_TOOL.test(name) || READING_COMMAND.test(input),
);

const COMMAND_TOOL = /bash|shell|terminal|exec|command|process|(?:^|_)run|test|build/i;

/** Only a command's output has noise. To any other tool, a line such as "✓ Buy milk" is data. */
export const runsCommand = memoize(
  ({ name, arguments: input }: ToolCallPart) => COMMAND_TOOL.test(name) || /"(?:command|cmd)"\s*:/.test(input),
);
