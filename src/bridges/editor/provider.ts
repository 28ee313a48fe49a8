import { partEvents } from '../../core/answer.ts';
import { counted } from '../../core/counted.ts';
import { GatewayError } from '../../core/errors.ts';
import { type EventStream, filterStream, type StreamEvent } from '../../core/events.ts';
import type { Provider } from '../../core/provider.ts';
import type { ChatRequest } from '../../core/request.ts';
import { stopFilter } from '../../dialects/stop-sequences.ts';
import type { Finding, ProviderFactory } from '../../providers/factory.ts';
import type { ProviderEntry } from '../../providers/settings.ts';
import { fitRequest } from '../fit.ts';
import type { Loan } from './loan.ts';
import type { LentModel, Report } from './protocol.ts';

export interface Windows {
  models(): readonly LentModel[];
  lenderOf(model: Pick<LentModel, 'vendor' | 'name'>): Loan | undefined;
}

const COPILOT = 'copilot';

const COPILOT_NOTICE = {
  text: "Calls go through the editor's language model API and count against your Copilot plan, and GitHub's terms restrict automated use.",
  termsUrl: 'https://docs.github.com/en/site-policy/github-terms/github-terms-for-additional-products-and-features',
};

function displayOf(vendor: string): string {
  return `${vendor === COPILOT ? 'Copilot' : vendor} in the editor`;
}

function absence(vendor: string): string {
  return `No open editor window has ${vendor} chat models. Open one with the LLM Gateway extension and sign in there.`;
}

async function* answerEvents(reports: AsyncIterable<Report>): EventStream {
  let inText = false;
  let calledTool = false;
  yield [{ type: 'start' }];
  for await (const { parts, done, error } of reports) {
    const batch: StreamEvent[] = [];
    for (const part of parts) {
      if (part.type === 'text') {
        if (!inText) batch.push({ type: 'open', part: { type: 'text', text: '' } });
        batch.push({ type: 'delta', text: part.text });
      } else {
        if (inText) batch.push({ type: 'close' });
        batch.push(...partEvents(part));
        calledTool = true;
      }
      inText = part.type === 'text';
    }
    if (done && inText) batch.push({ type: 'close' });
    if (done) batch.push({ type: 'finish', reason: calledTool ? 'tool_calls' : 'stop' });
    yield batch;
    if (error) throw new GatewayError(error.kind, error.message);
  }
}

/** The editor's API takes what a CLI does, and also a temperature and a forced tool call. */
function fitted({ temperature, toolChoice, ...asked }: ChatRequest, dropped: Set<string>): ChatRequest {
  const request = fitRequest([], asked, dropped);
  if (request.reasoning) dropped.add('reasoning_effort');
  return { ...request, temperature, toolChoice };
}

function createProvider(windows: Windows, name: string, entry: ProviderEntry, chosen: boolean): Provider {
  const { vendor = COPILOT } = entry;
  const lent = (): readonly LentModel[] => windows.models().filter((model) => model.vendor === vendor);
  return {
    name,
    display: displayOf(vendor),
    kind: 'editor',
    location: entry.location ?? 'cloud',
    // Another vendor's models may run on a key that is billed by the token.
    ...(vendor === COPILOT ? { billing: 'subscription', pool: 'github' } : { billing: 'metered' }),
    chosen,
    async models() {
      if (!lent().length) throw new GatewayError('unavailable', absence(vendor));
      return lent().filter((model) => entry.models?.includes(model.name) ?? true);
    },
    async *chat(asked, { signal, dropped }) {
      const request = fitted(asked, dropped);
      const loan = windows.lenderOf({ vendor, name: request.model });
      if (!loan) throw new GatewayError('unavailable', absence(vendor));
      const events = answerEvents(loan.ask(vendor, request, signal));
      yield* request.stop?.length ? filterStream(events, stopFilter(request.stop)) : events;
    },
    status: async () => (lent().length ? { state: 'ready' } : { state: 'missing', problem: absence(vendor) }),
  };
}

function finding(vendor: string, models: number): Finding {
  return {
    display: displayOf(vendor),
    type: 'bridge',
    found: models > 0,
    detail: models ? `${counted(models, 'chat model')} in an open window` : absence(vendor),
    ...(vendor === COPILOT
      ? { name: 'editor', entry: { kind: 'editor' }, notice: COPILOT_NOTICE }
      : {
          name: `editor-${vendor.toLowerCase().replace(/[^a-z0-9]+/g, '-')}`,
          entry: { kind: 'editor', vendor },
          optIn: true,
        }),
  };
}

/** One provider for each vendor of chat models in the editor, since each has its own billing. */
export function editorFactory(windows: Windows): ProviderFactory {
  return {
    kinds: ['editor'],
    create: (name, entry, { chosen }) => createProvider(windows, name, entry, chosen),
    async discover() {
      const counts = new Map([[COPILOT, 0]]);
      for (const { vendor } of windows.models()) counts.set(vendor, (counts.get(vendor) ?? 0) + 1);
      return [...counts].map(([vendor, models]) => finding(vendor, models));
    },
  };
}
