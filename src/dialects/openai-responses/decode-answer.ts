import { contentOf } from '../../core/answer.ts';
import type { AnswerPart, FinishReason } from '../../core/events.ts';
import type { JsonObject } from '../../core/json.ts';
import type { AnswerReader } from '../codec.ts';
import { known, objectAt, unknownFields } from '../extras.ts';
import { each, inside, optional, required } from '../fields.ts';
import { type OpenPart, type Sequencer, writePart } from '../sequencer.ts';
import { malformed, upstreamError } from '../upstream-errors.ts';
import { decodeCall, decodeOutput, decodeReasoning, inItem, PARAGRAPH } from './decode-items.ts';
import { decodeUsage } from './usage.ts';

/** With what a response repeats of its request: the client gets that from its own, which has no placeholders. */
const RESPONSE = known(
  'id object created_at model status output output_text usage error incomplete_details instructions tools tool_choice metadata previous_response_id',
);

type ReasoningField = 'summary' | 'content';

interface Item {
  /** As it was announced. */
  readonly wire: JsonObject;
  /** By their index in the item. */
  readonly parts: Map<number, OpenPart>;
  field?: ReasoningField;
  paragraph?: number;
  done?: boolean;
}

/** The arguments of a call that was not announced come with the whole item. */
function argue({ parts }: Item, event: JsonObject): void {
  parts.get(0)?.append(required(event, 'delta', 'string'));
}

/** The whole part has the last word: whatever its deltas left out is added. */
function closeAs(open: OpenPart, part: AnswerPart): void {
  const text = contentOf(part);
  if (text.startsWith(open.text)) open.append(text.slice(open.text.length));
  open.close({ seal: part.type === 'reasoning' ? part.seal : undefined, extra: part.extra });
}

export function answerReader(out: Sequencer): AnswerReader {
  const items = new Map<unknown, Item>();
  let refused = false;

  function start(response: JsonObject): void {
    const [id, model] = [optional(response, 'id', 'string'), optional(response, 'model', 'string')];
    out.start({ type: 'start', dialect: 'openai-responses', id, model });
  }

  /** Some servers send an item's text without announcing the item. */
  function itemAt(key: unknown, wire: JsonObject = {}): Item {
    if (!out.started) start({});
    const item = items.get(key) ?? { wire, parts: new Map() };
    items.set(key, item);
    return item;
  }

  function append(item: Item, index: number, text: string, part: () => AnswerPart): void {
    if (item.done) throw malformed('it adds to an item that it had ended.');
    if (!item.parts.has(index)) item.parts.set(index, out.open(part()));
    item.parts.get(index)?.append(text);
  }

  function say(item: Item, event: JsonObject, extra?: JsonObject): void {
    const index = optional(event, 'content_index', 'integer') ?? 0;
    const part = (): AnswerPart => inItem({ type: 'text', text: '', ...(extra && { extra }) }, item.wire, index);
    append(item, index, required(event, 'delta', 'string'), part);
  }

  function think(item: Item, event: JsonObject, field: ReasoningField): void {
    item.field ??= field;
    if (item.field !== field) return;
    const paragraph = optional(event, `${field}_index`, 'integer') ?? 0;
    const gap = paragraph === (item.paragraph ?? paragraph) ? '' : PARAGRAPH;
    item.paragraph = paragraph;
    const part = (): AnswerPart => decodeReasoning({ id: item.wire.id }, field);
    append(item, 0, gap + required(event, 'delta', 'string'), part);
  }

  function announce(key: unknown, wire: JsonObject): void {
    const item = itemAt(key, wire);
    if (wire.type !== 'function_call' || !wire.name || !wire.call_id) return;
    append(item, 0, '', () => decodeCall({ ...wire, arguments: '' }));
  }

  function complete(item: Item, wire: JsonObject): void {
    if (item.done) return;
    item.done = true;
    const parts = wire.type === 'reasoning' ? [decodeReasoning(wire, item.field)] : decodeOutput(wire);
    parts.forEach((part, index) => {
      refused ||= part.extra?.field === 'refusal';
      const open = item.parts.get(index);
      if (open) closeAs(open, part);
      else writePart(out, part);
    });
    for (const open of item.parts.values()) open.close();
  }

  function reasonOf(response: JsonObject): FinishReason {
    if (refused || objectAt(response, 'incomplete_details')?.reason === 'content_filter') return 'refusal';
    return response.status === 'incomplete' ? 'length' : 'stop';
  }

  function finish(response: JsonObject): void {
    if (response.error || !['completed', 'incomplete', undefined].includes(optional(response, 'status', 'string'))) {
      throw upstreamError('openai-responses', response.error ?? `The response's status is ${response.status}.`);
    }
    start(response);
    // Some servers leave out of the final list an item that they streamed, so positions alone cannot be trusted.
    const ended = new Set([...items.values()].filter(({ done }) => done).map(({ wire }) => wire.id));
    let index = 0;
    each(response, 'output', (wire) => {
      const item = items.get(wire.id ?? index) ?? itemAt(index);
      if (!wire.id || !ended.has(wire.id)) complete(item, wire);
      index++;
    });
    const usage = objectAt(response, 'usage');
    const extra = unknownFields(response, RESPONSE);
    out.finish({ type: 'finish', reason: reasonOf(response), usage: usage && decodeUsage(usage), extra });
  }

  const end = (status: string) => (wire: JsonObject) =>
    inside(wire, 'response', (response) => finish({ status, ...response }));

  const readers = new Map<unknown, (wire: JsonObject, key: unknown) => void>([
    ['response.created', (wire) => inside(wire, 'response', start)],
    ['response.output_item.added', (wire, key) => inside(wire, 'item', (item) => announce(key, item))],
    ['response.output_text.delta', (wire, key) => say(itemAt(key), wire)],
    ['response.refusal.delta', (wire, key) => say(itemAt(key), wire, { field: 'refusal' })],
    ['response.reasoning_summary_text.delta', (wire, key) => think(itemAt(key), wire, 'summary')],
    ['response.reasoning_text.delta', (wire, key) => think(itemAt(key), wire, 'content')],
    ['response.function_call_arguments.delta', (wire, key) => argue(itemAt(key), wire)],
    [
      'response.output_item.done',
      (wire, key) => inside(wire, 'item', (item) => complete(itemAt(key ?? items.size, item), item)),
    ],
    ['response.completed', end('completed')],
    ['response.incomplete', end('incomplete')],
    ['response.failed', end('failed')],
  ]);

  return {
    event: (wire) => readers.get(wire.type)?.(wire, wire.output_index ?? wire.item_id ?? objectAt(wire, 'item')?.id),
    whole(response) {
      required(response, 'output', 'list');
      finish(response);
    },
  };
}
