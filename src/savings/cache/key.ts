import { digest, memoize } from '../../core/memo.ts';
import type { Cacheable, ChatRequest, Message, Part, Tool } from '../../core/request.ts';
import { isBillingHeader } from '../../dialects/billing-header.ts';

/** Fields that are about delivery, billing or book-keeping. Every other field, known or not, is part of the key. */
const INCIDENTAL: ReadonlySet<string> = new Set([
  'cache_control',
  'client_metadata',
  'max_completion_tokens',
  'metadata',
  'prompt_cache_key',
  'prompt_cache_retention',
  'safety_identifier',
  'store',
  'stream_options',
  'user',
]);

interface Print {
  readonly digest: string;
  /** It holds something whose meaning depends on the dialect that it came in. */
  readonly dialectal: boolean;
}

function unmarked<Item extends Cacheable>(item: Item): Item {
  return item.cache ? { ...item, cache: undefined } : item;
}

function unmarkedPart(part: Part): Part {
  return unmarked(part.type === 'tool_result' ? { ...part, content: part.content.map(unmarked) } : part);
}

function isDialectal(part: Part): boolean {
  return (
    Boolean(part.extra) || part.type === 'native' || (part.type === 'tool_result' && part.content.some(isDialectal))
  );
}

const messagePrint = memoize(
  ({ role, parts, extra }: Message): Print => ({
    digest: digest(JSON.stringify([role, parts.map(unmarkedPart), extra])),
    dialectal: Boolean(extra) || parts.some(isDialectal),
  }),
);

const toolsPrint = memoize(
  (tools: readonly Tool[]): Print => ({
    digest: digest(JSON.stringify(tools.map(unmarked))),
    dialectal: tools.some(({ extra, native }) => extra ?? native),
  }),
);

function sortedFields(fields: object): [string, unknown][] {
  return Object.entries(fields)
    .filter(([, value]) => value !== undefined)
    .sort(([a], [b]) => (a < b ? -1 : 1));
}

/** The same for two requests that a model cannot tell apart, whether streamed or whole and in whichever dialect. */
export function requestKey(scope: string, request: ChatRequest): string {
  const { system, messages, tools, extra = {}, dialect, stream: _, ...parameters } = request;
  const instructions = system.filter((message) => !isBillingHeader(message));
  const prints = [toolsPrint(tools), ...[...instructions, ...messages].map(messagePrint)];
  const unknown = sortedFields(extra).filter(([name]) => !INCIDENTAL.has(name));
  const dialectal = unknown.length > 0 || prints.some((print) => print.dialectal);
  const settings = JSON.stringify([
    scope,
    sortedFields(parameters),
    unknown,
    dialectal && dialect,
    instructions.length,
  ]);
  return digest(settings + prints.map((print) => print.digest).join(''));
}
