import { GatewayError, toGatewayError } from '../core/errors.ts';
import { type EventStream, filterStream } from '../core/events.ts';
import { type CallContext, isLocal, type Target } from '../core/provider.ts';
import type { ChatRequest } from '../core/request.ts';
import type { Screening } from '../guards/contract.ts';
import type { Dispatcher, Route, Ticket, Wallet } from '../routing/contract.ts';
import { allowsFallback, isModelFault } from '../routing/index.ts';
import { withCacheMarkers } from '../savings/index.ts';
import type { Call, Progress } from './call.ts';
import { cached, compressed, type SavingServices } from './saving.ts';
import { splitThinkTags } from './think-tags.ts';

export interface AttemptServices extends SavingServices {
  readonly dispatcher: Dispatcher;
  readonly wallet: Wallet;
}

/** A call that has passed the guards. */
export interface Cleared {
  readonly call: Call;
  readonly request: ChatRequest;
  readonly screening: Screening;
  readonly progress: Progress;
  readonly signal: AbortSignal;
}

export interface Served {
  readonly target: Target;
  /** Still with placeholders. */
  readonly events: EventStream;
  /** To settle when the stream ends. */
  readonly ticket?: Ticket;
}

/** Tries each target in turn, until one gives content or fails in a way that the next would too. */
export async function firstToAnswer(services: AttemptServices, route: Route, cleared: Cleared): Promise<Served> {
  const { call, progress, signal } = cleared;
  const targets = route.targets.slice(0, call.fallback === false ? 1 : undefined);
  let findMore = call.fallback === false ? undefined : route.fallbacks;
  const errors: GatewayError[] = [];
  for (const target of targets) {
    signal.throwIfAborted();
    if (progress.target && isModelFault(errors.at(-1)?.kind)) progress.failedModels.push(progress.target.id);
    let began = Date.now();
    const note = (error?: GatewayError): void => {
      progress.attempts.push({ model: target.id, error: error?.message, durationMs: Date.now() - began });
      began = Date.now();
    };
    try {
      const served = await attempt(services, target, cleared, note);
      note();
      return served;
    } catch (thrown) {
      const error = toGatewayError(thrown);
      note(error);
      if (!allowsFallback(error)) throw error;
      errors.push(error);
    }
    if (findMore && errors.length === targets.length) {
      targets.push(...(await findMore()));
      findMore = undefined;
    }
  }
  throw combined(errors, targets);
}

async function attempt(
  services: AttemptServices,
  target: Target,
  cleared: Cleared,
  note: (error: GatewayError) => void,
): Promise<Served> {
  const { call, screening, progress } = cleared;
  const { caller, operation = 'chat' } = call;
  progress.target = target;
  progress.sentRedacted = screening.redactsFor(isLocal(target) ? 'local' : 'cloud');
  progress.dropped.clear();
  const visible = progress.sentRedacted ? screening.redacted : cleared.request;
  const temperature = visible.temperature ?? (target.model.temperature === false ? undefined : call.usualTemperature);
  const request = await compressed(services, target, { ...visible, model: target.model.name, temperature }, cleared);
  const send = call.send ?? (operation === 'completion' ? sendCompletion : sendChat);
  let ticket: Ticket | undefined;

  async function askModel(): Promise<EventStream> {
    const sent = services.settings().cache.markers ? withCacheMarkers(request, target) : request;
    const open = (signal: AbortSignal): EventStream =>
      send(target, sent, { signal, caller, model: target.model, dropped: progress.dropped });
    ticket = await services.wallet.admit(target, caller, request);
    try {
      return await services.dispatcher.send(target, cleared.signal, open, { stream: request.stream, onRetry: note });
    } catch (error) {
      await ticket.settle({ served: false, cost: 0, error: toGatewayError(error) });
      throw error;
    }
  }

  const events = await cached(services, target, request, cleared, askModel);
  const defend = screening.defend(progress.outputFindings);
  const split = operation === 'chat' ? splitThinkTags() : undefined;
  return { target, events: filterStream(events, split ? (batch) => defend(split(batch)) : defend), ticket };
}

function sendChat({ id, provider }: Target, request: ChatRequest, context: CallContext): EventStream {
  if (!provider.chat) throw new GatewayError('unsupported', `${id} is not a chat model.`);
  return provider.chat(request, context);
}

function sendCompletion({ id, provider }: Target, request: ChatRequest, context: CallContext): EventStream {
  if (!provider.complete) throw new GatewayError('unsupported', `${id} cannot continue raw text.`);
  return provider.complete(request, context);
}

/** The first choice's failure leads, with its status and wording. The wait is the shortest that any of them asks for. */
function combined([first, ...others]: readonly GatewayError[], targets: readonly Target[]): GatewayError {
  if (!first) return new GatewayError('unavailable', 'No model can take this call.');
  if (!others.length) return first;
  const fallbacks = others.map((error, at) => `Fallback ${targets[at + 1]?.id}: ${error.message}`);
  const waits = [first, ...others].flatMap(({ facts }) => facts.retryAfterMs ?? []);
  return new GatewayError(first.kind, [first.message, ...fallbacks].join(' '), {
    ...first.facts,
    retryAfterMs: waits.length ? Math.min(...waits) : undefined,
  });
}
