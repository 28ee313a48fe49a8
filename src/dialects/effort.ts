import type { JsonObject } from '../core/json.ts';
import type { ChatRequest, Effort } from '../core/request.ts';
import { oneOf } from './fields.ts';

/** The thinking budget, in tokens, that stands for each effort. */
export const EFFORT_BUDGETS: Readonly<Record<Effort, number>> = {
  none: 0,
  minimal: 1024,
  low: 2048,
  medium: 8192,
  high: 16_384,
  xhigh: 32_768,
  max: 65_536,
};

export const EFFORTS = Object.keys(EFFORT_BUDGETS) as Effort[];

export function decodeEffort(wire: JsonObject, key: string): Effort | undefined {
  return wire[key] == null ? undefined : oneOf(wire, key, EFFORTS);
}

/** Anthropic's scale is cut to the three levels that every reasoning model behind an OpenAI API takes. */
export function openaiEffort({ reasoning = {}, dialect }: ChatRequest): Effort | undefined {
  if (reasoning.effort && dialect !== 'anthropic') return reasoning.effort;
  const budget = reasoning.effort ? EFFORT_BUDGETS[reasoning.effort] : reasoning.budgetTokens;
  if (!budget) return undefined;
  if (budget >= EFFORT_BUDGETS.high) return 'high';
  return budget > EFFORT_BUDGETS.low ? 'medium' : 'low';
}
