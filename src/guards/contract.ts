import type { InjectionVerdict } from '../core/call.ts';
import type { Caller } from '../core/caller.ts';
import type { AnswerPart, EventFilter } from '../core/events.ts';
import type { ChatRequest } from '../core/request.ts';

export interface Inspection {
  readonly redacted: string;
  readonly findings: readonly { readonly type: string; readonly start: number; readonly end: number }[];
  readonly injection: InjectionVerdict;
}

/** The guards' view of one call. */
export interface Screening {
  /** The request with placeholders, in every mode, since this is what the audit keeps. Unchanged messages keep their identity. */
  readonly redacted: ChatRequest;
  /** The distinct placeholders in `redacted` that stand for a value. */
  readonly placeholders: readonly string[];
  /** Undefined when the scan is off. */
  readonly injection?: InjectionVerdict;
  /** Whether a model in that place gets `redacted`, given the mode and any pause. */
  redactsFor(location: 'local' | 'cloud'): boolean;
  /** The output defence for one attempt. It names what it finds in `findings`, and in `cut` mode finishes the stream. */
  defend(findings: string[]): EventFilter;
  /** Puts this conversation's values back. Throws rather than let a placeholder of ours reach a tool call. */
  restore(): EventFilter;
  /** An answer as the audit may keep it, also hiding values that first appear in it. */
  conceal(parts: readonly AnswerPart[]): readonly AnswerPart[];
  /** The same for an error message or a label. */
  concealText(text: string): string;
}

export interface Guards {
  /** Finds personal data and scans for injection. */
  screen(request: ChatRequest, caller: Caller): Screening;
  /**
   * Fails with `blocked` where the injection mode says so. `ask` sends the judge's request through the pipeline and
   * resolves to the text of its answer.
   */
  admit(screening: Screening, ask: (request: ChatRequest) => Promise<string>): Promise<void>;
  /** A dry run that leaves every caller's placeholders alone. */
  inspect(text: string): Inspection;
}
