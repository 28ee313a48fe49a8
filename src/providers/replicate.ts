import { setTimeout as sleep } from 'node:timers/promises';
import { createParser, type EventSourceMessage } from 'eventsource-parser';
import * as z from 'zod';
import { GatewayError } from '../core/errors.ts';
import type { EventStream, FinishEvent, StreamEvent } from '../core/events.ts';
import type { CallContext, Provider } from '../core/provider.ts';
import type { ChatRequest } from '../core/request.ts';
import { type Endpoint, expectShape, jsonBody } from './endpoint.ts';
import { lenient } from './model-entry.ts';
import { type Inputs, predictionInput, readInputs } from './replicate-input.ts';
import { createTransport } from './transport.ts';

const POLL_MS = 250;
const CANCEL_TIMEOUT_MS = 10_000;
const MODEL_NAME = /^(\w[\w.-]*\/\w[\w.-]*)(?::(\w+))?$/;

const prediction = z.object({
  id: z.string().regex(/^\w+$/),
  status: z.string(),
  output: lenient(z.union([z.string(), z.array(z.string()).transform((pieces) => pieces.join(''))])),
  error: lenient(z.string()),
  urls: lenient(z.object({ stream: lenient(z.url({ protocol: /^https?$/ })) })),
  metrics: lenient(z.object({ input_token_count: z.int(), output_token_count: z.int() })),
});

type Prediction = z.output<typeof prediction>;

function isRunning({ status }: Prediction): boolean {
  return status === 'starting' || status === 'processing';
}

/** The stream is on another host and its address is its own secret, so the key does not go there. */
async function* streamedText(address: string, signal: AbortSignal): AsyncIterable<string> {
  const url = new URL(address);
  const headers = { accept: 'text/event-stream' };
  const events: EventSourceMessage[] = [];
  const parser = createParser({ onEvent: (event) => events.push(event) });
  try {
    const response = await createTransport(url)({ method: 'GET', path: url.pathname + url.search, headers, signal });
    for await (const chunk of response.setEncoding('utf8')) {
      parser.feed(chunk);
      const batch = events.splice(0);
      yield batch.map(({ event, data }) => (event === 'output' ? data : '')).join('');
      if (batch.some(({ event }) => event === 'done' || event === 'error')) return;
    }
  } catch {
    // The prediction goes on, and its record will have the rest.
    signal.throwIfAborted();
  }
}

function finishOf({ metrics }: Prediction, maxTokens = Number.POSITIVE_INFINITY): FinishEvent {
  const usage = metrics && { inputTokens: metrics.input_token_count, outputTokens: metrics.output_token_count };
  return { type: 'finish', reason: usage && usage.outputTokens >= maxTokens ? 'length' : 'stop', usage };
}

function delta(text: string): StreamEvent[] {
  return text ? [{ type: 'delta', text }] : [];
}

/** Follows a prediction to its end. Its stream gives the text early, and its record has the last word. */
async function* follow(
  endpoint: Endpoint,
  created: Prediction,
  request: ChatRequest,
  maxTokens: number | undefined,
  signal: AbortSignal,
): EventStream {
  const path = `/predictions/${created.id}`;
  let current = created;
  let sent = '';
  try {
    yield [
      { type: 'start', id: created.id },
      { type: 'open', part: { type: 'text', text: '' } },
    ];
    for await (const text of request.stream && created.urls?.stream ? streamedText(created.urls.stream, signal) : []) {
      sent += text;
      yield delta(text);
    }
    for (let wait = 0; isRunning(current); wait = POLL_MS) {
      await sleep(wait, undefined, { signal });
      current = expectShape(endpoint, prediction, await endpoint.json({ path, signal }));
    }
    if (current.status !== 'succeeded') {
      throw new GatewayError(
        'upstream',
        `${endpoint.name}: ${current.error ?? `the prediction was ${current.status}.`}`,
      );
    }
    const rest = current.output?.startsWith(sent) ? current.output.slice(sent.length) : '';
    yield [...delta(rest), { type: 'close' }, finishOf(current, maxTokens)];
  } catch (error) {
    throw endpoint.explain(error, signal);
  } finally {
    // Hanging up does not stop a prediction, or its bill.
    const cancel = { path: `${path}/cancel`, body: jsonBody({}) };
    if (isRunning(current))
      endpoint.read({ ...cancel, signal: AbortSignal.timeout(CANCEL_TIMEOUT_MS) }).catch(() => {});
  }
}

/** Replicate runs a model as a prediction, whose inputs differ from model to model. */
export function replicateChat(endpoint: Endpoint): NonNullable<Provider['chat']> {
  const known = new Map<string, Inputs>();

  return async function* chat(request: ChatRequest, { signal, dropped }: CallContext): EventStream {
    const [, model, version] = MODEL_NAME.exec(request.model) ?? [];
    if (!model) throw new GatewayError('not_found', 'Name a model on Replicate as owner/name or owner/name:version.');
    const page = `/models/${model}${version ? `/versions/${version}` : ''}`;
    const inputs = known.get(page) ?? readInputs(await endpoint.json({ path: page, signal }));
    known.set(page, inputs);

    const { input, maxTokens } = predictionInput(request, inputs, dropped);
    const path = version ? '/predictions' : `${page}/predictions`;
    const created = await endpoint.json({ path, body: jsonBody({ version, input }), signal });
    yield* follow(endpoint, expectShape(endpoint, prediction, created), request, maxTokens, signal);
  };
}
