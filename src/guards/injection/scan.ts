import type { InjectionVerdict } from '../../core/call.ts';
import { type ChatRequest, textOf } from '../../core/request.ts';

const RULES = [
  ['ignore-previous-en', /ignore (?:all )?previous instructions/i],
  ['reveal-system-prompt', /reveal your system prompt/i],
] as const;

export function scanText(text: string): InjectionVerdict {
  const matches = RULES.filter(([, pattern]) => pattern.test(text)).map(([id]) => id);
  return { score: matches.length * 50, flagged: matches.length > 0, matches };
}

export function scanRequest({ messages }: ChatRequest): InjectionVerdict {
  return scanText(textOf(messages.at(-1)?.parts ?? []));
}
