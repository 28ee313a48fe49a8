import type { Message, ToolResultPart } from '../core/request.ts';

export function toolResults(messages: readonly Message[]): ToolResultPart[] {
  return messages.flatMap(({ parts }) => parts.filter((part) => part.type === 'tool_result'));
}

/** The same messages without their tool results. */
export function besideResults(messages: readonly Message[]): Message[] {
  return messages
    .map((message) => ({ ...message, parts: message.parts.filter(({ type }) => type !== 'tool_result') }))
    .filter(({ parts }) => parts.length);
}

/** Pairs a CLI's tool calls with the client's results, by call id, whichever comes first. */
export interface ParkedCalls<Result> {
  /** Resolves when the client has sent the result. */
  wait(callId: string): Promise<Result>;
  deliver(callId: string, result: Result): void;
}

export function createParkedCalls<Result>(): ParkedCalls<Result> {
  const askers = new Map<string, (result: Result) => void>();
  const results = new Map<string, Result>();

  function pair(callId: string): void {
    const [asker, result] = [askers.get(callId), results.get(callId)];
    if (!asker || result === undefined) return;
    askers.delete(callId);
    results.delete(callId);
    asker(result);
  }

  return {
    wait: (callId) =>
      new Promise((resolve) => {
        askers.set(callId, resolve);
        pair(callId);
      }),
    deliver(callId, result) {
      results.set(callId, result);
      pair(callId);
    },
  };
}
