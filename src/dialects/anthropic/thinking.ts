import type { JsonObject } from '../../core/json.ts';
import type { ChatRequest } from '../../core/request.ts';
import type { Destination } from '../codec.ts';
import { EFFORT_BUDGETS } from '../effort.ts';
import { objectAt } from '../extras.ts';

const MIN_BUDGET = 1024;
/** From 4.6 on, Claude takes an effort; earlier models and other vendors' take a budget. */
const TAKES_EFFORT = /claude-[a-z]+-(4[-.][6-9](?!\d)|[5-9])/;

export interface Thinking {
  readonly thinking?: JsonObject;
  readonly effort?: string;
}

function budgeted(budget: number, maxTokens: number): JsonObject | undefined {
  // The budget is part of the output limit, and must leave room for the answer.
  const fitting = Math.max(MIN_BUDGET, budget < maxTokens ? budget : Math.floor(maxTokens / 2));
  return fitting < maxTokens ? { type: 'enabled', budget_tokens: fitting } : undefined;
}

export function encodeThinking(request: ChatRequest, maxTokens: number, to: Destination): Thinking {
  const { effort, budgetTokens } = request.reasoning ?? {};
  if (effort === 'none') return { thinking: objectAt(request.extra, 'thinking') };
  if (to.same) {
    const given = objectAt(request.extra, 'thinking');
    const overLimit = budgetTokens !== undefined && budgetTokens >= maxTokens;
    return { effort, thinking: overLimit ? { ...given, ...budgeted(budgetTokens, maxTokens) } : given };
  }
  const budget = budgetTokens ?? (effort && EFFORT_BUDGETS[effort]);
  if (!budget) return {};
  // Claude cannot think when it is made to call a tool.
  const forced = request.toolChoice === 'required' || typeof request.toolChoice === 'object';
  if (TAKES_EFFORT.test(request.model)) {
    return { thinking: forced ? undefined : { type: 'adaptive' }, effort: effort === 'minimal' ? 'low' : effort };
  }
  const thinking = forced ? undefined : budgeted(budget, maxTokens);
  if (!thinking) to.dropped.add('reasoning');
  return { thinking };
}
