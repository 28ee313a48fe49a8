import { type Answer, withContent } from '../../core/answer.ts';
import type { GatewayError } from '../../core/errors.ts';
import type { AnswerPart, FinishEvent, StreamEvent } from '../../core/events.ts';
import type { JsonObject } from '../../core/json.ts';
import type { ToolCallPart } from '../../core/request.ts';
import { answerIn, encoderIn, unixTime, usageOf } from '../client.ts';
import type { Reply, StreamEncoder } from '../dialect.ts';
import { defined, merge } from '../extras.ts';
import { namedFrame } from '../framing.ts';
import { encodeOpenaiError } from '../openai-error.ts';
import { OWN_ID } from './decode-items.ts';
import { outputItem, saidBlock } from './encode-items.ts';
import { encodeToolChoice, instructionsOf } from './encode-request.ts';
import { declaredTools, isToolSearch, originOf } from './tools.ts';
import { encodeUsage } from './usage.ts';

const ID_PREFIXES = { text: 'msg', reasoning: 'rs', tool_call: 'fc' };

/** Always the gateway's own, since it is the gateway that answers `previous_response_id`. */
export function responseId({ callId }: Reply): string {
  return `resp_${callId.replaceAll('-', '')}`;
}

/** Gives a call back the namespace and the kind that the client declared its tool with. */
function asDeclared(call: ToolCallPart, { request }: Reply): ToolCallPart {
  const tool = request.tools.find(({ name }) => name === call.name);
  if (!tool) return call;
  if (isToolSearch(tool.extra ?? {})) {
    return { ...call, extra: { ...call.extra, type: 'tool_search_call', execution: 'client' } };
  }
  const { name, namespace } = originOf(tool);
  const type = tool.extra?.type === 'custom' ? 'custom_tool_call' : undefined;
  const origin = namespace && { name, namespace: namespace.name };
  return { ...call, extra: { ...defined({ type, origin }), ...call.extra } };
}

/** The part with all that its item needs. */
function presented(given: AnswerPart, index: number, reply: Reply): AnswerPart {
  if (given.type === 'native') return given;
  const part = given.type === 'tool_call' ? asDeclared(given, reply) : given;
  const prefix = part.extra?.type === 'custom_tool_call' ? 'ctc' : ID_PREFIXES[part.type];
  const usual = defined({
    id: `${prefix}${OWN_ID}${reply.callId.replaceAll('-', '')}${index}`,
    status: part.type === 'reasoning' ? undefined : 'completed',
    part: part.type === 'text' && !part.extra?.field ? { annotations: [] } : undefined,
  });
  const extra = merge(usual, part.extra);
  return { ...part, extra: extra.status === 'in_progress' ? { ...extra, status: 'completed' } : extra };
}

export function outputOf(answer: Answer, reply: Reply): JsonObject[] {
  return answerIn('openai-responses', answer).parts.map((part, index) => outputItem(presented(part, index, reply)));
}

function envelopeOf(reply: Reply): JsonObject {
  const { request } = reply;
  return {
    id: responseId(reply),
    object: 'response',
    created_at: unixTime(),
    model: reply.model,
    status: 'in_progress',
    error: null,
    incomplete_details: null,
    output: [],
    usage: null,
    instructions: instructionsOf(request) ?? null,
    max_output_tokens: request.maxTokens ?? null,
    metadata: request.extra?.metadata ?? {},
    parallel_tool_calls: request.parallelToolCalls ?? true,
    previous_response_id: request.extra?.previous_response_id ?? null,
    temperature: request.temperature ?? null,
    top_p: request.topP ?? null,
    tool_choice: request.extra?.tool_choice ?? encodeToolChoice(request) ?? 'auto',
    tools: declaredTools(request.tools),
  };
}

function endingOf(finish: FinishEvent, output: readonly JsonObject[], reply: Reply): JsonObject {
  const spoken = output.some(({ content }) => Array.isArray(content) && content.some(({ refusal }) => refusal));
  const filtered = finish.reason === 'refusal' && !spoken ? 'content_filter' : undefined;
  const reason = finish.reason === 'length' ? 'max_output_tokens' : filtered;
  return {
    ...finish.extra,
    status: reason ? 'incomplete' : 'completed',
    incomplete_details: reason ? { reason } : null,
    output,
    usage: encodeUsage(usageOf(finish, reply)),
  };
}

export function encodeAnswer(given: Answer, reply: Reply): JsonObject {
  const answer = answerIn('openai-responses', given);
  return { ...envelopeOf(reply), ...endingOf(answer.finish, outputOf(answer, reply), reply) };
}

/** How one kind of item streams its text: the events' stem, the text's field, and the events around its block. */
interface Shape {
  readonly stem: string;
  readonly field: string;
  readonly holder?: 'content_part' | 'reasoning_summary_part';
}

