import { answerStream, textAnswer } from '../core/answer.ts';
import { filterStream } from '../core/events.ts';
import type { Target } from '../core/provider.ts';
import type { ChatRequest } from '../core/request.ts';
import type { Screening } from '../guards/contract.ts';
import type { Memory } from '../memory/index.ts';
import type { Hooks, Verdict } from '../plugins/index.ts';
import { echoProvider } from '../providers/echo.ts';
import type { Served } from './attempts.ts';
import type { Call, Progress } from './call.ts';

export interface PrepareServices {
  readonly memory: Memory;
  /** The hooks in force, if there are plugins. */
  plugins(): Promise<Hooks> | undefined;
}

export interface Prepared extends Verdict {
  readonly hooks?: Hooks;
}

/** A replay repeats a call as it was stored, and teaches nothing new. */
export function usesMemory({ internal, entry, operation = 'chat', caller }: Call, memory: Memory): boolean {
  return !internal && operation === 'chat' && entry !== 'replay' && memory.isOn(caller);
}

/** What plugins and memory make of a request. It runs before the guards, so that whatever they add is screened. */
export async function prepare(
  { plugins, memory }: PrepareServices,
  call: Call,
  progress: Progress,
  signal: AbortSignal,
): Promise<Prepared> {
  const { request, caller, entry, operation = 'chat' } = call;
  const loading = call.internal ? undefined : plugins();
  const hooks = loading && (await loading);
  const verdict = hooks ? { ...(await hooks.pre({ request, caller, entry, operation, signal })), hooks } : { request };
  const facts = usesMemory(call, memory) ? await memory.recall(verdict.request, caller) : undefined;
  if (!facts) return verdict;
  progress.recalled = true;
  const withFacts: ChatRequest = { ...verdict.request, system: [...verdict.request.system, facts] };
  return { ...verdict, request: withFacts };
}

/** A plugin's own answer, served as a free local model's would be. */
export function servedByPlugin(
  { plugin, text }: NonNullable<Verdict['answer']>,
  screening: Screening,
  progress: Progress,
): Served {
  const target: Target = { id: `plugin/${plugin}`, provider: echoProvider, model: { name: plugin } };
  progress.target = target;
  progress.reason = `The plugin ${plugin} answered.`;
  return { target, events: filterStream(answerStream(textAnswer(text)), screening.defend(progress.outputFindings)) };
}
