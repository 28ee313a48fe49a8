import type { ChatRequest, Effort } from '../core/request.ts';
import { EFFORTS, openaiEffort } from '../dialects/effort.ts';

/** The level that the model has which is nearest to the one asked for. */
export function nearestEffort(
  request: ChatRequest,
  levels: readonly string[],
  dropped: Set<string>,
): Effort | undefined {
  const wanted = request.reasoning?.effort ?? openaiEffort(request);
  if (!wanted) return undefined;
  const distance = (effort: Effort): number => Math.abs(EFFORTS.indexOf(effort) - EFFORTS.indexOf(wanted));
  const [nearest] = EFFORTS.filter((effort) => levels.includes(effort)).sort((a, b) => distance(a) - distance(b));
  if (nearest !== wanted) dropped.add('reasoning_effort');
  return nearest;
}
