import type { CallRecord, CallSummary } from '../core/call.ts';
import type { GatewayError } from '../core/errors.ts';
import type { AnswerPart, FinishEvent, Usage } from '../core/events.ts';
import { isObject, tryParseJson } from '../core/json.ts';
import { digest, digestOf } from '../core/memo.ts';
import { type ChatRequest, lastPrompt, textOf } from '../core/request.ts';
import { estimateTokens } from '../core/tokens.ts';
import { account } from '../savings/index.ts';
import type { Call, Progress } from './call.ts';

export interface Outcome {
  readonly finish?: FinishEvent;
  readonly error?: GatewayError;
}

const PREVIEW_CHARACTERS = 160;
const NAME_CHARACTERS = 200;
const NO_USAGE: Usage = { inputTokens: 0, outputTokens: 0 };

/** Builds what the audit keeps. Every text in it has been through the guards; a call that never reached them keeps none. */
export function toRecord(
  call: Call,
  progress: Progress,
  parts: readonly AnswerPart[],
  { finish, error }: Outcome,
): CallRecord {
  const { screening, target, attempts, outputFindings } = progress;
  const conceal = (text: string): string => screening?.concealText(text) ?? '';
  const name = (text: string): string => conceal(text).slice(0, NAME_CHARACTERS);
  const requestedModel = call.request.model === target?.id ? target.id : name(call.request.model);
  // Extracted and recalled facts stay out of the history, so that a forgotten one is gone from disk.
  const kept = call.entry === 'memory' ? undefined : screening;
  const audited: ChatRequest = { system: [], messages: [], tools: [], ...kept?.audited, model: requestedModel };
  const request = progress.recalled ? { ...audited, system: audited.system.slice(0, -1) } : audited;
  const answered = progress.firstTokenMs !== undefined;
  const estimate = (): Usage => ({ inputTokens: progress.inputTokens, outputTokens: estimateTokens.parts(parts) });
  const usage = finish?.usage ?? (answered ? estimate() : NO_USAGE);
  return {
    id: progress.id,
    time: progress.time,
    user: call.caller.user,
    caller: call.caller.name,
    label: call.label && name(call.label),
    entry: call.entry,
    parent: call.parent,
    operation: call.operation ?? 'chat',
    task: progress.task,
    requestedModel,
    model: target?.id ?? requestedModel,
    billing: target?.provider.billing,
    failedModels: progress.failedModels.length ? progress.failedModels : undefined,
    route: {
      reason: progress.reason,
      attempts: attempts.map((each) => (each.error ? { ...each, error: conceal(each.error) } : each)),
    },
    status: statusOf(error),
    errorKind: error?.kind,
    error: error && conceal(error.message),
    finishReason: finish?.reason,
    invalidToolCall: parts.some(isInvalidToolCall) || undefined,
    cache: progress.cache,
    inputTokens: usage.inputTokens,
    outputTokens: usage.outputTokens,
    usage: finish?.usage && { ...finish.usage, extra: undefined },
    usageEstimated: (answered && !finish?.usage) || undefined,
    ...(target && answered
      ? account({ target, usage, cache: progress.cache, compressedTokens: progress.compressedTokens })
      : { cost: 0 }),
    firstTokenMs: progress.firstTokenMs,
    durationMs: Date.now() - progress.time,
    redacted: screening?.placeholders.length ?? 0,
    placeholders: screening?.placeholders ?? [],
    sentRedacted: progress.sentRedacted,
    flagged: Boolean(screening?.injection?.flagged) || outputFindings.length > 0,
    injection: screening?.injection,
    outputFindings: outputFindings.length ? outputFindings : undefined,
    dropped: progress.dropped.size ? [...progress.dropped].map(name) : undefined,
    preview: textOf(lastPrompt(request)?.parts ?? []).slice(0, PREVIEW_CHARACTERS),
    fingerprint: digest(request.messages.map(digestOf).join('')),
    request,
    answer: kept?.conceal(parts) ?? [],
  };
}

function statusOf(error: GatewayError | undefined): CallSummary['status'] {
  if (!error) return 'ok';
  return error.kind === 'blocked' || error.kind === 'cancelled' ? error.kind : 'error';
}

function isInvalidToolCall(part: AnswerPart): boolean {
  return part.type === 'tool_call' && part.arguments !== '' && !isObject(tryParseJson(part.arguments));
}
