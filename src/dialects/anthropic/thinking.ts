import type { JsonObject } from '../../core/json.ts';
import type { ChatRequest } from '../../core/request.ts';
import type { Destination } from '../codec.ts';
import { EFFORT_BUDGETS, openaiEffort } from '../effort.ts';
import { objectAt } from '../extras.ts';
import { CLAUDE_SINCE, claudeVersion } from '../known-models.ts';

const MIN_BUDGET = 1024;

export interface Thinking {
  readonly thinking?: JsonObject;
  readonly effort?: string;
}

function budgeted(budget: number, maxTokens: number): JsonObject | undefined {
  // The budget is part of the output limit, and must leave room for the answer.
  const fitting = Math.max(MIN_BUDGET, budget < maxTokens ? budget : Math.floor(maxTokens / 2));
  return fitting < maxTokens ? { type: 'enabled', budget_tokens: fitting } : undefined;
}

/** Each type of thinking is refused by some versions of Claude. Other vendors' models get what their client sent. */
function refuses(version: number, { type }: JsonObject = {}): boolean {
  return type === 'adaptive' ? version < CLAUDE_SINCE.effort : type === 'enabled' && version >= CLAUDE_SINCE.noBudget;
}

export function encodeThinking(request: ChatRequest, maxTokens: number, to: Destination): Thinking {
  const given = objectAt(request.extra, 'thinking');
  const { effort, budgetTokens } = request.reasoning ?? {};
  if (effort === 'none') return { thinking: given };
  if (!given && !request.reasoning) return {};
  const version = claudeVersion(request.model);
  if (to.same && !refuses(version, given)) {
    const overLimit = budgetTokens !== undefined && budgetTokens >= maxTokens;
    return { effort, thinking: overLimit ? { ...given, ...budgeted(budgetTokens, maxTokens) } : given };
  }
  // Claude cannot think when it is made to call a tool.
  const forced = request.toolChoice === 'required' || typeof request.toolChoice === 'object';
  if (version >= CLAUDE_SINCE.effort) {
    const level = effort ?? openaiEffort(request);
    return { thinking: forced ? undefined : { type: 'adaptive' }, effort: level === 'minimal' ? 'low' : level };
  }
  const thinking = forced ? undefined : budgeted(budgetTokens ?? EFFORT_BUDGETS[effort ?? 'high'], maxTokens);
  if (!thinking) to.dropped.add('reasoning');
  return { thinking };
}
