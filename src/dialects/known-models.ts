// What a model's name says of it. OpenAI's list has no limits or abilities, and neither has a proxy's.
import { memoize } from '../core/memo.ts';
import type { ModelInfo } from '../core/provider.ts';

export const OPENAI_REASONING_MODEL = /^(gpt-([5-9]|\d\d\b(?!-turbo))|o\d|codex-)/;

/** OpenAI's models from before reasoning, with their longest answers. Agents ask for far more. */
const EARLIER_OPENAI_MODELS: readonly (readonly [RegExp, number])[] = [
  [/^gpt-4\.1/, 32_768],
  [/^(chat)?gpt-4o(?!-2024-05)/, 16_384],
  [/^gpt-(4o|4-turbo|3\.?5-turbo)/, 4096],
];

/** The version of Claude that brought each change. */
export const CLAUDE_SINCE = { effort: 4.6, fixedSampling: 4.7, noBudget: 4.7, lateSystem: 4.8 };

/** 4.5 for `claude-sonnet-4-5-20250929`. For another vendor's model it is NaN, which is neither before nor after any. */
export function claudeVersion(model: string): number {
  const [, major, minor = 0] = /claude-(?:[a-z]+-)?(\d+)(?:[-.](\d)(?!\d))?/.exec(model) ?? [];
  return Number(`${major}.${minor}`);
}

/** Fills in what the provider and the user left unsaid. */
export const withKnownTraits: (model: ModelInfo) => ModelInfo = memoize((model) => {
  const { name } = model;
  const ceiling = EARLIER_OPENAI_MODELS.find(([pattern]) => pattern.test(name))?.[1];
  const fixedSampling = OPENAI_REASONING_MODEL.test(name) || claudeVersion(name) >= CLAUDE_SINCE.fixedSampling;
  return {
    ...model,
    maxOutputTokens: model.maxOutputTokens ?? ceiling,
    reasoning: model.reasoning ?? (ceiling ? false : undefined),
    temperature: model.temperature ?? !fixedSampling,
  };
});
