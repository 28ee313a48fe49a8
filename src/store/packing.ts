import type { CallRecord, CallSummary } from '../core/call.ts';
import { type ChatRequest, type Message, type Tool, textMessage } from '../core/request.ts';

/** What calls have in common, and so is stored once. */
export type Piece = Message | readonly Tool[];

/** A call with a key in place of each piece. */
export interface PackedCall<Key> extends Omit<CallRecord, 'request'> {
  readonly request: Omit<ChatRequest, 'system' | 'messages' | 'tools'> & {
    readonly system: readonly Key[];
    readonly messages: readonly Key[];
    readonly tools: Key | undefined;
  };
}

export const LOST_MESSAGE = textMessage('user', '[This message was damaged on disk and is lost.]');

const DETAILS: Record<Exclude<keyof CallRecord, keyof CallSummary>, true> = {
  request: true,
  answer: true,
  usage: true,
  usageEstimated: true,
  error: true,
  route: true,
  placeholders: true,
  sentRedacted: true,
  injection: true,
  outputFindings: true,
  dropped: true,
  parent: true,
};

export function pack<Key>(record: CallRecord, keyOf: (piece: Piece) => Key): PackedCall<Key> {
  const { system, messages, tools } = record.request;
  return {
    ...record,
    request: {
      ...record.request,
      system: system.map(keyOf),
      messages: messages.map(keyOf),
      tools: tools.length ? keyOf(tools) : undefined,
    },
  };
}

export function unpack<Key>(call: PackedCall<Key>, pieceOf: (key: Key) => unknown): CallRecord {
  const { system, messages, tools } = call.request;
  const message = (key: Key): Message => (pieceOf(key) as Message | undefined) ?? LOST_MESSAGE;
  return {
    ...call,
    request: {
      ...call.request,
      system: system.map(message),
      messages: messages.map(message),
      tools: tools === undefined ? [] : ((pieceOf(tools) as Tool[] | undefined) ?? []),
    },
  };
}

export function keysOf<Key>({ request: { system, messages, tools } }: PackedCall<Key>): Key[] {
  return [...system, ...messages, ...(tools === undefined ? [] : [tools])];
}

export function summaryOf(call: CallSummary): CallSummary {
  return Object.fromEntries(Object.entries(call).filter(([field]) => !(field in DETAILS))) as CallSummary;
}

/** Thumbs change after a call is stored, so they are kept beside it. */
export function withRating<Call extends CallSummary>(call: Call, rating: 1 | -1 | null): Call {
  const { rating: _asStored, ...unrated } = call;
  return (rating ? { ...unrated, rating } : unrated) as Call;
}

/** The messages since the model last spoke. A last message from the assistant is a prefill, and counts as new. */
export function newestMessages<Item>(items: readonly Item[], messageOf: (item: Item) => Message): Message[] {
  const spoke = items.findLastIndex((item, at) => at < items.length - 1 && messageOf(item).role === 'assistant');
  return items.slice(spoke + 1).map(messageOf);
}
