import { type ChatRequest, lastPrompt, type Message } from '../../../src/core/request.ts';

/** What the form holds. */
export interface Draft {
  readonly model: string;
  readonly system: string;
  readonly prompt: string;
  readonly temperature: string;
}

const textsOf = ({ parts }: Message): string[] => parts.flatMap((part) => (part.type === 'text' ? [part.text] : []));

export function draftOf(request: ChatRequest, model: string): Draft {
  const prompt = lastPrompt(request);
  return {
    model,
    system: request.system.flatMap(textsOf).join('\n'),
    prompt: prompt ? textsOf(prompt).join('\n') : '',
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
