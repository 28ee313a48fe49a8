import type { Message } from '../core/request.ts';

/** Claude Code opens its system prompt with a line for Anthropic's billing, which changes from call to call. */
export function isBillingHeader({ parts }: Message): boolean {
  const [only] = parts;
  return parts.length === 1 && only?.type === 'text' && BILLING_LINE.exec(only.text)?.[0] === only.text;
}

export const BILLING_LINE = /^x-anthropic-billing-header:.*\n*/;
