import { type ChatRequest, lastPrompt, systemText, textOf } from '../../../src/core/request.ts';

/** What the form holds. */
export interface Draft {
  readonly model: string;
  readonly system: string;
  readonly prompt: string;
  readonly temperature: string;
}

export function draftOf(request: ChatRequest, model: string): Draft {
  return {
    model,
    system: systemText(request),
    prompt: textOf(lastPrompt(request)?.parts ?? []),
    temperature: request.temperature?.toString() ?? '',
  };
}

/** Only what was edited is sent, so that the rest keeps its parts and cache markers. */
export function editsOf(request: ChatRequest, draft: Draft): object {
  const original = draftOf(request, draft.model);
  return {
    model: draft.model,
    ...(draft.system !== original.system && { system: draft.system }),
    ...(draft.prompt !== original.prompt && { prompt: draft.prompt }),
    ...(draft.temperature && draft.temperature !== original.temperature && { temperature: Number(draft.temperature) }),
  };
}