function shapeOf({ type, extra }: AnswerPart): Shape {
  if (extra?.type === 'custom_tool_call') return { stem: 'custom_tool_call_input', field: 'input' };
  if (type === 'tool_call') return { stem: 'function_call_arguments', field: 'arguments' };
  if (extra?.field === 'refusal') return { stem: 'refusal', field: 'refusal', holder: 'content_part' };
  if (type === 'text') return { stem: 'output_text', field: 'text', holder: 'content_part' };
  if (extra?.field === 'content') return { stem: 'reasoning_text', field: 'text', holder: 'content_part' };
  return { stem: 'reasoning_summary_text', field: 'text', holder: 'reasoning_summary_part' };
}

/** Such an item has no events between its `added` and its `done`. */
function comesWhole(part: AnswerPart): boolean {
  if (part.type === 'reasoning') return part.seal?.encrypted === true;
  return part.type === 'native' || part.extra?.type === 'tool_search_call';
}

function blockOf(part: AnswerPart, text: string): JsonObject {
  if (part.type === 'text') return saidBlock({ ...part, text });
  return { type: part.extra?.field === 'content' ? 'reasoning_text' : 'summary_text', text };
}

type Frame = (type: string, fields: JsonObject) => string;

interface ItemWriter {
  readonly opening: string;
  delta(text: string): string;
  close(event: StreamEvent & { type: 'close' }): string;
}

interface Progress {
  sequence: number;
  readonly output: JsonObject[];
}

function itemWriter(opened: AnswerPart, progress: Progress, frame: Frame, reply: Reply): ItemWriter {
  const output_index = progress.output.length;
  const part = presented(opened, output_index, reply);
  const { stem, field, holder } = shapeOf(part);
  const silent = comesWhole(part);
  const place = {
    item_id: part.extra?.id,
    output_index,
    ...(holder && { [holder === 'content_part' ? 'content_index' : 'summary_index']: 0 }),
  };
  const withText = stem === 'output_text' ? { ...place, logprobs: [] } : place;
  const head = namedFrame({ type: `response.${stem}.delta`, ...withText }).slice(0, -'}\n\n'.length);
  const deltaFrame = (text: string): string =>
    `${head},"delta":${JSON.stringify(text)},"sequence_number":${progress.sequence++}}\n\n`;
  let text = '';

  const item = { ...outputItem(part), ...(part.type === 'text' && { content: [] }) };
  const added = part.extra?.status ? { ...item, status: 'in_progress' } : item;
  return {
    opening:
      frame('output_item.added', { output_index, item: added }) +
      (holder && !silent ? frame(`${holder}.added`, { ...place, part: blockOf(part, '') }) : ''),
    delta(more) {
      text += more;
      // A custom tool's input is a string inside the arguments, which can be read only once they are whole.
      return silent || field === 'input' ? '' : deltaFrame(more);
    },
    close({ seal, extra }) {
      const ended = { ...withContent(opened, text), ...(seal && { seal }), extra: { ...opened.extra, ...extra } };
      const whole = presented(ended, output_index, reply);
      const done = outputItem(whole);
      progress.output.push(done);
      const said = field === 'input' ? String(done.input) : text;
      const inner = (): string =>
        (field === 'input' ? deltaFrame(said) : '') +
        frame(`${stem}.done`, { ...withText, name: done.name, [field]: said }) +
        (holder ? frame(`${holder}.done`, { ...place, part: blockOf(whole, text) }) : '');
      return (silent ? '' : inner()) + frame('output_item.done', { output_index, item: done });
    },
  };
}

export function streamEncoder(reply: Reply): StreamEncoder {
  const envelope = envelopeOf(reply);
  const progress: Progress = { sequence: 0, output: [] };
  let writer: ItemWriter | undefined;

  const frame: Frame = (type, fields) =>
    namedFrame({ type: `response.${type}`, ...fields, sequence_number: progress.sequence++ });
  const begin = (): string =>
    progress.sequence ? '' : frame('created', { response: envelope }) + frame('in_progress', { response: envelope });

  function encode(event: StreamEvent): string {
    switch (event.type) {
      case 'delta':
        return writer?.delta(event.text) ?? '';
      case 'open':
        writer = itemWriter(event.part, progress, frame, reply);
        return writer.opening;
      case 'close':
        return writer?.close(event) ?? '';
      case 'finish': {
        const ending = endingOf(event, progress.output, reply);
        return frame(String(ending.status), { response: { ...envelope, ...ending } });
      }
      default:
        return begin();
    }
  }

  /** OpenAI's SDKs throw on the first event, and Codex reads the second. */
  function fail(failure: GatewayError): string {
    const { error } = encodeOpenaiError(failure);
    return (
      begin() +
      namedFrame({ ...error, type: 'error', error, sequence_number: progress.sequence++ }) +
      frame('failed', { response: { ...envelope, status: 'failed', output: progress.output, error } })
    );
  }

  return encoderIn('openai-responses', encode, fail);
}
