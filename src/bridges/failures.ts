import { GatewayError } from '../core/errors.ts';
import { decodeErrorBody } from '../dialects/upstream-errors.ts';
import type { Bridge, Cli } from './bridge.ts';

export function signedOut(bridge: Bridge, cause = 'is not signed in'): GatewayError {
  const next = bridge.howToSetKey ?? `Run \`${bridge.signIn}\` in a terminal.`;
  return new GatewayError('signed_out', `${bridge.display} ${cause}. ${next}`);
}

export function tooOld(bridge: Bridge, detail: string): GatewayError {
  return new GatewayError(
    'incompatible',
    `${bridge.display} is too old for the gateway (${detail}). Update it: \`${bridge.install}\`.`,
  );
}

export function notLockable(bridge: Bridge, detail: string): GatewayError {
  return new GatewayError(
    'incompatible',
    `This version of ${bridge.display} cannot be locked down: ${detail}. Update the gateway, or set \`command\` to an earlier version of the CLI.`,
  );
}

export function requireVersion({ bridge, reportVersion }: Cli, version: string, oldest: string): void {
  reportVersion(version);
  if (version.localeCompare(oldest, 'en', { numeric: true }) < 0) throw tooOld(bridge, `${version}, before ${oldest}`);
}

/** Fails closed when a CLI would give the model a tool that is not the caller's, or withhold one that is. */
export function requireTools(bridge: Bridge, offered: readonly string[], tools: readonly { name: string }[]): void {
  const declared = tools.map(({ name }) => name);
  const own = offered.filter((name) => !declared.includes(name));
  if (own.length) throw notLockable(bridge, `it offers the model tools of its own (${own.join(', ')})`);
  const lost = declared.filter((name) => !offered.includes(name));
  if (lost.length) {
    throw new GatewayError('unsupported', `${bridge.display} does not accept the tool ${lost.join(', ')}.`, {
      param: 'tools',
    });
  }
}

/** Worded as the vendors do, because clients compact their history when they see it. */
export function overflow(bridge: Bridge): GatewayError {
  return new GatewayError(
    'context_overflow',
    `The prompt is too long: it exceeds the context window of this ${bridge.display} model. Shorten the conversation.`,
  );
}

export interface VendorFailure {
  readonly message: string;
  readonly status?: number;
  /** The CLI knows that the plan is used up. */
  readonly exhausted?: boolean;
  /** The limit is this model's own, so the rest of the plan stays open. */
  readonly modelOnly?: boolean;
  readonly resetsAt?: number;
}

const COPILOT_OVERFLOW = /prompt token count/i;
const CHARGED = /extra usage|out of credits/i;
const EXHAUSTED = /(usage|session|weekly) limit|hit your .*limit|quota[ _](is )?exceeded|exceeded your .*quota/i;
/** Claude Code and Copilot word a pause of seconds much as they do a plan that is used up. */
const PASSING = /not your usage limit|rate limit/i;

/** CLIs report much of this only as prose, or as the vendor's raw body. The vendor's own words always reach the user. */
export function vendorFailure(bridge: Bridge, failure: VendorFailure): GatewayError {
  const { status = 502, resetsAt } = failure;
  const { kind, message } = decodeErrorBody('openai-chat', status, failure.message);
  const words = message.replace(/\.$/, '');
  const said = `${bridge.display}: ${words}.`;
  const passing = PASSING.test(words);
  if (failure.exhausted || (!passing && (kind === 'quota_exhausted' || EXHAUSTED.test(failure.message)))) {
    const retryAfterMs = resetsAt && resetsAt > Date.now() ? resetsAt - Date.now() : undefined;
    const next = 'Wait for the plan to reset, or pick another model.';
    return new GatewayError(failure.modelOnly ? 'rate_limited' : 'quota_exhausted', `${said} ${next}`, {
      retryAfterMs,
    });
  }
  if (kind === 'payment_required' || CHARGED.test(words)) {
    return new GatewayError('payment_required', `${said} The plan does not cover this call; pick another model.`);
  }
  if (kind === 'signed_out') return signedOut(bridge, `was turned away by its vendor (${words})`);
  if (kind === 'refused') {
    return new GatewayError(kind, `${said} The vendor refused the call; see ${bridge.termsUrl} or use an API key.`);
  }
  if (passing || kind === 'rate_limited') return new GatewayError('rate_limited', `${said} Try again shortly.`);
  return new GatewayError(COPILOT_OVERFLOW.test(words) ? 'context_overflow' : kind, said);
}
