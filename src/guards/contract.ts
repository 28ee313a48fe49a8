import type { InjectionVerdict } from '../core/call.ts';
import type { Caller } from '../core/caller.ts';
import type { AnswerPart, EventFilter } from '../core/events.ts';
import type { ChatRequest } from '../core/request.ts';

/** `POST /v1/inspect {input}`. Offsets are UTF-16 units into the input, end exclusive. */
export interface Inspection {
  readonly redacted: string;
  readonly findings: readonly { readonly type: string; readonly start: number; readonly end: number }[];
  readonly injection: InjectionVerdict;
}

/** A value that one caller's models get as it is, until it is undone or the gateway stops. */
export interface Allowance {
  readonly id: string;
  readonly user: string;
  readonly caller: string;
  readonly placeholder: string;
  readonly since: number;
}

export interface Pause {
  readonly user: string;
  readonly caller: string;
  readonly until: number;
}

/**
 * `GET /api/dashboard/guards`, and the answer of each change under it: `POST /allowances {callId, placeholder}`,
 * `DELETE /allowances/:id`, `PUT /pauses/:caller` and `DELETE /pauses/:caller`.
 */
export interface ExceptionsView {
  readonly allowances: readonly Allowance[];
  readonly pauses: readonly Pause[];
}

/** What somebody who is debugging has let through. It lives in memory only, and never changes what the audit hides. */
export interface Exceptions {
  view(): ExceptionsView;
  /** Fails with `not_found` when the gateway no longer knows what the placeholder stood for in that call. */
  allow(callId: string, placeholder: string): void;
  disallow(id: string): void;
  pause(caller: Pick<Caller, 'user' | 'name'>): void;
  resume(caller: Pick<Caller, 'user' | 'name'>): void;
}

/** The guards' view of one call. Unchanged messages and tool lists keep their identity, and changed ones get one. */
export interface Screening {
  /** The request for a model that gets placeholders. */
  readonly redacted: ChatRequest;
  /** The request for the audit, in every mode. It also hides allowed values and those in sealed reasoning. */
  readonly audited: ChatRequest;
  /** The distinct placeholders in `audited` that stand for a value. */
  readonly placeholders: readonly string[];
  /** Undefined when the scan is off. */
  readonly injection?: InjectionVerdict;
  /** Whether a model in that place gets `redacted`, given the mode and any pause. */
  redactsFor(location: 'local' | 'cloud'): boolean;
  /** The output defence for one attempt. It names what it finds in `findings`, and in `cut` mode finishes the stream. */
  defend(findings: string[]): EventFilter;
  /**
   * Puts this conversation's values back, into the answer of a model that got `redacted`. Throws rather than let a
   * placeholder of ours reach a tool call.
   */
  restore(): EventFilter;
  /** An answer as the audit may keep it, also hiding values that first appear in it. The same array if it has none. */
  conceal(parts: readonly AnswerPart[]): readonly AnswerPart[];
  /** The same for an error message or a label. */
  concealText(text: string): string;
}

export interface CallOrigin {
  /** Lets the audit allow one of this call's values. */
  readonly callId?: string;
  /** A replay's placeholders go out as they were stored and stand for nothing. The judge's input is not an attack. */
  readonly entry?: string;
}

export interface Guards {
  /** Finds personal data and scans for injection. */
  screen(request: ChatRequest, caller: Caller, origin?: CallOrigin): Screening;
  /**
   * Fails with `blocked` where the injection mode says so. `ask` sends the judge's request through the pipeline, with
   * the entry `judge`, and resolves to the text of its answer.
   */
  admit(screening: Screening, ask: (request: ChatRequest) => Promise<string>): Promise<void>;
  /** A dry run that leaves every caller's placeholders alone. */
  inspect(text: string): Inspection;
  /** Whether the text holds a placeholder, a secret, or any other value that must stay off the disk. */
  isSensitive(text: string, caller: Pick<Caller, 'user' | 'name'>): boolean;
  readonly exceptions: Exceptions;
}
