import type { TaskType } from '../core/call.ts';
import { memoize } from '../core/memo.ts';
import { type ChatRequest, lastPrompt, type Message, textOf } from '../core/request.ts';

/** People put the instruction before or after what they paste, so the middle of a long prompt is not read. */
const EDGE = 300;

const SUMMARISE = /\b(?:summari[sz]e|summary|tl;?dr|recap|sum (?:\w+ )?up|condense|key (?:points|takeaways))\b/i;
const TRANSLATE =
  /\b(?:translat(?:e|ion)|how do (?:you|i) say|(?:in|into) (?:french|german|spanish|italian|portuguese|dutch|japanese|chinese|korean|russian|arabic|hindi)\s*[:?.])/i;
const EXTRACT = /\b(?:extract|pull out|classify|categori[sz]e|list (?:all|every)|(?:as|into) (?:json|csv|a table))\b/i;
const CODE =
  /```|=>|\w\(\)|[;{]\n|\b(?:code|refactor|debug|bug|compiler?|stack ?trace|traceback|unit tests?|regex|sql|python|javascript|typescript|rust|java|golang|bash|css|html|git|npm|docker(?:file)?|(?:a|this|the|my) function)\b/i;
const REASON =
  /\b(?:prove|solve|derive|calculate|step[- ]by[- ]step|probability|puzzle|riddle|theorem|equation|trade-?offs?)\b/i;

/** The first that matches decides: "summarise this code" is a summary, and "translate this into Rust" is code. */
const SIGNS: readonly (readonly [TaskType, RegExp])[] = [
  ['summarise', SUMMARISE],
  ['code', CODE],
  ['translate', TRANSLATE],
  ['extract', EXTRACT],
  ['reason', REASON],
];

const taskOf = memoize((message: Message): TaskType => {
  const text = textOf(message.parts);
  const edges = text.length > 2 * EDGE ? `${text.slice(0, EDGE)}\n${text.slice(-EDGE)}` : text;
  return SIGNS.find(([, sign]) => sign.test(edges))?.[0] ?? 'chat';
});

/** Goes by the shape of the request, then by English keywords in the last prompt, then in the system prompt. */
export function classify(request: ChatRequest): TaskType {
  if (request.tools.length && request.toolChoice !== 'none') {
    return typeof request.toolChoice === 'object' ? 'extract' : 'agent';
  }
  for (const message of [lastPrompt(request), request.system[0]]) {
    const task = message ? taskOf(message) : 'chat';
    if (task !== 'chat') return task;
  }
  if (request.format) return 'extract';
  return ['high', 'xhigh', 'max'].includes(request.reasoning?.effort ?? '') ? 'reason' : 'chat';
}
